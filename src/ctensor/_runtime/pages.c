#define _GNU_SOURCE
#include "pages.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "system.h"

#define HUGE_PAGE ((size_t)2 << 20)
#define MOST_BYTES ((size_t)256 << 20)
enum { MOST_BLOCKS = 16, MILLISECONDS_BETWEEN_ROUNDS = 1000 };

typedef struct {
    ct_block block;
    bool idle; /* since the last round of `drop_idle` */
} spare;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_hook = PTHREAD_ONCE_INIT;
static spare spares[MOST_BLOCKS]; /* oldest first */
static int count;
static size_t bytes;
static bool is_watched;

static void acquire(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }

static void release_in_child(void) {
    is_watched = false;
    release();
}

static void hook_fork(void) { pthread_atfork(acquire, release, release_in_child); }

static void enter(void) {
    pthread_once(&fork_hook, hook_fork);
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
    release();
    munmap(block.start, block.mapped);
    acquire();
}

/* A thread of its own, which ends with the last spare. */
static void *drop_idle(void *unused) {
    for (acquire(); count; acquire()) {
        while (count && spares[0].idle) drop_oldest();
        for (int position = 0; position < count; position++) spares[position].idle = true;
        release();
        ct_sleep(MILLISECONDS_BETWEEN_ROUNDS);
    }
    is_watched = false;
    release();
    return unused;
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
    size_t page = sysconf(_SC_PAGESIZE), length = (size + page - 1) / page * page;
    size_t slack = length >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *area = mmap(NULL, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED) return false;
    size_t head = slack ? -(uintptr_t)area % HUGE_PAGE : 0;
    if (head) munmap(area, head);
    if (slack) munmap(area + head + length, slack - head);
#ifdef MADV_HUGEPAGE
    if (slack) madvise(area + head, length, MADV_HUGEPAGE);
#endif
    *block = (ct_block){area + head, length};
    return true;
}

void ct_pages_keep(ct_block block) {
    if (block.mapped > MOST_BYTES) {
        munmap(block.start, block.mapped);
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
    release();
    return any;
}
