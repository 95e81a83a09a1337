/* The functions that code compiled with -fsanitize=thread calls. */
#include "checking/program.h"
#include "runtime/api.h"

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the compiler's names.
#define LOAD(address, bytes, manner)                                                               \
    ref_program_access(address, bytes, REF_READS | (manner), "a load", __builtin_return_address(0))
#define STORE(address, bytes, manner)                                                              \
    ref_program_access(address, bytes, REF_WRITES | (manner), "a store",                           \
                       __builtin_return_address(0))

#define ACCESS_HOOKS(prefix, bytes, manner)                                                        \
    REF_EXPORT void __tsan_##prefix##read##bytes(const void *address)                              \
    {                                                                                              \
        LOAD(address, bytes, manner);                                                              \
    }                                                                                              \
    REF_EXPORT void __tsan_##prefix##write##bytes(const void *address)                             \
    {                                                                                              \
        STORE(address, bytes, manner);                                                             \
    }

#define SIZED_HOOKS(bytes)                                                                         \
    ACCESS_HOOKS(, bytes, 0)                                                                       \
    ACCESS_HOOKS(unaligned_, bytes, 0)                                                             \
    ACCESS_HOOKS(volatile_, bytes, REF_VOLATILE)                                                   \
    ACCESS_HOOKS(unaligned_volatile_, bytes, REF_VOLATILE)

SIZED_HOOKS(1)
SIZED_HOOKS(2)
SIZED_HOOKS(4)
SIZED_HOOKS(8)
SIZED_HOOKS(16)

REF_EXPORT void __tsan_read_range(const void *address, size_t bytes)
{
    LOAD(address, bytes, 0);
}

REF_EXPORT void __tsan_write_range(const void *address, size_t bytes)
{
    STORE(address, bytes, 0);
}

#define EMPTY_HOOK(name)                                                                           \
    REF_EXPORT void __tsan_##name(void)                                                            \
    {                                                                                              \
    }

EMPTY_HOOK(init)
EMPTY_HOOK(func_entry)
EMPTY_HOOK(func_exit)
EMPTY_HOOK(atomic_signal_fence)

REF_EXPORT void __tsan_atomic_thread_fence(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* Whatever order is asked for, each is sequentially consistent, so the argument is left out. */
#define ATOMIC_ACCESS(address, manner)                                                             \
    ref_program_access(address, sizeof *(address), REF_ATOMIC | (manner), "an atomic access",      \
                       __builtin_return_address(0))

#define UPDATE_HOOK(bits, name, builtin)                                                           \
    REF_EXPORT uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *address,                \
                                                           uint##bits##_t value)                   \
    {                                                                                              \
        ATOMIC_ACCESS(address, REF_READS | REF_WRITES);                                            \
        return __atomic_##builtin(address, value, __ATOMIC_SEQ_CST);                               \
    }

#define SWAP_HOOK(bits, name)                                                                      \
    REF_EXPORT int __tsan_atomic##bits##_compare_exchange_##name(                                  \
        uint##bits##_t *address, uint##bits##_t *expected, uint##bits##_t value)                   \
    {                                                                                              \
        ATOMIC_ACCESS(address, REF_READS | REF_WRITES);                                            \
        return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST,      \
                                           __ATOMIC_SEQ_CST);                                      \
    }

#define ATOMIC_HOOKS(bits)                                                                         \
    REF_EXPORT uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t *address)            \
    {                                                                                              \
        ATOMIC_ACCESS(address, REF_READS);                                                         \
        return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                         \
    }                                                                                              \
    REF_EXPORT void __tsan_atomic##bits##_store(uint##bits##_t *address, uint##bits##_t value)     \
    {                                                                                              \
        ATOMIC_ACCESS(address, REF_WRITES);                                                        \
        __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                        \
    }                                                                                              \
    REF_EXPORT uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                          \
        uint##bits##_t *address, uint##bits##_t expected, uint##bits##_t value)                    \
    {                                                                                              \
        ATOMIC_ACCESS(address, REF_READS | REF_WRITES);                                            \
        return __sync_val_compare_and_swap(address, expected, value);                              \
    }                                                                                              \
    SWAP_HOOK(bits, strong)                                                                        \
    SWAP_HOOK(bits, weak)                                                                          \
    UPDATE_HOOK(bits, exchange, exchange_n)                                                        \
    UPDATE_HOOK(bits, fetch_add, fetch_add)                                                        \
    UPDATE_HOOK(bits, fetch_sub, fetch_sub)                                                        \
    UPDATE_HOOK(bits, fetch_and, fetch_and)                                                        \
    UPDATE_HOOK(bits, fetch_or, fetch_or)                                                          \
    UPDATE_HOOK(bits, fetch_xor, fetch_xor)                                                        \
    UPDATE_HOOK(bits, fetch_nand, fetch_nand)

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
