/* What the allocator, the pool and the C table ask of the operating system. */
#ifndef CT_SYSTEM_H
#define CT_SYSTEM_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

static inline int64_t ct_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline void ct_sleep(int milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

/* One turn of a busy wait. It keeps the core: a yield would hand it to a rival for a whole time slice. */
static inline void ct_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* A detached thread that takes none of the host's signals. */
static inline bool ct_start_thread(void *(*work)(void *)) {
    sigset_t asynchronous, before;
    pthread_attr_t attributes;
    pthread_t thread;
    sigfillset(&asynchronous);
    sigdelset(&asynchronous, SIGSEGV);
    sigdelset(&asynchronous, SIGBUS);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, 4 << 20); /* musl's default is too small for the kernels' tiles */
    pthread_sigmask(SIG_SETMASK, &asynchronous, &before);
    bool started = pthread_create(&thread, &attributes, work, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

#endif
