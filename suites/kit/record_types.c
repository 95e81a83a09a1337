/* Draws records: structs of unlike basic types, as a C program would declare them. */
#include "choices.h"
#include "datatypes.h"
#include "driver/case.h"

void fp_pack_records(fp_case *t)
{
    t->packs_records = true;
    FP_DESCRIBE(t, "records are packed, so their members aren't aligned");
}

static fp_type *make_struct(fp_case *t, fp_block *members, int count)
{
    return fp_make_type(t, (fp_type){.shape = FP_STRUCT, .blocks = members, .block_count = count});
}

/* The only basic types that padded and everyday records have. */
static fp_type *paddable_type(fp_case *t, int number)
{
    const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
    return number < FP_LENGTH(types) ? fp_basic_type(t, fp_find_basic(types[number])) : NULL;
}

bool fp_pad_records(fp_case *t)
{
    t->pads_records = true;
    fp_type *first;
    for (int i = 1; (first = paddable_type(t, i)); i++) {
        fp_block *members = fp_alloc(t, 2, sizeof *members);
        members[0] = (fp_block){first, 1, 0};
        members[1] = (fp_block){paddable_type(t, 0), 1, first->extent};
        MPI_Aint lb, extent;
        FP_CALL(MPI_Type_get_extent(fp_handle(t, make_struct(t, members, 2)), &lb, &extent));
        if (extent != (MPI_Aint)fp_round_up(first->extent + 1, first->alignment)) {
            fp_unsupported(t, "a struct of %s is padded otherwise than in C", first->basic->name);
            return false;
        }
    }
    return true;
}

bool fp_enumerate_padding(fp_case *t)
{
    enum { ANY, AT_THE_END, WITHIN, PADDINGS };
    int padding = fp_enumerate(t, PADDINGS);
    t->spaces_records = padding == WITHIN;
    return padding != AT_THE_END || fp_pad_records(t);
}

/* A padded record has its wide member first, so that the padding comes at the end. An everyday one
 * has it later, so that the padding comes between. */
static fp_type *choose_member(fp_case *t, bool is_first, bool is_everyday)
{
    if (t->pads_records || is_everyday) {
        bool is_wide = t->pads_records ? is_first : !is_first;
        fp_type *member = paddable_type(t, is_wide ? fp_draw_between(t, 2, 3) : fp_draw(t, 3));
        fp_param_basic(t, member->basic);
        return member;
    }
    fp_type *member = fp_basic_type(t, fp_choose_basic(t, FP_ANY_GROUP));
    if (member->basic->group == FP_PAIR || !fp_one_in(t, 4))
        return member;
    fp_shape shape = fp_one_in(t, 2) ? FP_VECTOR : FP_INDEXED;
    return fp_strided_type(t, shape, member, 2, 1, 2 * member->extent);
}

/* One narrow member and then wide ones, so that the bounds are certain as they are. */
static fp_type *choose_spaced_record(fp_case *t)
{
    fp_block *members = fp_alloc(t, 2, sizeof *members);
    fp_type *wide = choose_member(t, false, true), *narrow = paddable_type(t, fp_draw(t, 2));
    fp_param_basic(t, narrow->basic);
    fp_param(t, "type", "record");
    members[0] = (fp_block){narrow, 1, 0};
    members[1] = (fp_block){wide, fp_draw_between(t, 1, 3), wide->alignment};
    return make_struct(t, members, 2);
}

fp_type *fp_choose_record(fp_case *t)
{
    if (t->spaces_records)
        return choose_spaced_record(t);
    int count = fp_draw_between(t, 2, 3);
    fp_block *members = fp_alloc(t, (size_t)count, sizeof *members);
    MPI_Aint end = 0, widest = 1;
    bool is_everyday = fp_one_in(t, 2);
    for (int i = 0; i < count; i++) {
        fp_type *member = choose_member(t, i == 0, is_everyday);
        MPI_Aint step = t->packs_records ? 1 : member->alignment,
                 start = (MPI_Aint)fp_round_up(end, step);
        members[i] = (fp_block){member, fp_draw_between(t, 1, 2), start};
        end = start + members[i].length * member->extent;
        widest = step > widest ? step : widest;
    }
    fp_param(t, "type", "record");
    fp_type *record = make_struct(t, members, count);
    if (t->pads_records) {
        record->extent = (MPI_Aint)fp_round_up(end, widest);
        return record;
    }
    const fp_basic *last = members[count - 1].type->basic;
    bool needs_bounds = t->packs_records || end % widest != 0 || (last && last->group == FP_PAIR);
    return needs_bounds || fp_one_in(t, 3)
               ? fp_resize(t, record, 0, (MPI_Aint)fp_round_up(end, widest))
               : record;
}

fp_layout fp_split_pairs(fp_case *t, const fp_basic *pair, int count)
{
    const MPI_Datatype values[][2] = {{MPI_FLOAT_INT, MPI_FLOAT},
                                      {MPI_DOUBLE_INT, MPI_DOUBLE},
                                      {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE},
                                      {MPI_SHORT_INT, MPI_SHORT},
                                      {MPI_LONG_INT, MPI_LONG}};
    fp_type *index = fp_basic_type(t, fp_find_basic(MPI_INT));
    for (int i = 0; i < FP_LENGTH(values); i++) {
        if (values[i][0] != pair->handle)
            continue;
        fp_block *members = fp_alloc(t, 2, sizeof *members);
        members[0] = (fp_block){fp_basic_type(t, fp_find_basic(values[i][1])), 1, 0};
        members[1] = (fp_block){index, 1, (MPI_Aint)pair->index_offset};
        return (fp_layout){fp_resize(t, make_struct(t, members, 2), 0, (MPI_Aint)pair->extent),
                           count};
    }
    return (fp_layout){index, 2 * count};
}
