#define _GNU_SOURCE
#include "memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ALIGNMENT 64
#define HUGE_PAGE ((size_t)2 << 20)
#define SMALLEST_CHECKED ((int64_t)256 << 20)

#ifdef __SANITIZE_ADDRESS__
#define SMALLEST_MAPPED INT64_MAX /* the sanitizer watches malloc only */
#define SLACK 0
#else
#define SMALLEST_MAPPED (128 << 10)
#define SLACK (ALIGNMENT - 1)
#endif

/* Fresh pages cost more than the copy that fills them, so a few freed blocks wait for reuse. */
#define SPARE_BLOCKS 16
#define SPARE_BYTES ((size_t)256 << 20)

/* The last small block freed of each size, in cache lines: malloc is slow above a kilobyte. */
#define RECENT_SIZES 129

static void *recent[RECENT_SIZES];
static ct_block spares[SPARE_BLOCKS]; /* oldest first */
static int spare_count;
static size_t spare_bytes;
static _Atomic int64_t live_bytes;
static int64_t failure_countdown = -1;

static ct_block take_spare(int position) {
    ct_block block = spares[position];
    memmove(spares + position, spares + position + 1, (--spare_count - position) * sizeof block);
    spare_bytes -= block.mapped;
    return block;
}

static void drop_oldest_spare(void) {
    ct_block block = take_spare(0);
    munmap(block.start, block.mapped);
}

/* The number that `format` reads from the first line that it fits, or -1. */
static int64_t read_number(const char *path, const char *format) {
    long long number = -1;
    char line[128];
    FILE *file = fopen(path, "re");
    if (!file) return -1;
    while (fgets(line, sizeof line, file) && sscanf(line, format, &number) != 1) continue;
    fclose(file);
    return number;
}

/* Linux grants more than it has, and kills the process that then uses it. */
int ct_memory_has_room(int64_t size) {
    if (size < SMALLEST_CHECKED) return 1;
    int64_t container_limit = read_number("/sys/fs/cgroup/memory.max", "%lld");
    if (container_limit >= 0 && size > container_limit) return 0;
    int64_t free_kib = read_number("/proc/meminfo", "MemAvailable: %lld");
    return free_kib < 0 || size / 1024 <= free_kib + read_number("/proc/meminfo", "SwapFree: %lld");
}

static void *map_pages(size_t length) {
    size_t slack = length >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *area = mmap(NULL, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED) return NULL;
    if (!slack) return area;
    size_t head = -(uintptr_t)area % HUGE_PAGE;
    if (head) munmap(area, head);
    munmap(area + head + length, slack - head);
#ifdef MADV_HUGEPAGE
    madvise(area + head, length, MADV_HUGEPAGE);
#endif
    return area + head;
}

static char *allocate_large(ct_block *block, size_t size, int zeroed) {
    for (int position = spare_count - 1; position >= 0; position--) {
        if (spares[position].mapped < size || spares[position].mapped > size + size / 4) continue;
        *block = take_spare(position);
        return zeroed ? memset(block->start, 0, size) : block->start;
    }
    size_t page = sysconf(_SC_PAGESIZE);
    block->mapped = (size + page - 1) / page * page;
    while (!(block->start = map_pages(block->mapped)) && spare_count) drop_oldest_spare();
    return block->start;
}

static size_t lines_of(size_t size) { return (size + SLACK) / (SLACK + 1); }

static void free_small(void *start, size_t size) {
    size_t lines = lines_of(size);
    if (SLACK && lines < RECENT_SIZES && !recent[lines]) recent[lines] = start;
    else free(start);
}

static char *allocate_small(ct_block *block, size_t size, int zeroed) {
    size_t lines = lines_of(size), padded = lines * (SLACK + 1) + SLACK;
    block->mapped = 0;
    if (lines < RECENT_SIZES && recent[lines]) {
        block->start = zeroed ? memset(recent[lines], 0, padded) : recent[lines];
        recent[lines] = NULL;
    } else {
        while (!(block->start = zeroed ? calloc(1, padded) : malloc(padded)) && spare_count)
            drop_oldest_spare();
    }
    return (char *)(((uintptr_t)block->start + SLACK) & ~(uintptr_t)SLACK);
}

char *ct_memory_allocate(ct_block *block, int64_t size, int zeroed) {
    if (failure_countdown >= 0 && failure_countdown-- == 0) return NULL;
    if (!ct_memory_has_room(size)) return NULL;
    char *data = (size < SMALLEST_MAPPED ? allocate_small : allocate_large)(block, size, zeroed);
    if (data) atomic_store_explicit(&live_bytes, live_bytes + size, memory_order_relaxed);
    return data;
}

void ct_memory_free(ct_block *block, int64_t size) {
    atomic_store_explicit(&live_bytes, live_bytes - size, memory_order_relaxed);
    if (!block->mapped) {
        free_small(block->start, size);
    } else if (block->mapped > SPARE_BYTES) {
        munmap(block->start, block->mapped);
    } else {
        while (spare_count == SPARE_BLOCKS || spare_bytes + block->mapped > SPARE_BYTES) drop_oldest_spare();
        spares[spare_count++] = *block;
        spare_bytes += block->mapped;
    }
}

int64_t ct_memory_live_bytes(void) { return live_bytes; }

int64_t ct_memory_fail_after(int64_t count) {
    int64_t replaced = failure_countdown;
    failure_countdown = count;
    return replaced;
}
