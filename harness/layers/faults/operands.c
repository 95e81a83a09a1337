#include "operands.h"

bool is_simple(const operation *c)
{
    return !is_derived(c->origin) && !is_derived(c->result) && !is_derived(c->target);
}

bool all_plain(const operation *c, MPI_Datatype type)
{
    return is_plain(c->target, type) && is_plain(c->origin, type) && !is_derived(c->result);
}

bool is_any_accumulate(const operation *c)
{
    return c->kind == ACCUMULATE || c->kind == GET_ACCUMULATE;
}

bool computes(const operation *c)
{
    return c->op != MPI_OP_NULL && c->op != MPI_REPLACE && c->op != MPI_NO_OP;
}

bool is_bitwise(MPI_Op op)
{
    return op == MPI_BAND || op == MPI_BOR || op == MPI_BXOR;
}

bool is_uniform(const operation *c)
{
    return is_simple(c) && bytes_of(c->target) > 0 &&
           (!c->origin.used || c->origin.count == c->target.count) &&
           (!c->result.used || c->result.count == c->target.count);
}

bool is_array(const operation *c)
{
    return is_uniform(c) && element_size(c->target) > 0 &&
           (!c->origin.used || c->origin.type == c->target.type) &&
           (!c->result.used || c->result.type == c->target.type);
}

bool window_has(const operation *c, MPI_Aint first, MPI_Aint bytes)
{
    MPI_Aint begin = target_offset(c) + first;
    return begin >= 0 && begin + bytes <= c->window->members[c->rank].size;
}

void shorten(operation *c, int count)
{
    c->origin.count = c->result.count = c->target.count = count;
}

void retype(operation *c, MPI_Datatype type, int elements_in_each)
{
    c->origin.type = c->result.type = c->target.type = type;
    c->origin.count *= elements_in_each;
    c->result.count *= elements_in_each;
    c->target.count *= elements_in_each;
}

void send_instead(operation *c, const unsigned char *bytes)
{
    c->origin = blank_like(c->origin);
    unpack(bytes, c->origin);
}

void perform_with_new_target(operation *c)
{
    PMPI_Type_commit(&c->target.type);
    perform_operation(c);
    PMPI_Type_free(&c->target.type);
}

void perform_with_short_result(operation *c, int kept)
{
    data rest = blank_like(part_of(c->result, kept, c->result.count - kept));
    int lengths[] = {kept, rest.count};
    MPI_Aint places[] = {0, (MPI_Aint)rest.base - (MPI_Aint)c->result.base};
    PMPI_Type_create_hindexed(2, lengths, places, rest.type, &c->result.type);
    PMPI_Type_commit(&c->result.type);
    c->result.count = 1;
    perform_operation(c);
    PMPI_Type_free(&c->result.type);
}

void refuse_operation(operation *c, int error)
{
    c->status = error;
    c->done = true;
}

void refuse_with_null_request(operation *c, int error)
{
    if (c->request)
        *c->request = MPI_REQUEST_NULL;
    refuse_operation(c, error);
}

void refuse_and_raise(operation *c, int error)
{
    refuse_with_null_request(c, error);
    PMPI_Win_call_errhandler(c->handle, error);
}
