#define _GNU_SOURCE
#include "pages.h"

#include <string.h>

#include "system.h"

#define MOST_BYTES ((size_t)256 << 20)
enum { MOST_BLOCKS = 16, MILLISECONDS_BETWEEN_ROUNDS = 1000 };

typedef struct {
    ct_block block;
    bool idle; /* since the last round of `drop_idle` */
} spare;

static ct_lock lock = CT_NEW_LOCK;
static ct_once fork_hook = CT_NEW_ONCE;
static spare spares[MOST_BLOCKS]; /* oldest first */
static int count, being_unmapped;
static size_t bytes;
static bool is_watched;

static void acquire(void) { ct_acquire(&lock); }
static void release(void) { ct_release(&lock); }

static void release_in_child(void) {
    is_watched = false;
    being_unmapped = 0;
    release();
}

static void hook_fork(void) { ct_at_fork(acquire, release, release_in_child); }

static void enter(void) {
    ct_run_once(&fork_hook, hook_fork);
    acquire();
}

static ct_block take(int position) {
    ct_block block = spares[position].block;
    memmove(spares + position, spares + position + 1, (--count - position) * sizeof(spare));
    bytes -= block.mapped;
    return block;
}

/* Unmapping takes long, so other threads get the lock meanwhile. */
static void drop_oldest(void) {
    ct_block block = take(0);
    being_unmapped++;
    release();
    ct_unmap(block.start, block.mapped);
    acquire();
    being_unmapped--;
}

/* A thread of its own, which ends with the last spare. */
static void drop_idle(void) {
    for (acquire(); count; acquire()) {
        while (count && spares[0].idle) drop_oldest();
        for (int position = 0; position < count; position++) spares[position].idle = true;
        release();
        ct_sleep(MILLISECONDS_BETWEEN_ROUNDS);
    }
    is_watched = false;
    release();
}

bool ct_pages_reuse(ct_block *block, size_t size) {
    enter();
    int position = count - 1;
    while (position >= 0 &&
           (spares[position].block.mapped < size || spares[position].block.mapped > size + size / 4))
        position--;
    if (position >= 0) *block = take(position);
    release();
    return position >= 0;
}

bool ct_pages_map(ct_block *block, size_t size) {
    void *start = ct_map(&size);
    if (start) *block = (ct_block){start, size};
    return start != NULL;
}

void ct_pages_keep(ct_block block) {
    if (block.mapped > MOST_BYTES) {
        ct_unmap(block.start, block.mapped);
        return;
    }
    enter();
    while (count == MOST_BLOCKS || bytes + block.mapped > MOST_BYTES) drop_oldest();
    spares[count++] = (spare){block, false};
    bytes += block.mapped;
    if (!is_watched) is_watched = ct_start_thread(drop_idle);
    release();
}

bool ct_pages_drop_spares(void) {
    enter();
    bool any = count > 0;
    while (count) drop_oldest();
    while (being_unmapped) {
        release();
        ct_sleep(1);
        acquire();
    }
    release();
    return any;
}
