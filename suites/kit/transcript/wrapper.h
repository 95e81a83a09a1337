/* WRAP(Put, DATA(origin, a1, a2), INT, TYPE, ...) defines an MPI_Put that writes itself down.
 *
 * Each argument is a pair of its C type and its fp_argument. The parameters are a0, a1 and so on.
 */
#ifndef FP_TRANSCRIPT_WRAPPER_H
#define FP_TRANSCRIPT_WRAPPER_H

#include "../test.h"
#include "arguments.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): many of these arguments are types */
#define NUMBER_FIELDS(number) .kind = FP_ARG_NUMBER, .c_type = #number, .width = sizeof(number)
#define HANDLE_FIELDS(handle) .kind = FP_ARG_HANDLE, .c_type = #handle

#define NUMBER(number) (number, NUMBER_FIELDS(number))
#define INT NUMBER(int)
#define AINT NUMBER(MPI_Aint)
#define AMONG(family) (int, NUMBER_FIELDS(int), .constants = #family)
#define RANK AMONG(rank)
#define ASSERTION (int, .kind = FP_ARG_ASSERTION)
#define TEXT (const char *, .kind = FP_ARG_TEXT)
#define IGNORED(c_type, text) (c_type, .kind = FP_ARG_IGNORED, .name = #text)

#define LIST(label, length) .passing = FP_ARRAY_IN, .name = #label, .count = (length)
#define NUMBERS(number, label, length) (const number *, NUMBER_FIELDS(number), LIST(label, length))
#define INTS(label, length) NUMBERS(int, label, length)
#define INTS_AMONG(family, length)                                                                 \
    (const int *, NUMBER_FIELDS(int), .constants = #family, LIST(family##s, length))
#define TYPES(label, length)                                                                       \
    (const MPI_Datatype *, HANDLE_FIELDS(MPI_Datatype), LIST(label, length))
#define REQUESTS(length) (MPI_Request *, HANDLE_FIELDS(MPI_Request), LIST(requests, length))
#define FILLED(length) (int *, NUMBER_FIELDS(int), .passing = FP_ARRAY_OUT, .count = (length))

#define HANDLE(handle) (handle, HANDLE_FIELDS(handle))
#define MADE(handle, label) (handle *, HANDLE_FIELDS(handle), .passing = FP_MADE, .name = #label)
#define CHANGED(handle) (handle *, HANDLE_FIELDS(handle), .passing = FP_CHANGED)
#define COMM HANDLE(MPI_Comm)
#define GROUP HANDLE(MPI_Group)
#define INFO HANDLE(MPI_Info)
#define OP HANDLE(MPI_Op)
#define TYPE HANDLE(MPI_Datatype)
#define WIN HANDLE(MPI_Win)
#define NEW_REQUEST MADE(MPI_Request, request)

#define SPAN(label, length, datatype) .name = #label, .count = (length), .type = (datatype)
#define DATA(...) (const void *, .kind = FP_ARG_DATA, SPAN(__VA_ARGS__))
#define UPDATED(...) (void *, .kind = FP_ARG_DATA, SPAN(__VA_ARGS__))
#define RESULT(...) (void *, .kind = FP_ARG_RESULT, SPAN(__VA_ARGS__))
#define LISTED(label, length) (int *, .kind = FP_ARG_DATA, SPAN(label, length, MPI_INT))
#define OPEN_ANSWER(number, label, datatype)                                                       \
    (number *, .kind = FP_ARG_ANSWER, SPAN(label, 1, datatype))
#define ANSWER(label, family)                                                                      \
    (int *, .kind = FP_ARG_ANSWER, SPAN(label, 1, MPI_INT), .is_determined = true,                 \
     .constants = #family)
#define EXPOSED(bytes) (void *, .kind = FP_ARG_EXPOSED, SPAN(window, bytes, MPI_BYTE))
#define OBTAINED(bytes) (void *, .kind = FP_ARG_OBTAINED, .name = "window", .count = (bytes))
#define BORROWED(bytes)                                                                            \
    (void *, .kind = FP_ARG_OBTAINED, .name = "segment", .count = (bytes), .is_borrowed = true)

/* clang-format off */
#define SPREAD(...) __VA_ARGS__
#define APPLY(macro, ...) macro(__VA_ARGS__)
#define AT(f, name, pair) APPLY(f, name, SPREAD pair)
#define EACH1(f, a) AT(f, a0, a)
#define EACH2(f, a, b) EACH1(f, a), AT(f, a1, b)
#define EACH3(f, a, b, c) EACH2(f, a, b), AT(f, a2, c)
#define EACH4(f, a, b, c, d) EACH3(f, a, b, c), AT(f, a3, d)
#define EACH5(f, a, b, c, d, e) EACH4(f, a, b, c, d), AT(f, a4, e)
#define EACH6(f, a, b, c, d, e, g) EACH5(f, a, b, c, d, e), AT(f, a5, g)
#define EACH7(f, a, b, c, d, e, g, h) EACH6(f, a, b, c, d, e, g), AT(f, a6, h)
#define EACH8(f, a, b, c, d, e, g, h, i) EACH7(f, a, b, c, d, e, g, h), AT(f, a7, i)
#define EACH9(f, a, b, c, d, e, g, h, i, j) EACH8(f, a, b, c, d, e, g, h, i), AT(f, a8, j)
#define EACH10(f, a, b, c, d, e, g, h, i, j, k) EACH9(f, a, b, c, d, e, g, h, i, j), AT(f, a9, k)
#define EACH11(f, a, b, c, d, e, g, h, i, j, k, l) \
    EACH10(f, a, b, c, d, e, g, h, i, j, k), AT(f, a10, l)
#define EACH12(f, a, b, c, d, e, g, h, i, j, k, l, m) \
    EACH11(f, a, b, c, d, e, g, h, i, j, k, l), AT(f, a11, m)
#define EACH13(f, a, b, c, d, e, g, h, i, j, k, l, m, n) \
    EACH12(f, a, b, c, d, e, g, h, i, j, k, l, m), AT(f, a12, n)
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, ...) n
#define EACH(f, ...) \
    FOURTEENTH(__VA_ARGS__, EACH13, EACH12, EACH11, EACH10, EACH9, EACH8, EACH7, EACH6, EACH5, \
               EACH4, EACH3, EACH2, EACH1, )(f, __VA_ARGS__)

#define PARAMETER(name, c_type, ...) c_type name
#define NAME(name, ...) name
#define DESCRIPTION(name, c_type, ...) {.place = &(name), __VA_ARGS__}
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#define WRAP(function, ...)                                                                        \
    int MPI_##function(EACH(PARAMETER, __VA_ARGS__))                                               \
    {                                                                                              \
        const fp_argument before[] = {EACH(DESCRIPTION, __VA_ARGS__)};                             \
        fp_write_call("MPI_" #function, before, FP_LENGTH(before));                                \
        int code = PMPI_##function(EACH(NAME, __VA_ARGS__));                                       \
        const fp_argument after[] = {EACH(DESCRIPTION, __VA_ARGS__)};                              \
        fp_write_return("MPI_" #function, after, FP_LENGTH(after));                                \
        return code;                                                                               \
    }

#endif
