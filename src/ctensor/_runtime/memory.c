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
    ct_share live_bytes, borrowed_bytes;
    bool is_in_use;
    void *recent[RECENT_SIZES];
} cache;

static ct_counter live_bytes, borrowed_bytes;
static _Atomic int64_t failure_countdown = -1;

static _Thread_local cache own;

/* Else GCC calls the loader for the address at each use. */
static inline cache *own_cache(void) {
    cache *found = &own;
    __asm__("" : "+r"(found));
    return found;
}

#ifdef Py_GIL_DISABLED
#define GUARDED own_cache()
#else
static cache shared; /* under the GIL, which spares the look-up */
#define GUARDED (&shared)
#endif

static void empty_cache(void) {
    for (int lines = 0; lines < RECENT_SIZES; lines++) free(own.recent[lines]);
    ct_let_go(&own.live_bytes);
    own = (cache){0};
}

static inline void count_bytes(cache *mine, int64_t change) {
    if (!mine->is_in_use && (mine->is_in_use = mine != &own || ct_at_thread_exit(empty_cache))) {
        ct_try_to_hold(&live_bytes, &mine->live_bytes);
    }
    ct_count(&live_bytes, &mine->live_bytes, change);
}

int ct_memory_has_room(int64_t size) {
    if (size < SMALLEST_CHECKED || ct_can_spare(size)) return 1;
    ct_pages_drop_spares();
    return ct_can_spare(size);
}

static char *allocate_large(ct_block *block, size_t size, int zeroed) {
    if (ct_pages_reuse(block, size)) return zeroed ? memset(block->start, 0, size) : block->start;
    return ct_memory_has_room(size) && ct_pages_map(block, size) ? block->start : NULL;
}

static size_t lines_of(size_t size) { return (size + SLACK) / (SLACK + 1); }

static inline char *allocate_small(cache *mine, ct_block *block, size_t size, int zeroed) {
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

static inline char *allocate(cache *mine, ct_block *block, int64_t size, int zeroed) {
    if (failure_countdown >= 0 && failure_countdown-- == 0) return NULL;
    char *data;
    for (bool is_last_try = false;; is_last_try = !ct_pages_drop_spares()) {
        data = size < SMALLEST_MAPPED ? allocate_small(mine, block, size, zeroed)
                                      : allocate_large(block, size, zeroed);
        if (data || is_last_try) break;
    }
    if (data) count_bytes(mine, size);
    return data;
}

static inline void release(cache *mine, ct_block *block, int64_t size) {
    size_t lines = lines_of(size);
    count_bytes(mine, -size);
    if (block->mapped) ct_pages_keep(*block);
    else if (SLACK && lines < RECENT_SIZES && !mine->recent[lines]) mine->recent[lines] = block->start;
    else free(block->start);
}

char *ct_memory_allocate(ct_block *block, int64_t size, int zeroed) { return allocate(GUARDED, block, size, zeroed); }

void ct_memory_free(ct_block *block, int64_t size) { release(GUARDED, block, size); }

char *ct_memory_allocate_unguarded(ct_block *block, int64_t size) { return allocate(own_cache(), block, size, false); }

void ct_memory_free_unguarded(ct_block *block, int64_t size) { release(own_cache(), block, size); }

int64_t ct_memory_live_bytes(void) { return ct_total(&live_bytes); }

void ct_memory_count_borrowed(int64_t change) { ct_count(&borrowed_bytes, &GUARDED->borrowed_bytes, change); }

int64_t ct_memory_borrowed_bytes(void) { return ct_total(&borrowed_bytes); }

int64_t ct_memory_fail_after(int64_t count) { return atomic_exchange(&failure_countdown, count); }
