/* fencepost-bench: times a plan's points one after another. docs/benchmarks.md has its contract. */
#include "../driver/case.h"
#include "../driver/files.h"
#include "../driver/records.h"
#include "../driver/status.h"
#include "controls.h"
#include "loop.h"
#include "points.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    fp_options shared; /* with the suite's driver */
    bool list, rehearse, one_thread;
} bench_options;

static bench_options parse_options(int argc, char **argv)
{
    bench_options options = {.shared.mode = FP_MODE_CHECK};
    bool understood = true;
    for (int i = 1; i < argc; i++) {
        bool has_value = i + 1 < argc;
        if (strcmp(argv[i], "--list") == 0)
            options.list = true;
        else if (strcmp(argv[i], "--rehearse") == 0)
            options.rehearse = true;
        else if (strcmp(argv[i], "--one-thread") == 0)
            options.one_thread = true;
        else if (strcmp(argv[i], "--out") == 0 && has_value)
            options.shared.out = argv[++i];
        else if (strcmp(argv[i], "--plan") == 0 && has_value)
            options.shared.plan = argv[++i];
        else if (strcmp(argv[i], "--np") == 0 && has_value)
            options.shared.np = (int)strtol(argv[++i], NULL, 10);
        else
            understood = false;
    }
    if (!understood || !options.shared.out || options.shared.np < 1 ||
        options.list == (options.shared.plan != NULL))
        fp_abort("usage: fencepost-bench --out DIR --np N "
                 "[--one-thread] (--list | --plan FILE [--rehearse])");
    return options;
}

static void run_point(fp_case t)
{
    const fp_point *point = fp_point_at((int)t.number);
    if (t.size < point->min_ranks)
        fp_abort("%s needs at least %d ranks", point->bench, point->min_ranks);
    fp_entry entry = {0};
    snprintf(entry.id, sizeof entry.id, "%s", point->bench);
    t.entry = &entry;
    fp_current_case = &t;
    fp_status_start_case(entry.id);

    point->body(&t, point);

    fp_case_clean_up(&t);
    if (t.rank == 0 && !t.unsupported)
        fp_loop_record(&t);
    fp_status_finish_case();
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
    fp_current_case = NULL;
}

static fp_placement place_rank(const bench_options *options)
{
    fp_placement placement = {.cpu = -1, .oversubscribed = true};
    if (!options->one_thread)
        placement = fp_pin_ranks();
    fprintf(fp_record_begin("placed"), ", \"cpu\": %d, \"oversubscribed\": %s", placement.cpu,
            placement.oversubscribed ? "true" : "false");
    fp_record_finish();
    return placement;
}

static long run_plan(const bench_options *options, fp_placement placement, int rank, int size)
{
    fp_controls_prepare(options->shared.out, placement);
    fp_loop_prepare(options->rehearse);

    FILE *plan = fp_open("r", "%s", options->shared.plan);
    long done = 0, number;
    for (int fields; (fields = fscanf(plan, "%ld", &number)) != EOF; done++) {
        if (fields != 1 || number < 0 || number >= fp_point_count())
            fp_abort("line %ld of %s isn't a point's number", done + 1, options->shared.plan);
        run_point(
            (fp_case){.options = &options->shared, .number = number, .rank = rank, .size = size});
    }
    fp_close(plan);
    return done;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    bench_options options = parse_options(argc, argv);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    fp_records_open(options.shared.out, rank, size);
    if (size != options.shared.np) {
        MPI_Finalize();
        return 2;
    }
    fp_status_open(options.shared.out, rank);
    FP_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    FP_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));

    fp_placement placement = place_rank(&options);
    long done = 0;
    if (!options.list)
        done = run_plan(&options, placement, rank, size);
    else if (rank == 0)
        fp_list_points(options.shared.out);

    fp_finalize();
    fp_records_close(done);
    return 0;
}
