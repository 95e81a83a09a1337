/* 7.7 Caching. */
#include "objects/errors.h"
#include "objects/object.h"
#include "runtime/api.h"

#include <string.h>

enum { FIRST_KEYVAL = 1000 };

/* The callbacks of the three kinds differ only in the type of pointer that the handle is. */
typedef int copy_callback(void *handle, int keyval, void *state, void *in, void *out, int *flag);
typedef int delete_callback(void *handle, int keyval, void *value, void *state);

typedef struct {
    ref_kind kind;
    int owner;
    bool freed;
    int references;
    int next_unused;
    copy_callback *on_copy;
    delete_callback *on_delete;
    void *state;
} key;

typedef struct ref_attribute {
    struct ref_attribute *older;
    int keyval;
    void *value;
} ref_attribute;

static key *keys;
static int key_count, key_capacity, first_unused;

static key *key_of(int keyval)
{
    return &keys[keyval - FIRST_KEYVAL];
}

static void release_key(int keyval)
{
    if (keyval >= FIRST_KEYVAL && --key_of(keyval)->references == 0) {
        key_of(keyval)->next_unused = first_unused;
        first_unused = keyval;
    }
}

static int create_keyval(ref_kind kind, copy_callback *on_copy, delete_callback *on_delete,
                         int *keyval, void *state)
{
    REF_NEED(keyval);
    if (!on_copy || !on_delete)
        ref_warn("null callback", "7.7.2",
                 "NULL is not portable as an attribute callback: use MPI_COMM_NULL_COPY_FN and its "
                 "kin");
    if (first_unused) {
        *keyval = first_unused;
        first_unused = key_of(*keyval)->next_unused;
    } else {
        if (key_count == key_capacity) {
            key_capacity = 2 * key_capacity + 16;
            keys = ref_resize(keys, (size_t)key_capacity, sizeof *keys);
        }
        *keyval = FIRST_KEYVAL + key_count++;
    }
    *key_of(*keyval) = (key){.kind = kind,
                             .owner = ref_self->index,
                             .references = 1,
                             .on_copy = on_copy,
                             .on_delete = on_delete,
                             .state = state};
    return MPI_SUCCESS;
}

static bool is_predefined(ref_kind kind, int keyval)
{
    if (kind == REF_COMM)
        return keyval >= MPI_TAG_UB && keyval <= MPI_LASTUSEDCODE;
    return kind == REF_WIN && keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL;
}

/* A freed key lives on while attributes have it. */
static int check_keyval(ref_kind kind, int keyval)
{
    REF_REQUIRE(!is_predefined(kind, keyval), MPI_ERR_KEYVAL, "9.1.2",
                "a predefined attribute can't be changed");
    REF_REQUIRE(keyval >= FIRST_KEYVAL && keyval < FIRST_KEYVAL + key_count &&
                    key_of(keyval)->references > 0 && key_of(keyval)->owner == ref_self->index &&
                    key_of(keyval)->kind == kind,
                MPI_ERR_KEYVAL, "7.7.5", "%d is no key for attributes of a %s", keyval,
                ref_kind_name(kind));
    return MPI_SUCCESS;
}

static int free_keyval(ref_kind kind, int *keyval)
{
    REF_NEED(keyval);
    REF_TRY(check_keyval(kind, *keyval));
    REF_REQUIRE(!key_of(*keyval)->freed, MPI_ERR_KEYVAL, "7.7.2", "the key has been freed");
    key_of(*keyval)->freed = true;
    release_key(*keyval);
    *keyval = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

static ref_attribute **find(ref_object *object, int keyval)
{
    ref_attribute **link = &object->attributes;
    while (*link && (*link)->keyval != keyval)
        link = &(*link)->older;
    return link;
}

static void insert(ref_attribute **link, int keyval, void *value)
{
    *link = ref_duplicate(&(ref_attribute){*link, keyval, value}, sizeof **link);
    if (keyval >= FIRST_KEYVAL)
        key_of(keyval)->references++;
}

static void unlink_attribute(ref_attribute **link)
{
    ref_attribute *attribute = *link;
    *link = attribute->older;
    release_key(attribute->keyval);
    free(attribute);
}

/* The callback may change the object's attributes, so they are searched again after it. */
static int delete_if_set(ref_object *object, int keyval)
{
    const ref_attribute *attribute = *find(object, keyval);
    if (!attribute)
        return MPI_SUCCESS;
    key its = *key_of(keyval);
    if (its.on_delete) {
        ref_call call = ref_self->call;
        int code = its.on_delete(object->handle, keyval, attribute->value, its.state);
        ref_self->call = call;
        REF_REQUIRE(code == MPI_SUCCESS, code, "7.7.2",
                    "an attribute's delete callback returned %d", code);
    }
    ref_attribute **link = find(object, keyval);
    if (*link)
        unlink_attribute(link);
    return MPI_SUCCESS;
}

void ref_attribute_preset(ref_object *object, int keyval, void *value)
{
    insert(&object->attributes, keyval, value);
}

int ref_attributes_copy(const ref_object *from, ref_object *to)
{
    /* A snapshot, since a callback may delete what it copies. */
    ref_object originals = {0};
    for (const ref_attribute *attribute = from->attributes; attribute; attribute = attribute->older)
        insert(&originals.attributes, attribute->keyval, attribute->value);
    int code = MPI_SUCCESS;
    for (; originals.attributes; unlink_attribute(&originals.attributes)) {
        ref_attribute original = *originals.attributes;
        if (code != MPI_SUCCESS || original.keyval < FIRST_KEYVAL)
            continue;
        key its = *key_of(original.keyval);
        void *value = NULL;
        int copied = 0;
        ref_call call = ref_self->call;
        if (its.on_copy)
            code = its.on_copy(from->handle, original.keyval, its.state, original.value, &value,
                               &copied);
        ref_self->call = call;
        if (code == MPI_SUCCESS && copied)
            insert(&to->attributes, original.keyval, value);
    }
    REF_REQUIRE(code == MPI_SUCCESS, code, "7.7.2", "an attribute's copy callback returned %d",
                code);
    return MPI_SUCCESS;
}

int ref_attributes_delete(ref_object *object)
{
    for (;;) {
        const ref_attribute *newest = object->attributes;
        while (newest && newest->keyval < FIRST_KEYVAL)
            newest = newest->older;
        if (!newest)
            return MPI_SUCCESS;
        REF_TRY(delete_if_set(object, newest->keyval));
    }
}

void ref_attributes_discard(ref_object *object)
{
    while (object->attributes)
        unlink_attribute(&object->attributes);
}

static int set_attr(ref_kind kind, const void *handle, int keyval, void *value)
{
    ref_object *object;
    REF_TRY(ref_object_get(kind, handle, &object));
    REF_TRY(check_keyval(kind, keyval));
    REF_REQUIRE(!key_of(keyval)->freed, MPI_ERR_KEYVAL, "7.7.2", "the key has been freed");
    REF_TRY(delete_if_set(object, keyval));
    insert(&object->attributes, keyval, value);
    return MPI_SUCCESS;
}

/* 9.1.2. NULL for those that aren't set. */
static const int *environment_value(int keyval)
{
    static const int tag_bound = REF_TAG_UB, host = MPI_PROC_NULL, io = MPI_ANY_SOURCE, yes = 1;
    switch (keyval) {
    case MPI_TAG_UB:
        return &tag_bound;
    case MPI_HOST:
        return &host;
    case MPI_IO:
        return &io;
    case MPI_WTIME_IS_GLOBAL:
        return &yes;
    case MPI_LASTUSEDCODE:
        return ref_last_used_code();
    default:
        return NULL;
    }
}

static int get_attr(ref_kind kind, const void *handle, int keyval, void *value, int *flag)
{
    ref_object *object;
    REF_TRY(ref_object_get(kind, handle, &object));
    REF_NEED(value);
    REF_NEED(flag);
    if (!is_predefined(kind, keyval))
        REF_TRY(check_keyval(kind, keyval));
    const ref_attribute *attribute = *find(object, keyval);
    const void *found = attribute ? attribute->value : environment_value(keyval);
    *flag = attribute || found;
    if (*flag)
        memcpy(value, &found, sizeof found);
    return MPI_SUCCESS;
}

static int delete_attr(ref_kind kind, const void *handle, int keyval)
{
    ref_object *object;
    REF_TRY(ref_object_get(kind, handle, &object));
    REF_TRY(check_keyval(kind, keyval));
    return delete_if_set(object, keyval);
}

#define CACHING(Kind, KIND, kind, Handle)                                                          \
    int MPI_##KIND##_NULL_COPY_FN(Handle handle, int keyval, void *state, void *in, void *out,     \
                                  int *flag)                                                       \
    {                                                                                              \
        (void)handle, (void)keyval, (void)state, (void)in, (void)out;                              \
        *flag = 0;                                                                                 \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    int MPI_##KIND##_DUP_FN(Handle handle, int keyval, void *state, void *in, void *out,           \
                            int *flag)                                                             \
    {                                                                                              \
        (void)handle, (void)keyval, (void)state;                                                   \
        memcpy(out, &in, sizeof in);                                                               \
        *flag = 1;                                                                                 \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    int MPI_##KIND##_NULL_DELETE_FN(Handle handle, int keyval, void *value, void *state)           \
    {                                                                                              \
        (void)handle, (void)keyval, (void)value, (void)state;                                      \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    REF_API(Kind##_create_keyval, MPI_##Kind##_copy_attr_function *on_copy,                        \
            MPI_##Kind##_delete_attr_function *on_delete, int *keyval, void *state)                \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return create_keyval(kind, (copy_callback *)on_copy, (delete_callback *)on_delete, keyval, \
                             state);                                                               \
    }                                                                                              \
    REF_API(Kind##_free_keyval, int *keyval)                                                       \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return free_keyval(kind, keyval);                                                          \
    }                                                                                              \
    REF_API(Kind##_set_attr, Handle handle, int keyval, void *value)                               \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return set_attr(kind, handle, keyval, value);                                              \
    }                                                                                              \
    REF_API(Kind##_get_attr, Handle handle, int keyval, void *value, int *flag)                    \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return get_attr(kind, handle, keyval, value, flag);                                        \
    }                                                                                              \
    REF_API(Kind##_delete_attr, Handle handle, int keyval)                                         \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return delete_attr(kind, handle, keyval);                                                  \
    }

CACHING(Comm, COMM, REF_COMM, MPI_Comm)
CACHING(Win, WIN, REF_WIN, MPI_Win)
CACHING(Type, TYPE, REF_DATATYPE, MPI_Datatype)

REF_SYNONYM(Keyval_create, Comm_create_keyval);
REF_SYNONYM(Keyval_free, Comm_free_keyval);
REF_SYNONYM(Attr_put, Comm_set_attr);
REF_SYNONYM(Attr_get, Comm_get_attr);
REF_SYNONYM(Attr_delete, Comm_delete_attr);
