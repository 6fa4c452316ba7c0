#include "slots.h"

#include "core.h"
#include "ctensor/_runtime/counter.h"
#include "ctensor/_runtime/ownership.h"
#include "ctensor/_runtime/system.h"

/* A slot's state is one word, so that closing and pinning exclude each other without a lock:
 * the generation in the upper half, as in a handle, then the OPEN bit, then the count of pins. */
#define GENERATION_STEP (UINT64_C(1) << 32)
#define OPEN (UINT64_C(1) << 31)
#define PINS (OPEN - 1)

typedef struct slot {
    ct_content content;
    _Atomic uint64_t state;
    struct slot *next; /* among the vacant or the dead */
    uint32_t index;
    _Atomic uint32_t visitor; /* `process` during a visit */
} slot;

/* Chunks never move and are never freed, so any thread may look at any slot. */
enum { CHUNK_SLOTS = 1 << 13, MAX_CHUNKS = 1 << 15 };
static slot *_Atomic chunks[MAX_CHUNKS];

/* A thread takes and returns vacant slots this many at a time, and so seldom meets another. */
enum { HANDFUL = 64 };

static _Thread_local struct {
    slot *vacant;
    int vacant_count;
    slot *dead; /* closed and unpinned, but still holding their objects */
    ct_share open_count;
    bool leaves_at_death;
} own;

static ct_lock lock = CT_NEW_LOCK;
static uint32_t slots_made; /* under the lock */
static slot *vacant;        /* under the lock */
static slot *_Atomic orphans; /* the dead that their thread could not sweep */
static ct_counter open_count;
static uint32_t process = 1; /* a forked child counts on, as the visits of its parent's threads never end */

static uint64_t generation_of(uint64_t word) { return word & ~(GENERATION_STEP - 1); }

static bool is_open(uint64_t state, ct_handle handle) {
    return (state & ~PINS) == (generation_of(handle) | OPEN);
}

static slot *slot_of(ct_handle handle) {
    uint32_t index = (uint32_t)handle;
    slot *chunk = index / CHUNK_SLOTS < MAX_CHUNKS ? chunks[index / CHUNK_SLOTS] : NULL;
    return chunk ? &chunk[index % CHUNK_SLOTS] : NULL;
}

static void push(slot **list, slot *item) {
    item->next = *list;
    *list = item;
}

static slot *pop(slot **list) {
    slot *first = *list;
    *list = first->next;
    return first;
}

static slot *new_slot(void) {
    uint32_t chunk = slots_made / CHUNK_SLOTS;
    if (chunk == MAX_CHUNKS) return NULL;
    if (!chunks[chunk]) chunks[chunk] = calloc(CHUNK_SLOTS, sizeof(slot));
    slot *made = slot_of(slots_made);
    if (!made) return NULL;
    made->index = slots_made++;
    return made;
}

void ct_slots_lock(void) { ct_acquire(&lock); }
void ct_slots_unlock(void) { ct_release(&lock); }

void ct_slots_unlock_in_child(void) {
    process++;
    ct_slots_unlock();
}

static void leave_at_death(void) {
    own.leaves_at_death = false;
    ct_let_go(&own.open_count);
    ct_slots_leave_to_others();
}

static void plan_to_leave(void) {
    if (!own.leaves_at_death && (own.leaves_at_death = ct_at_thread_exit(leave_at_death))) {
        ct_try_to_hold(&open_count, &own.open_count);
    }
}

static void take_vacant(void) {
    plan_to_leave();
    ct_slots_lock();
    for (slot *each; own.vacant_count < HANDFUL && (each = vacant ? pop(&vacant) : new_slot()); own.vacant_count++)
        push(&own.vacant, each);
    ct_slots_unlock();
}

static void return_vacant(int kept) {
    ct_slots_lock();
    for (; own.vacant_count > kept; own.vacant_count--) push(&vacant, pop(&own.vacant));
    ct_slots_unlock();
}

static inline void count_open(int change) { ct_count(&open_count, &own.open_count, change); }

static inline bool find_vacant(void) {
    if (!own.vacant) take_vacant();
    return own.vacant;
}

static inline void vacate(slot *emptied) {
    if (emptied->state == generation_of(UINT64_MAX)) return; /* its handles would repeat */
    plan_to_leave();
    push(&own.vacant, emptied);
    if (++own.vacant_count == 2 * HANDFUL) return_vacant(HANDFUL);
}

static inline ct_handle publish(PyObject *object, ct_content *batch) {
    slot *taken = pop(&own.vacant);
    own.vacant_count--;
    uint64_t generation = taken->state + GENERATION_STEP;
    atomic_store_explicit(&taken->content.object, object, memory_order_relaxed);
    taken->content.batch = batch;
    atomic_store_explicit(&taken->state, generation | OPEN, memory_order_release);
    count_open(1);
    return generation | taken->index;
}

ct_handle ct_slots_open(PyObject *object) {
    if (!find_vacant()) {
        PyErr_SetString(PyExc_MemoryError, "there is no memory for another handle");
        return 0;
    }
    ct_disown(Py_NewRef(object));
    return publish(object, NULL);
}

ct_bare *ct_slots_next_bare(void) { return find_vacant() ? &own.vacant->content.bare : NULL; }

ct_handle ct_slots_open_bare(void) { return publish(NULL, NULL); }

ct_handle ct_slots_open_values(ct_content *batch) { return find_vacant() ? publish(NULL, batch) : 0; }

bool ct_slots_clothe(ct_content *content, PyObject *object) {
    ct_disown(Py_NewRef(object));
    if (atomic_compare_exchange_strong(&content->object, &(PyObject *){NULL}, object)) return true;
    Py_DECREF(object);
    return false;
}

PyObject *ct_slots_object_in(ct_content *content) {
    if (!content->batch) return content->object;
    return content->batch->object ? ct_the_core.values_in(content->batch->object) : NULL;
}

static PyObject *find_bare(ct_handle handle) {
    ct_content *content = ct_slots_pin(handle);
    if (!content) return NULL;
    ct_content *whole = content->batch ? content->batch : content;
    bool has_object = whole->object || ct_the_core.clothe(whole) == 0;
    PyObject *object = has_object ? Py_NewRef(ct_slots_object_in(content)) : NULL;
    if (ct_slots_unpin(handle) && object) ct_slots_sweep();
    return object;
}

PyObject *ct_slots_find(ct_handle handle) {
    ct_visit visit = ct_slots_visit(handle);
    if (!visit.content) return NULL;
    PyObject *object = Py_XNewRef(ct_slots_object_in(visit.content));
    if (ct_slots_end_visit(visit)) ct_slots_sweep();
    return object ? object : find_bare(handle);
}

void ct_slots_sweep(void) {
    if (orphans) {
        for (slot *taken = atomic_exchange(&orphans, NULL); taken;) push(&own.dead, pop(&taken));
    }
    while (own.dead) {
        slot *each = pop(&own.dead);
        Py_DECREF(each->content.object); /* which may run any code, and this function again */
        vacate(each);
    }
}

void ct_slots_leave_to_others(void) {
    while (own.dead) {
        slot *each = pop(&own.dead);
        each->next = orphans;
        while (!atomic_compare_exchange_weak(&orphans, &each->next, each)) continue;
    }
    if (own.vacant) return_vacant(0);
}

static inline bool bury(slot *finished) {
    while (finished->visitor == process) ct_yield();
    if (finished->content.object) {
        push(&own.dead, finished);
        return true;
    }
    slot *batch = (slot *)finished->content.batch;
    if (!batch) ct_bare_free(&finished->content.bare);
    vacate(finished);
    return batch && ct_slots_unpin(generation_of(batch->state) | batch->index);
}

bool ct_slots_close(ct_handle handle) {
    slot *found = slot_of(handle);
    if (!found) return false;
    uint64_t state = found->state;
    do {
        if (!is_open(state, handle)) return false;
    } while (!atomic_compare_exchange_weak(&found->state, &state, state - OPEN));
    count_open(-1);
    return !(state & PINS) && bury(found);
}

ct_content *ct_slots_pin(ct_handle handle) {
    slot *found = slot_of(handle);
    if (!found) return NULL;
    uint64_t state = found->state;
    do {
        if (!is_open(state, handle) || (state & PINS) == PINS) return NULL;
    } while (!atomic_compare_exchange_weak(&found->state, &state, state + 1));
    return &found->content;
}

bool ct_slots_unpin(ct_handle handle) {
    slot *found = slot_of(handle);
    if (!found) return false;
    uint64_t state = found->state;
    do {
        if (generation_of(state) != generation_of(handle) || !(state & PINS)) return false;
    } while (!atomic_compare_exchange_weak(&found->state, &state, state - 1));
    return (state & (OPEN | PINS)) == 1 && bury(found);
}

ct_visit ct_slots_visit(ct_handle handle) {
    slot *found = slot_of(handle);
    if (!found) return (ct_visit){0};
    /* Marking comes before looking, and closing does the reverse, so one always sees the other. */
    if (atomic_exchange(&found->visitor, process) == process) return (ct_visit){ct_slots_pin(handle), handle};
    ct_visit visit = {.content = &found->content};
    if (is_open(found->state, handle)) return visit;
    ct_slots_end_visit(visit);
    return (ct_visit){0};
}

bool ct_slots_end_visit(ct_visit visit) {
    if (visit.pinned) return ct_slots_unpin(visit.pinned);
    atomic_store_explicit(&((slot *)visit.content)->visitor, 0, memory_order_release);
    return false;
}

int64_t ct_slots_open_count(void) { return ct_total(&open_count); }
