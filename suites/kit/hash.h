/* Mixing of bits, for choices, test data and digests. The same on every library. */
#ifndef FP_HASH_H
#define FP_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* SplitMix64's finaliser: a bijection, so inputs that differ give outputs that differ. */
static inline uint64_t fp_scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t fp_next_random(uint64_t *state)
{
    return fp_scramble(*state += 0x9e3779b97f4a7c15U);
}

static inline uint64_t fp_combine(uint64_t hash, uint64_t value)
{
    return fp_scramble(fp_next_random(&hash) ^ value);
}

static inline uint64_t fp_hash_bytes(const void *bytes, size_t length)
{
    /* Words are keyed by position and summed, so no step waits for the one before. */
    uint64_t sum = length, key = 0, word;
    size_t at = 0;
    for (; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        sum += fp_scramble(word + (key += 0x9e3779b97f4a7c15U));
    }
    word = 0;
    if (at < length)
        memcpy(&word, (const char *)bytes + at, length - at);
    return fp_combine(sum, word);
}

#endif
