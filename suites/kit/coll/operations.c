#include "operations.h"

#include "observations.h"

#include <stdlib.h>
#include <string.h>

/* Beyond the heap's neighbourhood, so that a library which forgets the offset faults at once. The
 * pages in between are never touched. */
enum { FAR_BYTES = 48 << 20, GRANULE = _Alignof(max_align_t) };
enum { UNSET_BYTE = 0x5b };

static fp_layout whole_layout(fp_case *t, const fp_side *side, fp_spread spread)
{
    if (spread <= FP_EQUAL_BLOCKS)
        return (fp_layout){side->each.type, side->each.count * side->block_count};
    fp_type outline = {
        .shape = FP_STRUCT, .blocks = side->blocks, .block_count = side->block_count};
    return (fp_layout){fp_make_type(t, outline), 1};
}

/* Places the buffer, and yields how far its base is from the address that the call is given. */
static MPI_Aint place(fp_case *t, fp_buffer *buffer, fp_anchor anchor)
{
    if (anchor == FP_FAR_ABOVE || anchor == FP_FAR_BELOW) {
        char *memory = malloc(FAR_BYTES + buffer->bytes);
        if (!memory)
            fp_abort("out of memory for a distant buffer");
        fp_defer(t, free, memory);
        fp_place_buffer(t, buffer, anchor == FP_FAR_ABOVE ? memory + FAR_BYTES : memory);
        return anchor == FP_FAR_ABOVE ? FAR_BYTES : -FAR_BYTES;
    }
    MPI_Aint address = 0;
    fp_place_buffer(t, buffer, NULL);
    if (anchor == FP_AT_BOTTOM)
        FP_CALL(MPI_Get_address(buffer->base, &address));
    return address;
}

static fp_type *shifted_type(fp_case *t, fp_type *type, MPI_Aint shift)
{
    fp_block *block = fp_alloc(t, 1, sizeof *block);
    *block = (fp_block){type, 1, shift};
    fp_type outline = {.shape = FP_HINDEXED, .child = type, .blocks = block, .block_count = 1};
    return fp_resize(t, fp_make_type(t, outline), type->lb + shift, type->extent);
}

/* Where displacements are as wide as an address, those of the even blocks take the shift. The odd
 * blocks have their whole distance in their types. */
static fp_side shifted_side(fp_case *t, const fp_collective *call, fp_side side, fp_spread spread,
                            MPI_Aint shift)
{
    fp_block *blocks = fp_alloc(t, (size_t)side.block_count, sizeof *blocks);
    bool is_wide = call->kind == FP_NEIGHBOR_ALLTOALLW || call->large_count;
    side.each.type = shifted_type(t, side.each.type, shift);
    for (int i = 0; i < side.block_count; i++) {
        blocks[i] = side.blocks[i];
        if (spread != FP_TYPED_BLOCKS)
            blocks[i].type = side.each.type;
        else if (is_wide && i % 2 == 0)
            blocks[i].displacement += shift;
        else if (i % 2 == 0)
            blocks[i].type = shifted_type(t, blocks[i].type, shift);
        else
            blocks[i] = (fp_block){shifted_type(t, blocks[i].type, shift + blocks[i].displacement),
                                   blocks[i].length, 0};
    }
    side.blocks = blocks;
    return side;
}

static void list_blocks(fp_case *t, const fp_side *side, fp_spread spread,
                        fp_side_arguments *arguments)
{
    size_t count = (size_t)side->block_count;
    arguments->counts = fp_alloc(t, count, sizeof(int));
    arguments->counts_c = fp_alloc(t, count, sizeof(MPI_Count));
    arguments->displacements = fp_alloc(t, count, sizeof(int));
    arguments->displacements_c = fp_alloc(t, count, sizeof(MPI_Aint));
    arguments->types = fp_alloc(t, count, sizeof(MPI_Datatype));
    for (size_t i = 0; i < count; i++) {
        fp_block block = side->blocks[i];
        MPI_Aint unit = spread == FP_TYPED_BLOCKS || !block.type->extent ? 1 : block.type->extent;
        arguments->counts_c[i] = arguments->counts[i] = block.length;
        arguments->displacements_c[i] = block.displacement / unit;
        arguments->displacements[i] = (int)(block.displacement / unit);
        arguments->types[i] = fp_handle(t, block.type);
    }
}

/* Where a block is empty, programs often leave its displacement as it happens to be. */
static void strew_empty_blocks(fp_side_arguments *lists, int length, int member)
{
    static const int strays[] = {-1, 1 << 20, 0, -(1 << 20)};
    for (int i = 0; i < length; i++)
        if (lists->counts[i] == 0)
            lists->displacements_c[i] = lists->displacements[i] =
                strays[(member + i) % FP_LENGTH(strays)];
}

#define GUARD(list) ((list) = (void *)fp_read_only_copy(t, list, (size_t)length * sizeof *(list)))

/* Only the lists that the call takes, since each costs system calls. */
static void guard_lists(fp_case *t, const fp_collective *call, fp_side_arguments *lists, int length)
{
    if (call->large_count)
        GUARD(lists->counts_c);
    else
        GUARD(lists->counts);
    if (!lists->displacements)
        return;
    if (call->large_count || call->kind == FP_NEIGHBOR_ALLTOALLW)
        GUARD(lists->displacements_c);
    else
        GUARD(lists->displacements);
    if (fp_collective_kinds[call->kind].spreads[FP_SEND] == FP_TYPED_BLOCKS)
        GUARD(lists->types);
}

/* The lists are the side's own, and have yet to be guarded. */
static void misstate_amounts(const fp_side *side, fp_filler filler, fp_side_arguments *arguments)
{
    bool is_zero = filler == FP_ZERO_AMOUNT;
    MPI_Datatype other = arguments->type == MPI_SHORT ? MPI_INT : MPI_SHORT;
    arguments->count = is_zero ? 0 : arguments->count / 2 + 3;
    arguments->type = is_zero ? arguments->type : other;
    for (int i = 0; arguments->counts && i < side->block_count; i++) {
        arguments->counts_c[i] = arguments->counts[i] = is_zero ? 0 : arguments->counts[i] / 2 + 3;
        arguments->displacements_c[i] = arguments->displacements[i] = 0;
        arguments->types[i] = arguments->type;
    }
}

static void apply_filler(const fp_side *side, fp_filler filler, fp_side_arguments *arguments)
{
    if (fp_gives_nulls(filler) && side->use != FP_SIGNIFICANT) {
        *arguments = (fp_side_arguments){.count = arguments->count, .type = arguments->type};
        if (filler != FP_NULL_POINTERS) {
            arguments->count = filler == FP_JUNK_COUNT ? -1 : 0;
            arguments->type = MPI_DATATYPE_NULL;
        }
    } else if (fp_gives_nulls(filler) && !fp_side_has_count(side)) {
        arguments->buffer = NULL;
    }
    if (side->use == FP_IN_PLACE)
        arguments->buffer = MPI_IN_PLACE;
}

static fp_buffer plan_side(fp_case *t, const fp_collective_op *op, fp_direction direction,
                           size_t guard_bytes)
{
    const fp_collective *call = &op->call;
    const char *name = direction == FP_SEND ? "send buffer" : "receive buffer";
    if (op->number > 0)
        name = fp_format(t, "%s of call %d", name, op->number);
    fp_layout layout = whole_layout(t, &call->own->sides[direction],
                                    fp_collective_kinds[call->kind].spreads[direction]);
    fp_buffer buffer = fp_plan_buffer(name, layout, guard_bytes,
                                      guard_bytes ? GRANULE : (size_t)layout.type->alignment);
    buffer.values = call->reduction.values;
    buffer.values.term = call->party.me + 1;
    return buffer;
}

/* Leaves them unplaced where the call would get one address twice. */
static void place_in_contact(fp_case *t, fp_collective_op *op)
{
    fp_direction lower = op->call.contact == FP_SEND_FIRST ? FP_SEND : FP_RECV;
    fp_buffer first = plan_side(t, op, lower, 0), second = plan_side(t, op, !lower, 0);
    size_t start = fp_round_up(first.bytes, (size_t)second.layout.type->alignment);
    if (first.base_offset == start + second.base_offset)
        return;
    unsigned char *memory = fp_alloc(t, start + second.bytes + (size_t)2 * FP_GUARD_BYTES, 1);
    fp_place_buffer(t, &first, memory + FP_GUARD_BYTES);
    fp_place_buffer(t, &second, memory + FP_GUARD_BYTES + start);
    op->buffers[lower] = first;
    op->buffers[!lower] = second;
}

static void prepare_side(fp_case *t, fp_collective_op *op, fp_direction direction)
{
    const fp_collective *call = &op->call;
    fp_spread spread = fp_collective_kinds[call->kind].spreads[direction];
    if (spread == FP_NO_BUFFER)
        return;
    fp_side side = call->own->sides[direction];
    fp_buffer *buffer = &op->buffers[direction];
    fp_anchor anchor = call->stays_near[direction] ? FP_NEAR : call->anchor;
    MPI_Aint shift = 0;
    if (!buffer->memory) {
        *buffer = plan_side(t, op, direction, FP_GUARD_BYTES);
        shift = place(t, buffer, anchor);
    }
    if (anchor != FP_NEAR)
        side = shifted_side(t, call, side, spread, shift);
    op->passed[direction] = side;

    fp_side_arguments *arguments = &op->arguments.sides[direction];
    arguments->buffer = anchor == FP_AT_BOTTOM ? MPI_BOTTOM : (char *)buffer->base - shift;
    arguments->count = side.each.count;
    arguments->type = fp_handle(t, side.each.type);
    if (spread >= FP_VARYING_BLOCKS)
        list_blocks(t, &side, spread, arguments);
    if (spread >= FP_VARYING_BLOCKS && call->has_strays)
        strew_empty_blocks(arguments, side.block_count, call->party.me);
    if (call->filler >= FP_ZERO_AMOUNT && side.use != FP_SIGNIFICANT)
        misstate_amounts(&side, call->filler, arguments);
    if (spread >= FP_VARYING_BLOCKS && call->guards_lists)
        guard_lists(t, call, arguments, side.block_count);
    apply_filler(&side, call->filler, arguments);
}

static void prepare_reduction(fp_case *t, fp_collective_op *op)
{
    const fp_collective *call = &op->call;
    const fp_party *party = &call->party;
    fp_layout layout = op->passed[FP_SEND].each;
    fp_side_arguments *reduced = &op->arguments.reduced;
    reduced->count = call->shares ? call->shares[party->me] : layout.count;
    reduced->type = fp_handle(t, layout.type);
    op->op = fp_op_handle(t, call->reduction, layout.type, call->has_wide_op);
    op->arguments.op = *op->op;
    if (!call->shares)
        return;
    int size = fp_group_size(party, fp_group_of(party, party->me));
    reduced->counts = call->shares + party->me - fp_rank_of(party, party->me);
    reduced->counts_c = fp_alloc(t, (size_t)size, sizeof *reduced->counts_c);
    for (int i = 0; i < size; i++)
        reduced->counts_c[i] = reduced->counts[i];
    if (call->kind == FP_REDUCE_SCATTER && call->guards_lists)
        guard_lists(t, call, reduced, size);
}

fp_collective_op *fp_prepare_collective(fp_case *t, fp_collective call, int number)
{
    fp_collective_op *op = fp_alloc(t, 1, sizeof *op);
    *op = (fp_collective_op){.call = call, .request = MPI_REQUEST_NULL, .number = number};
    op->arguments.comm = call.party.handle;
    op->arguments.root = fp_root_argument(&call.party, call.root);
    if (call.contact)
        place_in_contact(t, op);
    prepare_side(t, op, FP_SEND);
    prepare_side(t, op, FP_RECV);
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++)
        if (call.filler == FP_OTHER_BUFFER && op->passed[direction].use == FP_IGNORED)
            op->arguments.sides[direction].buffer = op->arguments.sides[!direction].buffer;
    if (fp_collective_kinds[call.kind].reduces)
        prepare_reduction(t, op);
    return op;
}

void fp_load_collective(fp_case *t, fp_collective_op *op, int round)
{
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++)
        if (op->buffers[direction].memory)
            fp_fill(t, &op->buffers[direction], round * op->call.party.size + op->call.party.me);
}

fp_collective_op *fp_prepare_loaded(fp_case *t, fp_collective call, int number)
{
    fp_collective_op *op = fp_prepare_collective(t, call, number);
    fp_load_collective(t, op, 0);
    return op;
}

fp_collective_op *fp_prepare_to_start(fp_case *t, fp_collective call, int number)
{
    fp_collective_op *op = fp_prepare_loaded(t, call, number);
    if (call.form == FP_PERSISTENT)
        fp_call_collective(t, op);
    return op;
}

void fp_drop_collective_handles(fp_collective_op *op)
{
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++)
        for (int i = 0; i < op->passed[direction].block_count; i++)
            fp_drop_handle(op->passed[direction].blocks[i].type);
    if (op->op && !op->call.reduction.predefined)
        FP_CALL(MPI_Op_free(op->op));
}

void fp_free_collective_handles(fp_case *t, fp_collective_op *op)
{
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++)
        for (int i = 0; i < op->passed[direction].block_count; i++)
            fp_free_handle(t, op->passed[direction].blocks[i].type);
    fp_drop_collective_handles(op);
    if (op->op && !op->call.reduction.predefined) /* another function, which may get its slot */
        fp_op_handle(t, fp_other_user_reduction(op->call.reduction), op->passed[FP_SEND].each.type,
                     op->call.has_wide_op);
}

void fp_call_collective(fp_case *t, fp_collective_op *op)
{
    op->arguments.info = op->call.has_info ? fp_make_unknown_hint() : MPI_INFO_NULL;
    MPI_Request unset;
    memset(&unset, UNSET_BYTE, sizeof(MPI_Request));
    if (op->call.form != FP_BLOCKING)
        op->request = unset;
    fp_require(fp_try_collective(&op->call, &op->arguments, &op->request));
    if (!FP_CHECK(t, op->request != unset, "%s left its request as it was",
                  fp_collective_function(t, &op->call)))
        op->request = MPI_REQUEST_NULL;
    if (op->call.has_info)
        FP_CALL(MPI_Info_free(&op->arguments.info));
    if (op->call.frees_early)
        fp_free_collective_handles(t, op);
}

void fp_start_collective(fp_case *t, fp_collective_op *op)
{
    if (op->call.form == FP_PERSISTENT)
        FP_CALL(MPI_Start(&op->request));
    else
        fp_call_collective(t, op);
}

/* In place, a reduce-scatter leaves its share at the start, and the other elements undefined. */
static void erase_beyond(const fp_buffer *buffer, int share)
{
    fp_buffer rest = *buffer;
    rest.base_offset += (size_t)(share * buffer->layout.type->extent);
    rest.layout.count -= share;
    fp_blank_elements(&rest, rest.memory);
}

void fp_observe_collective(fp_case *t, fp_collective_op *op)
{
    const fp_collective *call = &op->call;
    const fp_buffer *send = &op->buffers[FP_SEND], *recv = &op->buffers[FP_RECV];
    if (call->shares && op->passed[FP_SEND].use == FP_IN_PLACE)
        erase_beyond(recv, call->shares[call->party.me]);
    if (call->kind == FP_EXSCAN && op->passed[FP_RECV].use == FP_IGNORED)
        fp_observe_gaps(t, recv);
    else if (recv->memory)
        fp_observe(t, recv);
    if (send->memory)
        fp_observe(t, send);
}

void fp_take_buffers_back(const fp_collective_op *op)
{
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++)
        if (op->buffers[direction].memory)
            fp_scribble(&op->buffers[direction]);
}

void fp_conclude_collective(fp_case *t, fp_collective_op *op)
{
    fp_observe_collective(t, op);
    if (op->call.form == FP_PERSISTENT)
        FP_CALL(MPI_Request_free(&op->request));
}

void fp_run_prepared(fp_case *t, fp_collective_op *op)
{
    if (op->call.form == FP_PERSISTENT)
        fp_call_collective(t, op);
    fp_start_collective(t, op);
    FP_CALL(MPI_Wait(&op->request, MPI_STATUS_IGNORE));
    fp_conclude_collective(t, op);
}
