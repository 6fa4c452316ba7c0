/* A count that many threads change without sharing a cache line. Reading it is the slow part. */
#ifndef CT_COUNTER_H
#define CT_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

enum { CT_SHARDS = 64 };

typedef struct {
    struct {
        _Alignas(128) _Atomic int64_t value; /* lines are fetched in pairs */
    } shards[CT_SHARDS];
} ct_counter;

/* The part of the count that this thread changes. `own` is a thread-local variable that starts as NULL. */
static inline _Atomic int64_t *ct_shard(ct_counter *counter, _Atomic int64_t **own) {
    static atomic_uint threads_seen;
    if (!*own) *own = &counter->shards[threads_seen++ % CT_SHARDS].value;
    return *own;
}

static inline int64_t ct_total(ct_counter *counter) {
    int64_t total = 0;
    for (int shard = 0; shard < CT_SHARDS; shard++) total += counter->shards[shard].value;
    return total;
}

#endif
