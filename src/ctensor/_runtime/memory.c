#include <pyconfig.h>

#include "memory.h"

#include <stdlib.h>
#include <string.h>

#include "counter.h"
#include "pages.h"
#include "system.h"

#define ALIGNMENT 64
#define SMALLEST_CHECKED ((int64_t)64 << 20) /* below it, asking the system would cost more than 1% */

#ifdef __SANITIZE_ADDRESS__
#define SMALLEST_MAPPED INT64_MAX /* the sanitizer watches malloc only */
#define SLACK 0
#else
#define SMALLEST_MAPPED (128 << 10)
#define SLACK (ALIGNMENT - 1)
#endif

/* The last small block freed of each size, in cache lines: malloc is slow above a kilobyte. */
#define RECENT_SIZES 129

typedef struct {
    _Atomic int64_t *live_bytes, *borrowed_bytes;
    bool is_emptied_at_death;
    void *recent[RECENT_SIZES];
} cache;

static ct_counter live_bytes, borrowed_bytes;
static _Atomic int64_t failure_countdown = -1;

#ifdef Py_GIL_DISABLED
static _Thread_local cache own;

static void empty_cache(void) {
    for (int lines = 0; lines < RECENT_SIZES; lines++) free(own.recent[lines]);
    own = (cache){0};
}

static void count_bytes(cache *mine, int64_t change) {
    atomic_fetch_add_explicit(ct_shard(&live_bytes, &mine->live_bytes), change, memory_order_relaxed);
    if (!mine->is_emptied_at_death) mine->is_emptied_at_death = ct_at_thread_exit(empty_cache);
}
#else
static cache own; /* under the GIL, all threads share one */

static void count_bytes(cache *mine, int64_t change) {
    _Atomic int64_t *count = ct_shard(&live_bytes, &mine->live_bytes);
    atomic_store_explicit(count, *count + change, memory_order_relaxed);
}
#endif

int ct_memory_has_room(int64_t size) {
    if (size < SMALLEST_CHECKED || ct_can_spare(size)) return 1;
    return ct_pages_drop_spares() && ct_can_spare(size);
}

static char *allocate_large(ct_block *block, size_t size, int zeroed) {
    if (ct_pages_reuse(block, size)) return zeroed ? memset(block->start, 0, size) : block->start;
    return ct_memory_has_room(size) && ct_pages_map(block, size) ? block->start : NULL;
}

static size_t lines_of(size_t size) { return (size + SLACK) / (SLACK + 1); }

static char *allocate_small(cache *mine, ct_block *block, size_t size, int zeroed) {
    size_t lines = lines_of(size), padded = lines * (SLACK + 1) + SLACK;
    block->mapped = 0;
    if (lines < RECENT_SIZES && mine->recent[lines]) {
        block->start = zeroed ? memset(mine->recent[lines], 0, padded) : mine->recent[lines];
        mine->recent[lines] = NULL;
    } else {
        block->start = !ct_memory_has_room(size) ? NULL : zeroed ? calloc(1, padded) : malloc(padded);
    }
    return (char *)(((uintptr_t)block->start + SLACK) & ~(uintptr_t)SLACK);
}

char *ct_memory_allocate(ct_block *block, int64_t size, int zeroed) {
    if (failure_countdown >= 0 && failure_countdown-- == 0) return NULL;
    cache *mine = &own;
    char *data;
    do {
        data = size < SMALLEST_MAPPED ? allocate_small(mine, block, size, zeroed)
                                      : allocate_large(block, size, zeroed);
    } while (!data && ct_pages_drop_spares());
    if (data) count_bytes(mine, size);
    return data;
}

void ct_memory_free(ct_block *block, int64_t size) {
    cache *mine = &own;
    size_t lines = lines_of(size);
    count_bytes(mine, -size);
    if (block->mapped) ct_pages_keep(*block);
    else if (SLACK && lines < RECENT_SIZES && !mine->recent[lines]) mine->recent[lines] = block->start;
    else free(block->start);
}

int64_t ct_memory_live_bytes(void) { return ct_total(&live_bytes); }

void ct_memory_count_borrowed(int64_t change) { *ct_shard(&borrowed_bytes, &own.borrowed_bytes) += change; }

int64_t ct_memory_borrowed_bytes(void) { return ct_total(&borrowed_bytes); }

int64_t ct_memory_fail_after(int64_t count) { return atomic_exchange(&failure_countdown, count); }
