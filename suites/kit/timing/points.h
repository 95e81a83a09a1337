/* The points in this binary. Filled before main; a point's number is its place in the list. */
#ifndef FP_POINTS_H
#define FP_POINTS_H

#include "benchmark.h"

int fp_point_count(void);
const fp_point *fp_point_at(int number);
/* Writes points.jsonl. */
void fp_list_points(const char *folder);

#endif
