/* A small, lazy thread pool that survives fork. */
#ifndef CT_POOL_H
#define CT_POOL_H

#include <stdint.h>

#define CT_MAX_THREADS 256

typedef void (*ct_task)(int64_t begin, int64_t end, void *context);

/* Runs `task` over [0, count) in pieces of `grain`, and returns when all are done. While the pool
 * serves another caller, or the cores are taken, this thread does all the pieces itself. */
void ct_pool_run(ct_task task, void *context, int64_t count, int64_t grain);

int ct_pool_threads(void);
void ct_pool_set_threads(int count);

/* 1 where the CPU has AVX2, and 2 where it has AVX-512 too. */
int ct_vector_level(void);

#endif
