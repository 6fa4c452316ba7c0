/* All that the allocator, the pool, the C table and files ask of the operating system. */
#ifndef CT_SYSTEM_H
#define CT_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void (*ct_action)(void);

enum { CT_THREAD_STACK = 4 << 20 }; /* musl's default is too small for the kernels' tiles */

static inline int64_t ct_nanoseconds(void); /* never runs backwards */
static inline void ct_sleep(int milliseconds);

/* Fresh pages that read as zero, or NULL. Rounds `size` up to what `ct_unmap` must be given. */
static inline void *ct_map(size_t *size);
static inline void ct_unmap(void *start, size_t size);

/* Whether the process can use that many more bytes. It takes many microseconds to tell. */
static inline bool ct_can_spare(int64_t size);

/* The cores that the process may run on, or fewer if it may use only part of their time. */
static inline int64_t ct_usable_cores(void);

/* The core that this thread is on, or -1 if the system does not tell. */
static inline int ct_current_core(void);

/* Lets others have this core, but stays ready to run. */
static inline void ct_yield(void);

/* A detached thread that takes none of the host's signals. */
static inline bool ct_start_thread(ct_action work);

/* Has this thread run `action` when it ends, with its thread-local variables still in place. All calls
 * in one source file name the same action. */
static inline bool ct_at_thread_exit(ct_action action);

/* Where that comes after other libraries have forgotten the thread, this comes before, if anything can. */
static inline void ct_ahead_of_thread_exit(ct_action action);

/* Runs `action` before libraries are torn down, if other threads still run then. */
static inline bool ct_at_process_exit(ct_action action);

static inline bool ct_at_fork(ct_action before, ct_action in_parent, ct_action in_child);

/* Lets the same users read and write one open file as may another. On failure it sets errno. */
static inline bool ct_copy_access(int from_descriptor, int to_descriptor);

/* Each of these two also has the types `ct_lock`, `ct_condition` and `ct_once`, with their initial values
 * and `ct_acquire`, `ct_release`, `ct_wait`, `ct_wake_all` and `ct_run_once`; and CT_OPEN_FILES_ARE_HELD,
 * which tells whether a program that has a file open can keep others from opening or replacing it. */
#ifdef _WIN32
#include "system_windows.h"
#else
#include "system_posix.h"
#endif

/* One turn of a busy wait. It keeps the core: a yield would hand it to a rival for a whole time slice. */
static inline void ct_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
