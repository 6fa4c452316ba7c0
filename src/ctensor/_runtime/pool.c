#define _GNU_SOURCE
#include "pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* Copies saturate memory with few threads; more would only take cores from the host. */
#define MOST_THREADS_BY_DEFAULT 8
/* Waking a sleeping worker costs about this long, so it first waits awake for the next job. */
#define SPIN_NANOSECONDS 100000

typedef struct {
    ct_task task;
    void *context;
    int64_t count, grain;
    int seats; /* workers that may still join; under the lock */
    atomic_int joined;
    _Atomic int64_t next;
} job_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;
static pthread_once_t fork_hook = PTHREAD_ONCE_INIT;
static job_t *current;
static int workers;
static atomic_uint generation;
static atomic_int threads;

static void work_on(job_t *job) {
    int64_t begin;
    while ((begin = atomic_fetch_add(&job->next, job->grain)) < job->count)
        job->task(begin, job->count - begin < job->grain ? job->count : begin + job->grain, job->context);
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void *serve(void *unused) {
    for (unsigned seen = 0;;) {
        for (int64_t until = nanoseconds() + SPIN_NANOSECONDS; generation == seen && nanoseconds() < until;)
            sched_yield();
        pthread_mutex_lock(&lock);
        while (generation == seen) pthread_cond_wait(&posted, &lock);
        seen = generation;
        job_t *job = current && current->seats > 0 ? current : NULL;
        if (job) job->seats--, job->joined++;
        pthread_mutex_unlock(&lock);
        if (job) {
            work_on(job);
            job->joined--;
        }
    }
    return unused;
}

static void forget_workers(void) {
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&posted, NULL);
    current = NULL;
    workers = 0;
}

static void hook_fork(void) { pthread_atfork(NULL, NULL, forget_workers); }

/* A worker that cannot start is no failure: the caller does its share. */
static void start_workers(int wanted) {
    sigset_t asynchronous, before;
    sigfillset(&asynchronous);
    sigdelset(&asynchronous, SIGSEGV);
    sigdelset(&asynchronous, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &asynchronous, &before);
    for (pthread_t worker; workers < wanted && pthread_create(&worker, NULL, serve, NULL) == 0; workers++)
        pthread_detach(worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static int post(job_t *job) {
    pthread_once(&fork_hook, hook_fork);
    pthread_mutex_lock(&lock);
    int idle = current == NULL;
    if (idle) {
        if (workers < job->seats) start_workers(job->seats);
        current = job;
        generation++;
    }
    pthread_mutex_unlock(&lock);
    if (idle) pthread_cond_broadcast(&posted);
    return idle;
}

void ct_pool_run(ct_task task, void *context, int64_t count, int64_t grain) {
    int64_t other_pieces = (count - 1) / grain, other_threads = ct_pool_threads() - 1;
    job_t job = {task, context, count, grain, other_pieces < other_threads ? other_pieces : other_threads, 0, 0};
    int shared = job.seats > 0 && post(&job);
    work_on(&job);
    if (!shared) return;
    pthread_mutex_lock(&lock);
    current = NULL;
    pthread_mutex_unlock(&lock);
    while (job.joined) sched_yield();
}

static int usable_cores(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? online : 1;
}

int ct_pool_threads(void) {
    if (threads == 0) {
        int cores = usable_cores();
        threads = cores < MOST_THREADS_BY_DEFAULT ? cores : MOST_THREADS_BY_DEFAULT;
    }
    return threads;
}

void ct_pool_set_threads(int count) { threads = count; }

int ct_has_avx2(void) {
#ifdef __x86_64__
    /* Every CPU with these three has F16C and POPCNT too. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
    return 0;
#endif
}
