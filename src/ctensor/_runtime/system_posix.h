/* system.h for Linux, with glibc or musl, and for macOS. Its users define _GNU_SOURCE, as Python.h does. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "quota.h"

typedef pthread_mutex_t ct_lock;
typedef pthread_cond_t ct_condition;
typedef pthread_once_t ct_once;
#define CT_NEW_LOCK PTHREAD_MUTEX_INITIALIZER
#define CT_NEW_CONDITION PTHREAD_COND_INITIALIZER
#define CT_NEW_ONCE PTHREAD_ONCE_INIT

static inline void ct_acquire(ct_lock *lock) { pthread_mutex_lock(lock); }
static inline void ct_release(ct_lock *lock) { pthread_mutex_unlock(lock); }
static inline void ct_wait(ct_condition *condition, ct_lock *lock) { pthread_cond_wait(condition, lock); }
static inline void ct_wake_all(ct_condition *condition) { pthread_cond_broadcast(condition); }
static inline void ct_run_once(ct_once *once, ct_action action) { pthread_once(once, action); }

static inline int64_t ct_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline void ct_sleep(int milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static inline void *ct_map(size_t *size) {
    const size_t huge_page = (size_t)2 << 20, page = sysconf(_SC_PAGESIZE);
    size_t length = *size = (*size + page - 1) / page * page, slack = length >= huge_page ? huge_page : 0;
    char *area = mmap(NULL, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (area == MAP_FAILED) return NULL;
    size_t head = slack ? -(uintptr_t)area % huge_page : 0;
    if (head) munmap(area, head);
    if (slack) munmap(area + head + length, slack - head);
#ifdef MADV_HUGEPAGE
    if (slack) madvise(area + head, length, MADV_HUGEPAGE);
#endif
    return area + head;
}

static inline void ct_unmap(void *start, size_t size) { munmap(start, size); }

/* Linux grants more than it has, and kills the process that then uses it. */
static inline bool ct_can_spare(int64_t size) { return size <= ct_quota_free_bytes(""); }

static inline int64_t ct_usable_cores(void) {
    int64_t cores = sysconf(_SC_NPROCESSORS_ONLN), paid_for = ct_quota_cores("");
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
    return cores < 1 ? 1 : cores < paid_for ? cores : paid_for;
}

static inline int ct_current_core(void) {
#ifdef __linux__
    return sched_getcpu();
#else
    return -1;
#endif
}

static inline void ct_yield(void) { sched_yield(); }

static inline void ct_run_action(void *action) { ((ct_action)action)(); }

static inline void *ct_run_thread(void *work) {
    ct_run_action(work);
    return NULL;
}

static inline bool ct_start_thread(ct_action work) {
    sigset_t asynchronous, before;
    pthread_attr_t attributes;
    pthread_t thread;
    sigfillset(&asynchronous);
    sigdelset(&asynchronous, SIGSEGV);
    sigdelset(&asynchronous, SIGBUS);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, CT_THREAD_STACK);
    pthread_sigmask(SIG_SETMASK, &asynchronous, &before);
    bool started = pthread_create(&thread, &attributes, ct_run_thread, (void *)work) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

#ifdef __APPLE__
extern void _tlv_atexit(void (*function)(void *), void *argument);

/* The destructor of a key would find the thread-local variables freed. */
static inline bool ct_at_thread_exit(ct_action action) {
    _tlv_atexit(ct_run_action, (void *)action);
    return true;
}
#else
static pthread_key_t ct_exit_key;
static bool ct_has_exit_key;

static inline void ct_make_exit_key(void) { ct_has_exit_key = !pthread_key_create(&ct_exit_key, ct_run_action); }

static inline bool ct_at_thread_exit(ct_action action) {
    static ct_once made = CT_NEW_ONCE;
    ct_run_once(&made, ct_make_exit_key);
    return ct_has_exit_key && pthread_setspecific(ct_exit_key, (void *)action) == 0;
}
#endif

#ifdef __GLIBC__
extern int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *in_library);

/* This runs before any key is cleared. */
static inline void ct_ahead_of_thread_exit(ct_action action) {
    __cxa_thread_atexit_impl(ct_run_action, (void *)action, &ct_exit_key);
}
#else
static inline void ct_ahead_of_thread_exit(ct_action action) { (void)action; }
#endif

static inline bool ct_at_process_exit(ct_action action) { return atexit(action) == 0; }

static inline bool ct_at_fork(ct_action before, ct_action in_parent, ct_action in_child) {
    return pthread_atfork(before, in_parent, in_child) == 0;
}

enum { CT_OPEN_FILES_ARE_HELD = 0 };

static inline bool ct_copy_access(int from_descriptor, int to_descriptor) {
    struct stat model;
    if (fstat(from_descriptor, &model)) return false;
    (void)!fchown(to_descriptor, model.st_uid, model.st_gid); /* not everyone may give a file away */
    return fchmod(to_descriptor, model.st_mode & 0777) == 0;
}
