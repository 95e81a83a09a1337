#include "points.h"

#include "../driver/files.h"

#include <stdarg.h>
#include <stdlib.h>

static fp_point *points;
static int point_count, capacity;

static void append(fp_point point, const char *format, va_list arguments)
{
    if (point_count == capacity) {
        capacity = 2 * capacity + 256;
        fp_point *grown = realloc(points, (size_t)capacity * sizeof point);
        if (!grown)
            fp_abort("out of memory");
        points = grown;
    }
    if (vsnprintf(point.bench, sizeof point.bench, format, arguments) >= FP_NAME_BYTES)
        fp_abort("the name %s... is longer than %d bytes", point.bench, FP_NAME_BYTES - 1);
    if (point.operations == 0)
        point.operations = 1;
    points[point_count++] = point;
}

void fp_add_point(fp_point point, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(point, format, arguments);
    va_end(arguments);
}

void fp_add_sizes(fp_point point, int most_bytes, int factor, const char *format, ...)
{
    enum { LARGEST_STANDARD = 512 << 10 };
    long next_standard = point.standard ? 8 : 0;
    for (point.bytes = 4; point.bytes <= most_bytes; point.bytes *= 2) {
        point.standard = point.bytes == next_standard && point.bytes <= LARGEST_STANDARD;
        if (point.standard)
            next_standard *= factor;
        va_list arguments;
        va_start(arguments, format);
        append(point, format, arguments);
        va_end(arguments);
    }
}

int fp_point_count(void)
{
    return point_count;
}

const fp_point *fp_point_at(int number)
{
    return &points[number];
}

static void write_settings(FILE *file, const fp_setting *settings)
{
    for (int i = 0; i < FP_MOST_SETTINGS && settings[i].name; i++) {
        fprintf(file, "%s\"%s\": ", i ? ", " : "", settings[i].name);
        if (settings[i].text)
            fp_write_json_text(file, settings[i].text);
        else
            fprintf(file, "%d", settings[i].number);
    }
}

void fp_list_points(const char *folder)
{
    static const char *const units[] = {"us", "MB/s", "Mop/s"};
    FILE *file = fp_open("w", "%s/points.jsonl", folder);
    for (int number = 0; number < point_count; number++) {
        const fp_point *point = &points[number];
        fprintf(file,
                "{\"number\": %d, \"bench\": \"%s\", \"emulates\": \"%s\", \"bytes\": %d, "
                "\"unit\": \"%s\", \"operations\": %d, \"min_ranks\": %d, \"standard\": %s, "
                "\"params\": {",
                number, point->bench, point->emulates, point->bytes, units[point->unit],
                point->operations, point->min_ranks, point->standard ? "true" : "false");
        write_settings(file, point->settings);
        fputs("}}\n", file);
    }
    fp_close(file);
}
