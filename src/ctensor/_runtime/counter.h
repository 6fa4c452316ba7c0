/* A count that many threads change without sharing a cache line. Reading it is the slow part. */
#ifndef CT_COUNTER_H
#define CT_COUNTER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { CT_SHARDS = 64 };

typedef struct {
    _Alignas(128) _Atomic int64_t of_all; /* lines are fetched in pairs */
    _Atomic int64_t of_holder;
    atomic_bool is_held;
} ct_shard;

typedef struct {
    ct_shard shards[CT_SHARDS];
} ct_counter;

/* A thread's access to one counter: a thread-local variable that starts as zero. */
typedef struct {
    ct_shard *shard;
    bool holds;
} ct_share;

static inline ct_shard *ct_shard_of(ct_counter *counter, ct_share *own) {
    static atomic_uint threads_seen;
    if (!own->shard) own->shard = &counter->shards[threads_seen++ % CT_SHARDS];
    return own->shard;
}

/* A locked sum costs as much as a small allocation. The one thread that holds a shard needs none, and must let go
 * before it ends. */
static inline void ct_try_to_hold(ct_counter *counter, ct_share *own) {
    own->holds = !atomic_exchange(&ct_shard_of(counter, own)->is_held, true);
}

static inline void ct_let_go(ct_share *own) {
    if (own->holds) own->shard->is_held = own->holds = false;
}

static inline void ct_count(ct_counter *counter, ct_share *own, int64_t change) {
    if (own->holds) atomic_store_explicit(&own->shard->of_holder, own->shard->of_holder + change, memory_order_relaxed);
    else ct_shard_of(counter, own)->of_all += change;
}

static inline int64_t ct_total(ct_counter *counter) {
    int64_t total = 0;
    for (int at = 0; at < CT_SHARDS; at++) total += counter->shards[at].of_all + counter->shards[at].of_holder;
    return total;
}

#endif
