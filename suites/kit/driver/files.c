#include "files.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum { PATH_BYTES = 4096 };

static FILE *open_path(const char *mode, bool may_be_absent, const char *format, va_list arguments)
{
    char path[PATH_BYTES];
    if (vsnprintf(path, sizeof path, format, arguments) >= PATH_BYTES)
        fp_abort("the path %.80s... is too long", path);
    FILE *file = fopen(path, mode);
    if (!file && !(may_be_absent && errno == ENOENT))
        fp_abort("can't open %s: %s", path, strerror(errno));
    return file;
}

FILE *fp_open(const char *mode, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    FILE *file = open_path(mode, false, path_format, arguments);
    va_end(arguments);
    return file;
}

FILE *fp_open_if_present(const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    FILE *file = open_path("r", true, path_format, arguments);
    va_end(arguments);
    return file;
}

void fp_close(FILE *file)
{
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        fp_abort("can't write a file: %s", strerror(errno));
}

void fp_write_json_text(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        if (*letter < ' ' || *letter == '"' || *letter == '\\')
            fprintf(file, "\\u%04x", *letter);
        else
            fputc(*letter, file);
    }
    fputc('"', file);
}
