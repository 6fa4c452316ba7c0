/* Drives the pool, the allocator and the handles from several threads at once, for ThreadSanitizer.
 *
 * It is built against the free-threaded Python. Every handle is bare or names None, so the interpreter
 * need not start. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctensor/_capi/core.h"
#include "ctensor/_runtime/memory.h"
#include "ctensor/_runtime/pool.h"

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "not true: %s\n", #condition), exit(1)))

enum { CALLERS = 4, STEPS = 3000, MOST_CELLS = 4096, MAILBOXES = 8 };

ct_core ct_the_core = {.allocate = ct_memory_allocate_unguarded, .free = ct_memory_free_unguarded};

static _Thread_local int is_caller;
static _Atomic long pieces_by_workers;

/* Plain memory, so that a piece done twice, or seen too early by its caller, is a reported race. */
static void count_visits(int64_t begin, int64_t end, void *cells) {
    for (int64_t cell = begin; cell < end; cell++) ((int *)cells)[cell]++;
    if (!is_caller) pieces_by_workers++;
}

static void run_a_job(unsigned *seed) {
    int count = 1 + rand_r(seed) % MOST_CELLS;
    int *cells = calloc(count, sizeof *cells);
    if (rand_r(seed) % 20 == 0) ct_pool_set_threads(1 + rand_r(seed) % 8);
    ct_pool_run(count_visits, cells, count, 1 + rand_r(seed) % 256);
    for (int cell = 0; cell < count; cell++) CHECK(cells[cell] == 1);
    free(cells);
}

typedef struct {
    ct_block block;
    int64_t size;
    char *data;
} parcel;

static parcel *_Atomic parcels[MAILBOXES];

static void free_parcel(parcel *received) {
    if (!received) return;
    CHECK(received->data[0] == 1 && received->data[received->size - 1] == 1);
    ct_memory_free(&received->block, received->size);
    free(received);
}

/* Most blocks are freed by another thread than their maker. */
static void pass_on_memory(unsigned *seed) {
    parcel *made = malloc(sizeof *made);
    made->size = 2 + rand_r(seed) % (rand_r(seed) % 16 ? 2000 : 300000);
    CHECK((made->data = ct_memory_allocate(&made->block, made->size, 1)));
    CHECK(made->data[0]++ == 0 && made->data[made->size - 1]++ == 0);
    free_parcel(__atomic_exchange_n((parcel **)&parcels[rand_r(seed) % MAILBOXES], made, __ATOMIC_ACQ_REL));
}

static _Atomic ct_handle handles[MAILBOXES];

static void race_for_a_handle(unsigned *seed) {
    _Atomic ct_handle *mailbox = &handles[rand_r(seed) % MAILBOXES];
    ct_handle seen = *mailbox;
    ct_content *pinned = ct_slots_pin(seen);
    PyObject *found = ct_slots_find(seen);
    CHECK(!found || found == pinned->object);
    Py_XDECREF(found);
    ct_handle made = ct_slots_open(Py_None);
    CHECK(made);
    ct_slots_close(__atomic_exchange_n((ct_handle *)mailbox, made, __ATOMIC_ACQ_REL));
    if (pinned) ct_slots_unpin(seen);
    if (rand_r(seed) % 8) ct_slots_sweep();
    else ct_slots_leave_to_others();
}

static _Atomic ct_handle batches[MAILBOXES];

/* Whichever thread lets go last, of the batch or of its values, frees the memory. */
static void race_for_a_bare_batch(unsigned *seed) {
    _Atomic ct_handle *mailbox = &batches[rand_r(seed) % MAILBOXES];
    ct_content *pinned = ct_slots_pin(*mailbox);
    ct_handle values = pinned ? ct_slots_open_values(pinned) : 0;
    ct_outline outline = {.ndim = 2, .dtype = CT_UINT8, .extents = {2, 1 + rand_r(seed) % 500}};
    ct_draft draft;
    CHECK(ct_bare_batch(ct_slots_next_bare(), &outline, &(ct_padding){0}, &draft));
    *(char *)draft.data = 1;
    CHECK(!ct_slots_close(__atomic_exchange_n((ct_handle *)mailbox, ct_slots_open_bare(), __ATOMIC_ACQ_REL)));
    CHECK(!pinned || *pinned->bare.values.data == 1);
    CHECK(!ct_slots_close(values));
}

/* Freeing waits for a visit, whichever of two visitors came first. */
static void visit_a_bare_batch(unsigned *seed) {
    ct_visit visit = ct_slots_visit(batches[rand_r(seed) % MAILBOXES]);
    if (!visit.content) return;
    if (rand_r(seed) % 8 == 0) sched_yield();
    CHECK(*visit.content->bare.values.data == 1);
    CHECK(!ct_slots_end_visit(visit));
}

static void *call_often(void *seed) {
    is_caller = 1;
    for (int step = 0; step < STEPS; step++) {
        run_a_job(seed);
        pass_on_memory(seed);
        for (int turn = 0; turn < 10; turn++) {
            race_for_a_handle(seed);
            race_for_a_bare_batch(seed);
            visit_a_bare_batch(seed);
        }
    }
    ct_slots_leave_to_others();
    return NULL;
}

int main(void) {
    pthread_t callers[CALLERS];
    unsigned seeds[CALLERS];
    for (int caller = 0; caller < CALLERS; caller++) {
        seeds[caller] = caller;
        CHECK(pthread_create(&callers[caller], NULL, call_often, &seeds[caller]) == 0);
    }
    for (int caller = 0; caller < CALLERS; caller++) pthread_join(callers[caller], NULL);
    for (int mailbox = 0; mailbox < MAILBOXES; mailbox++) {
        free_parcel(parcels[mailbox]);
        ct_slots_close(handles[mailbox]);
        ct_slots_close(batches[mailbox]);
    }
    CHECK(ct_memory_live_bytes() == 0 && ct_slots_open_count() == 0 && pieces_by_workers > 0);
    printf("%d steps, with %ld pieces done by workers\n", CALLERS * STEPS, (long)pieces_by_workers);
    return EXIT_SUCCESS;
}
