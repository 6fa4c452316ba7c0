/* The allocator of tensor memory. Where there is a GIL, it guards allocating and freeing. */
#ifndef CT_MEMORY_H
#define CT_MEMORY_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *start;   /* NULL if nothing is held */
    size_t mapped; /* zero if the block came from malloc */
} ct_block;

/* Memory aligned to 64 bytes, or NULL. */
char *ct_memory_allocate(ct_block *block, int64_t size, int zeroed);
void ct_memory_free(ct_block *block, int64_t size);

/* The same for a thread that may not hold the GIL. Either pair frees the other's blocks. */
char *ct_memory_allocate_unguarded(ct_block *block, int64_t size);
void ct_memory_free_unguarded(ct_block *block, int64_t size);

/* False if using that many more bytes would get the process killed. */
int ct_memory_has_room(int64_t size);
int64_t ct_memory_live_bytes(void);

/* Adds to the count of others' memory that tensors keep alive. */
void ct_memory_count_borrowed(int64_t change);
int64_t ct_memory_borrowed_bytes(void);

/* Makes the allocation after the next `count` fail; a negative count, none. Returns the count it replaces. */
int64_t ct_memory_fail_after(int64_t count);

#endif
