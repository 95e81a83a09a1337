/* Files for the driver. A failure ends the launch with the path and the cause. */
#ifndef FP_FILES_H
#define FP_FILES_H

#include "../test.h"

#include <stdio.h>

FILE *fp_open(const char *mode, const char *path_format, ...) FP_PRINTF(2, 3);
/* Opens for reading, or yields NULL if there is no such file. */
FILE *fp_open_if_present(const char *path_format, ...) FP_PRINTF(1, 2);
void fp_close(FILE *file);

/* Writes `text` as a JSON string, quotes included. */
void fp_write_json_text(FILE *file, const char *text);

#endif
