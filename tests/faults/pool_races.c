/* Drives the thread pool from several callers at once, for ThreadSanitizer. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "pool.h"

enum { CALLERS = 4, JOBS = 3000, MOST_CELLS = 4096 };

static _Thread_local int is_caller;
static _Atomic long pieces_by_workers;

/* Plain memory, so that a piece done twice, or seen too early by its caller, is a reported race. */
static void count_visits(int64_t begin, int64_t end, void *cells) {
    for (int64_t cell = begin; cell < end; cell++) ((int *)cells)[cell]++;
    if (!is_caller) __atomic_fetch_add(&pieces_by_workers, 1, __ATOMIC_RELAXED);
}

static void *call_often(void *seed) {
    is_caller = 1;
    for (int job = 0; job < JOBS; job++) {
        int count = 1 + rand_r(seed) % MOST_CELLS;
        int *cells = calloc(count, sizeof *cells);
        if (job % 100 == 0) ct_pool_set_threads(1 + rand_r(seed) % 8);
        ct_pool_run(count_visits, cells, count, 1 + rand_r(seed) % 256);
        for (int cell = 0; cell < count; cell++) {
            if (cells[cell] == 1) continue;
            fprintf(stderr, "cell %d of %d was visited %d times\n", cell, count, cells[cell]);
            exit(EXIT_FAILURE);
        }
        free(cells);
    }
    return NULL;
}

int main(void) {
    pthread_t callers[CALLERS];
    unsigned seeds[CALLERS];
    for (int caller = 0; caller < CALLERS; caller++) {
        seeds[caller] = caller;
        if (pthread_create(&callers[caller], NULL, call_often, &seeds[caller])) return EXIT_FAILURE;
    }
    for (int caller = 0; caller < CALLERS; caller++) pthread_join(callers[caller], NULL);
    printf("%d jobs, with %ld pieces done by workers\n", CALLERS * JOBS, (long)pieces_by_workers);
    return pieces_by_workers > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
