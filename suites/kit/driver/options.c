#include "options.h"

#include "../test.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

static const char usage[] = "usage: fencepost-suite --out DIR --np N [--seed S] "
                            "[--plan FILE [--choices FILE] | --profile NAME [--only ID]] "
                            "(--list | --record DIR | --check DIR | --explain DIR)";

static uint64_t parse_number(const char *option, const char *text, uint64_t most)
{
    char *end;
    errno = 0;
    unsigned long long number = strtoull(text, &end, 10);
    if (errno || *text < '0' || *text > '9' || *end || number > most)
        fp_abort("%s takes a whole number up to %llu, not '%s'", option, (unsigned long long)most,
                 text);
    return number;
}

fp_options fp_parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"list", no_argument, NULL, FP_MODE_LIST},
        {"record", required_argument, NULL, FP_MODE_RECORD},
        {"check", required_argument, NULL, FP_MODE_CHECK},
        {"explain", required_argument, NULL, FP_MODE_EXPLAIN},
        {"out", required_argument, NULL, 'o'},
        {"plan", required_argument, NULL, 'p'},
        {"choices", required_argument, NULL, 'c'},
        {"profile", required_argument, NULL, 'f'},
        {"only", required_argument, NULL, 'k'},
        {"seed", required_argument, NULL, 's'},
        {"np", required_argument, NULL, 'n'},
        {NULL, 0, NULL, 0},
    };
    fp_options options = {.profile = "standard", .only = "", .seed = 1};
    int modes = 0;

    optind = 1; /* ranks that share a process share getopt's state */
    for (int key; (key = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (key) {
        case 'o':
            options.out = optarg;
            break;
        case 'p':
            options.plan = optarg;
            break;
        case 'c':
            options.choices = optarg;
            break;
        case 'f':
            options.profile = optarg;
            break;
        case 'k':
            options.only = optarg;
            break;
        case 's':
            options.seed = parse_number("--seed", optarg, UINT64_MAX);
            break;
        case 'n':
            options.np = (int)parse_number("--np", optarg, INT_MAX);
            break;
        case '?':
            fp_abort("%s", usage);
        default:
            options.mode = (fp_mode)key;
            options.folder = optarg;
            modes++;
        }
    }
    if (modes != 1 || !options.out || options.np < 1 || optind != argc)
        fp_abort("%s", usage);
    return options;
}
