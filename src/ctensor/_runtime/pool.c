#define _GNU_SOURCE
#include "pool.h"

#include <stdatomic.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "system.h"

enum {
    MOST_THREADS_BY_DEFAULT = 8, /* copies saturate memory with few threads; more would only take the host's cores */
    SPIN = 100000,               /* nanoseconds; waking a thread costs about this long, so it first waits awake */
    LONGEST_MOVE = 2000000,      /* nanoseconds of a job for which a worker waits to get another core */
    MOST_CREDIT = 5000000,       /* nanoseconds of earlier gains that may excuse a stall */
    REST_PER_LOSS = 20,          /* so that a busy machine costs about a twentieth more than one thread */
    LONGEST_REST = 500000000,    /* nanoseconds */
};

typedef struct {
    ct_task task;
    void *context;
    int64_t count, grain;
    int seats; /* workers that may still join; under the lock */
    atomic_int joined;
    _Atomic int64_t next;
    int callers_core; /* -1 where a worker has no reason to leave it */
    int64_t called;
} job_t;

static ct_lock lock = CT_NEW_LOCK;
static ct_condition posted = CT_NEW_CONDITION, worker_left = CT_NEW_CONDITION;
static ct_once fork_hook = CT_NEW_ONCE;
static job_t *current;
static int workers;
static atomic_uint generation;
static atomic_int threads, known_cores, sleeping_callers;
static _Atomic int64_t credit;     /* the time that workers have lately saved their callers */
static _Atomic int64_t rest_until; /* callers work alone till then */

/* Counts the items that this thread did. */
static int64_t work_on(job_t *job) {
    int64_t begin, end, done = 0;
    for (; (begin = atomic_fetch_add(&job->next, job->grain)) < job->count; done += end - begin) {
        end = job->count - begin < job->grain ? job->count : begin + job->grain;
        job->task(begin, end, job->context);
    }
    return done;
}

/* Linux may wake a worker on its caller's core while another is idle, and then does so every time, since it moves
 * only threads that are waiting to run. To work there would just hold up the caller. */
static bool is_in_the_way(const job_t *job) {
    return job->callers_core >= 0 && job->callers_core == ct_current_core() &&
           ct_nanoseconds() < job->called + LONGEST_MOVE;
}

static void serve(void) {
    for (unsigned seen = 0;;) {
        for (int64_t until = ct_nanoseconds() + SPIN; generation == seen && ct_nanoseconds() < until;) ct_pause();
        ct_acquire(&lock);
        while (generation == seen) ct_wait(&posted, &lock);
        if (current && is_in_the_way(current)) {
            ct_release(&lock);
            ct_yield();
            continue;
        }
        seen = generation;
        job_t *job = current && current->seats > 0 && current->next < current->count ? current : NULL;
        if (job) job->seats--, job->joined++;
        ct_release(&lock);
        if (!job) continue;
        work_on(job);
        if (--job->joined == 0 && sleeping_callers) {
            ct_acquire(&lock);
            ct_wake_all(&worker_left);
            ct_release(&lock);
        }
    }
}

static void forget_workers(void) {
    lock = (ct_lock)CT_NEW_LOCK;
    posted = worker_left = (ct_condition)CT_NEW_CONDITION;
    current = NULL;
    known_cores = sleeping_callers = workers = 0;
    credit = 0; /* this and the rest were the parent's workers' account */
    rest_until = 0;
}

static void hook_fork(void) { ct_at_fork(NULL, NULL, forget_workers); }

static int usable_cores(void) {
    if (known_cores == 0) known_cores = ct_usable_cores(); /* which reads files */
    return known_cores;
}

/* Fails if the pool is in use. A worker that cannot start is no failure: the caller does its share. */
static bool post(job_t *job) {
    ct_run_once(&fork_hook, hook_fork);
    ct_acquire(&lock);
    bool idle = current == NULL;
    if (idle) {
        while (workers < job->seats && ct_start_thread(serve)) workers++;
        job->callers_core = job->seats < usable_cores() ? ct_current_core() : -1;
        current = job;
        generation++;
    }
    ct_release(&lock);
    if (idle) ct_wake_all(&posted);
    return idle;
}

/* Only a piece that has begun is waited for. If that takes long, its worker has lost its core, and may have ours. */
static void close_job(job_t *job, int64_t now) {
    ct_acquire(&lock);
    current = NULL;
    ct_release(&lock);
    while (job->joined && ct_nanoseconds() < now + SPIN) ct_pause();
    if (!job->joined) return;
    ct_acquire(&lock);
    sleeping_callers++;
    while (job->joined) ct_wait(&worker_left, &lock);
    sleeping_callers--;
    ct_release(&lock);
}

/* When sharing has cost more than it saved, the cores are taken, and the pool rests. */
static void keep_account(int64_t saved, int64_t now) {
    int64_t balance = credit + saved;
    credit = balance < 0 ? 0 : balance < MOST_CREDIT ? balance : MOST_CREDIT;
    int64_t rest = -balance * REST_PER_LOSS;
    if (rest > 0) rest_until = now + (rest < LONGEST_REST ? rest : LONGEST_REST);
}

void ct_pool_run(ct_task task, void *context, int64_t count, int64_t grain) {
    int64_t other_pieces = (count - 1) / grain, other_threads = ct_pool_threads() - 1;
    int seats = other_pieces < other_threads ? other_pieces : other_threads;
    int64_t called = seats > 0 ? ct_nanoseconds() : 0;
    job_t job = {.task = task, .context = context, .count = count, .grain = grain, .seats = seats, .called = called};
    if (seats <= 0 || called < rest_until || !post(&job)) {
        work_on(&job);
        return;
    }
    int64_t started = ct_nanoseconds(), done = work_on(&job), finished = ct_nanoseconds();
    close_job(&job, finished);
    int64_t now = ct_nanoseconds();
    double alone = done ? (double)(finished - started) * count / done : 0; /* at this thread's own pace */
    keep_account((int64_t)alone - (now - called), now);
}

static int default_threads(void) {
    const char *setting = getenv("OMP_NUM_THREADS"); /* a list, whose first number is for the outermost level */
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    if (asked > 0) return asked < CT_MAX_THREADS ? asked : CT_MAX_THREADS;
    int cores = usable_cores();
    return cores < MOST_THREADS_BY_DEFAULT ? cores : MOST_THREADS_BY_DEFAULT;
}

int ct_pool_threads(void) {
    if (threads == 0) atomic_compare_exchange_strong(&threads, &(int){0}, default_threads());
    return threads;
}

void ct_pool_set_threads(int count) {
    threads = count;
    rest_until = 0;
}

/* Not `__builtin_cpu_supports`, whose table some cross-compilers lack. */
int ct_vector_level(void) {
#ifdef __x86_64__
    const unsigned basic = bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_POPCNT;
    const unsigned avx2 = bit_AVX2 | bit_BMI2, avx512 = bit_AVX512F | bit_AVX512VL;
    const unsigned ymm_state = 0x06, zmm_state = 0xe0;
    unsigned a, b, c, d, saved; /* the registers that the system saves */
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basic) != basic) return 0;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & avx2) != avx2 || (saved & ymm_state) != ymm_state) return 0;
    return (b & avx512) == avx512 && (saved & zmm_state) == zmm_state ? 2 : 1;
#else
    return 0;
#endif
}
