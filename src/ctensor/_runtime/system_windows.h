/* system.h for Windows 10 and later. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <aclapi.h>
#include <io.h>

typedef SRWLOCK ct_lock;
typedef CONDITION_VARIABLE ct_condition;
typedef INIT_ONCE ct_once;
#define CT_NEW_LOCK SRWLOCK_INIT
#define CT_NEW_CONDITION CONDITION_VARIABLE_INIT
#define CT_NEW_ONCE INIT_ONCE_STATIC_INIT

static inline void ct_acquire(ct_lock *lock) { AcquireSRWLockExclusive(lock); }
static inline void ct_release(ct_lock *lock) { ReleaseSRWLockExclusive(lock); }
static inline void ct_wake_all(ct_condition *condition) { WakeAllConditionVariable(condition); }

static inline void ct_wait(ct_condition *condition, ct_lock *lock) {
    SleepConditionVariableSRW(condition, lock, INFINITE, 0);
}

static inline void ct_run_once(ct_once *once, ct_action action) {
    BOOL is_first;
    if (!InitOnceBeginInitialize(once, 0, &is_first, NULL) || !is_first) return;
    action();
    InitOnceComplete(once, 0, NULL);
}

static inline int64_t ct_nanoseconds(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    const int64_t billion = 1000000000;
    return ticks.QuadPart / rate.QuadPart * billion + ticks.QuadPart % rate.QuadPart * billion / rate.QuadPart;
}

static inline void ct_sleep(int milliseconds) { Sleep(milliseconds); }
static inline int ct_current_core(void) { return -1; }
static inline void ct_yield(void) { SwitchToThread(); }

static inline void *ct_map(size_t *size) {
    const size_t page = 4096;
    *size = (*size + page - 1) / page * page;
    return VirtualAlloc(NULL, *size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

static inline void ct_unmap(void *start, size_t size) {
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

/* Windows grants only what it can back. No figure tells how much that is, since the page file may grow. */
static inline bool ct_can_spare(int64_t size) {
    size_t length = size;
    void *trial = ct_map(&length);
    if (trial) ct_unmap(trial, length);
    return trial != NULL;
}

static inline int64_t ct_usable_cores(void) {
    int64_t all = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), cores = all;
    DWORD_PTR allowed, present;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed)
        cores = __builtin_popcountll(allowed);
    /* A container's share is a cap on its job, in ten-thousandths of the machine. */
    JOBOBJECT_CPU_RATE_CONTROL_INFORMATION job;
    if (QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &job, sizeof job, NULL) &&
        job.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP) {
        int64_t paid_for = (all * job.CpuRate + 9999) / 10000;
        if (paid_for < cores) cores = paid_for;
    }
    return cores < 1 ? 1 : cores;
}

static inline DWORD WINAPI ct_run_thread(void *work) {
    ((ct_action)work)();
    return 0;
}

static inline bool ct_start_thread(ct_action work) {
    HANDLE thread =
        CreateThread(NULL, CT_THREAD_STACK, ct_run_thread, (void *)work, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread) CloseHandle(thread);
    return thread != NULL;
}

static DWORD ct_exit_slot;
static BOOLEAN(WINAPI *ct_process_is_ending)(void);

/* The thread that ends the process comes here too, when the others were killed with their locks held. */
static inline void WINAPI ct_run_exit_action(void *action) {
    if (!ct_process_is_ending()) ((ct_action)action)();
}

static inline void ct_make_exit_slot(void) {
    ct_process_is_ending = (void *)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress");
    ct_exit_slot = ct_process_is_ending ? FlsAlloc(ct_run_exit_action) : FLS_OUT_OF_INDEXES;
}

/* Unlike a DLL's own notice of a thread's end, this one comes without the loader's lock, so it may wait. */
static inline bool ct_at_thread_exit(ct_action action) {
    static ct_once made = CT_NEW_ONCE;
    ct_run_once(&made, ct_make_exit_slot);
    return FlsSetValue(ct_exit_slot, (void *)action);
}

static inline void ct_ahead_of_thread_exit(ct_action action) { (void)action; }

/* Windows kills the other threads first. */
static inline bool ct_at_process_exit(ct_action action) {
    (void)action;
    return true;
}

static inline bool ct_at_fork(ct_action before, ct_action in_parent, ct_action in_child) {
    (void)before, (void)in_parent, (void)in_child;
    return true;
}

enum { CT_OPEN_FILES_ARE_HELD = 1 };

/* Some disks have no access lists, and a shared folder may not let its users set them. Neither is a failure. */
static inline bool ct_copy_access(int from_descriptor, int to_descriptor) {
    HANDLE from = (HANDLE)_get_osfhandle(from_descriptor), to = (HANDLE)_get_osfhandle(to_descriptor);
    SECURITY_INFORMATION parts = DACL_SECURITY_INFORMATION;
    PSECURITY_DESCRIPTOR model;
    PACL list;
    if (GetSecurityInfo(from, SE_FILE_OBJECT, parts, NULL, NULL, &list, NULL, &model)) return true;
    SECURITY_DESCRIPTOR_CONTROL flags;
    DWORD revision;
    if (GetSecurityDescriptorControl(model, &flags, &revision) && flags & SE_DACL_PROTECTED)
        parts |= PROTECTED_DACL_SECURITY_INFORMATION;
    to = ReOpenFile(to, READ_CONTROL | WRITE_DAC, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
    if (to != INVALID_HANDLE_VALUE) {
        SetSecurityInfo(to, SE_FILE_OBJECT, parts, NULL, NULL, list, NULL);
        CloseHandle(to);
    }
    LocalFree(model);
    return true;
}
