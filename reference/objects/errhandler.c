/* 9.3 Error handling. */
#include "communicators/comm.h"
#include "objects/errors.h"
#include "runtime/api.h"

/* The functions for communicators and windows differ only in the type of pointer. */
typedef void handler_function(void **handle, int *code, ...);

typedef struct ref_errhandler {
    MPI_Errhandler handle; /* open while the program holds it */
    handler_function *function;
    ref_kind kind;
    int held, attached; /* references of the program, and of objects */
} ref_errhandler;

static ref_errhandler aborts = {.handle = MPI_ERRORS_ABORT};
static ref_errhandler returns = {.handle = MPI_ERRORS_RETURN};

/* MPI_ERRORS_ARE_FATAL gives NULL. */
static int find(MPI_Errhandler handle, ref_errhandler **handler)
{
    if (handle == MPI_ERRORS_ARE_FATAL)
        *handler = NULL;
    else if (handle == MPI_ERRORS_ABORT || handle == MPI_ERRORS_RETURN)
        *handler = handle == MPI_ERRORS_ABORT ? &aborts : &returns;
    else if (!(*handler = ref_handle_find(REF_ERRHANDLER, handle)))
        return ref_bad_handle(REF_ERRHANDLER, handle);
    return MPI_SUCCESS;
}

static bool is_users(const ref_errhandler *handler)
{
    return handler && handler != &aborts && handler != &returns;
}

void ref_errhandler_drop(ref_object *object)
{
    ref_errhandler *handler = object->errhandler;
    object->errhandler = NULL;
    if (is_users(handler) && --handler->attached == 0 && handler->held == 0)
        free(handler);
}

static void attach(ref_object *object, ref_errhandler *handler)
{
    if (handler == object->errhandler)
        return;
    ref_errhandler_drop(object);
    object->errhandler = handler;
    if (is_users(handler))
        handler->attached++;
}

void ref_errhandler_inherit(const ref_object *from, ref_object *to)
{
    attach(to, from->errhandler);
}

int ref_raise(int error_class, const char *section, const char *format, ...)
{
    ref_call call = ref_self->call;
    const ref_object *object = call.object ? call.object : &ref_self->self->object;
    const ref_errhandler *handler = ref_self->phase == REF_INITIALIZED ? object->errhandler : NULL;
    va_list arguments;
    va_start(arguments, format);
    if (!handler || handler == &aborts)
        ref_report_finding(&call.site, ref_error_name(error_class), section, format, arguments);
    ref_error_remember(error_class, section, format, arguments);
    va_end(arguments);
    ref_notes_discard();
    if (is_users(handler)) {
        void *handle = object->handle;
        int code = error_class;
        handler->function(&handle, &code);
        ref_self->call = call;
    }
    return error_class;
}

static MPI_Errhandler hold(ref_errhandler *handler)
{
    if (is_users(handler) && handler->held++ == 0)
        handler->handle = ref_handle_open(REF_ERRHANDLER, handler);
    return handler ? handler->handle : MPI_ERRORS_ARE_FATAL;
}

static int create(ref_kind kind, handler_function *function, MPI_Errhandler *errhandler)
{
    REF_NEED(function);
    REF_NEED(errhandler);
    ref_errhandler *handler = ref_allocate(sizeof *handler);
    *handler = (ref_errhandler){.function = function, .kind = kind, .held = 1};
    *errhandler = handler->handle = ref_handle_open(REF_ERRHANDLER, handler);
    return MPI_SUCCESS;
}

static int set(ref_kind kind, const void *handle, MPI_Errhandler errhandler)
{
    ref_object *object;
    ref_errhandler *handler;
    REF_TRY(ref_object_get(kind, handle, &object));
    REF_TRY(find(errhandler, &handler));
    REF_REQUIRE(!is_users(handler) || handler->kind == kind, MPI_ERR_ERRHANDLER, "9.3",
                "the error handler was made for a %s", ref_kind_name(handler->kind));
    attach(object, handler);
    return MPI_SUCCESS;
}

static int get(ref_kind kind, const void *handle, MPI_Errhandler *errhandler)
{
    ref_object *object;
    REF_TRY(ref_object_get(kind, handle, &object));
    REF_NEED(errhandler);
    *errhandler = hold(object->errhandler);
    return MPI_SUCCESS;
}

static int call(ref_kind kind, const void *handle, int code)
{
    ref_object *object;
    REF_TRY(ref_object_get(kind, handle, &object));
    ref_raise(code, "9.5", "the program called the error handler with code %d", code);
    return MPI_SUCCESS;
}

REF_API(Errhandler_free, MPI_Errhandler *errhandler)
{
    REF_ENTER_ANY_TIME();
    REF_NEED(errhandler);
    ref_errhandler *handler;
    REF_TRY(find(*errhandler, &handler));
    if (is_users(handler) && --handler->held == 0) {
        ref_handle_close(*errhandler);
        if (handler->attached == 0)
            free(handler);
    }
    *errhandler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

#define ERROR_HANDLING(Kind, kind)                                                                 \
    REF_API(Kind##_create_errhandler, MPI_##Kind##_errhandler_function *function,                  \
            MPI_Errhandler *errhandler)                                                            \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return create(kind, (handler_function *)function, errhandler);                             \
    }                                                                                              \
    REF_API(Kind##_set_errhandler, MPI_##Kind handle, MPI_Errhandler errhandler)                   \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return set(kind, handle, errhandler);                                                      \
    }                                                                                              \
    REF_API(Kind##_get_errhandler, MPI_##Kind handle, MPI_Errhandler *errhandler)                  \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return get(kind, handle, errhandler);                                                      \
    }                                                                                              \
    REF_API(Kind##_call_errhandler, MPI_##Kind handle, int code)                                   \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return call(kind, handle, code);                                                           \
    }

ERROR_HANDLING(Comm, REF_COMM)
ERROR_HANDLING(Win, REF_WIN)
