#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common.h"

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

enum { MODE = 0755, OLDEST_GLIBC_MINOR = 28, STACK_SIZE = 8 << 20 };

const system_rules SYSTEM = {'/', PATH_SIZE, "python3", "bin/python"};

ct_message system_error(void) {
    ct_message error;
    fail(&error, "%s", strerror(errno));
    return error;
}

bool system_found_nothing(void) { return errno == ENOENT; }

char *system_setting(const char *name) { return getenv(name); }

/* Folders and files */

/* In a user namespace, root shows as whoever owns the root folder. */
static bool is_trusted(uid_t owner) {
    struct stat root;
    return owner == geteuid() || owner == 0 || (stat("/", &root) == 0 && owner == root.st_uid);
}

bool system_inspect(const char *path, system_facts *facts) {
    struct stat found;
    if (lstat(path, &found)) return false;
    bool shared = found.st_mode & (S_IWGRP | S_IWOTH);
    *facts = (system_facts){
        .is_file = S_ISREG(found.st_mode),
        .is_folder = S_ISDIR(found.st_mode),
        .belongs_to_others = !is_trusted(found.st_uid),
        .others_can_write = shared,
        .others_can_replace = shared && !(found.st_mode & S_ISVTX),
        .size = (uint64_t)found.st_size,
    };
    return true;
}

bool system_resolve(const char *path, char real[PATH_SIZE]) { return realpath(path, real); }

bool system_go_up(char path[PATH_SIZE]) {
    if (strcmp(path, "/") == 0 || strcmp(path, ".") == 0) return false;
    const char *parent = dirname(path);
    memmove(path, parent, strlen(parent) + 1);
    return true;
}

bool system_may_write_to(const char *folder) { return access(folder, W_OK) == 0; }

bool system_may_execute_in(const char *folder) {
#ifdef ST_NOEXEC
    struct statvfs mount;
    return statvfs(folder, &mount) || !(mount.f_flag & ST_NOEXEC);
#else
    return folder;
#endif
}

bool system_cache_folder(const ct_host *host, char path[PATH_SIZE], ct_message *problem) {
    const char *cache = setting(host, "XDG_CACHE_HOME"), *home = setting(host, "HOME");
    if (!cache && !home) return fail(problem, "HOME is not set");
    snprintf(path, PATH_SIZE, cache ? "%s" : "%s/.cache", cache ? cache : home);
    return true;
}

void system_temporary_folder(const ct_host *host, char path[PATH_SIZE]) {
    const char *shared = setting(host, "TMPDIR");
    snprintf(path, PATH_SIZE, "%s/ctensor-%lu", shared ? shared : "/tmp", (unsigned long)geteuid());
}

bool system_make_folder(const char *path) { return mkdir(path, MODE) == 0 || errno == EEXIST; }

bool system_make_file(const char *path, const void *bytes, size_t size) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, MODE);
    if (file < 0) return false;
    for (const char *rest = bytes; size;) {
        ssize_t count = write(file, rest, size);
        if (count < 0 && errno != EINTR) break;
        if (count > 0) rest += count, size -= (size_t)count;
    }
    return close(file) == 0 && !size;
}

bool system_replace(const char *draft, const char *path) { return rename(draft, path) == 0; }

void system_remove(const char *path) { unlink(path); }

intptr_t system_lock(const char *path) {
    int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    while (file >= 0 && flock(file, LOCK_EX)) {
        if (errno == EINTR) continue;
        close(file);
        return -1;
    }
    return file;
}

void system_unlock(intptr_t lock) { close((int)lock); }

const char *system_map(const char *path, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return NULL;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void system_unmap(const char *bytes, size_t size) { munmap((void *)bytes, size); }

/* Libraries */

bool system_suits_runtime(ct_message *reason) {
    const char *(*glibc_version)(void);
    *(void **)&glibc_version = dlsym(RTLD_DEFAULT, "gnu_get_libc_version");
    int major, minor;
    if (glibc_version && sscanf(glibc_version(), "%d.%d", &major, &minor) == 2 &&
        (major > 2 || minor >= OLDEST_GLIBC_MINOR)) {
        return true;
    }
    return fail(reason, "the bundled runtime for %s needs glibc 2.%d", CTENSOR_PLATFORM, OLDEST_GLIBC_MINOR);
}

static void *load(const char *path, int scope, ct_message *problem) {
    void *library = dlopen(path, RTLD_NOW | scope);
    if (!library) fail(problem, "%s", dlerror());
    return library;
}

void *system_load(const char *path, ct_message *problem) { return load(path, RTLD_LOCAL, problem); }

void *system_symbol(void *library, const char *name) { return dlsym(library, name); }

void system_unload(void *library) { dlclose(library); }

/* Extension modules look for Python's symbols in the whole process, and so does start-up. */
bool system_load_python(const char *path, void **library, ct_message *problem) {
    *library = RTLD_DEFAULT;
    return load(path, RTLD_GLOBAL, problem);
}

bool system_find_python(bool bundled, bool accept(void *library, void *context), void *context) {
    (void)bundled; /* the names of its symbols tell it apart */
    return accept(RTLD_DEFAULT, context);
}

/* Processes and threads */

/* Gives 0, or the number of the error. */
static int spawn(char *const arguments[], int output, pid_t *child) {
    posix_spawn_file_actions_t streams;
    int error = posix_spawn_file_actions_init(&streams);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&streams, output, STDERR_FILENO);
    if (!error) error = posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error) error = posix_spawnp(child, arguments[0], &streams, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&streams);
    return error;
}

static char *read_all(int input, size_t *length) {
    char *all = NULL, piece[4096];
    FILE *memory = open_memstream(&all, length);
    if (!memory) return NULL;
    for (ssize_t count; (count = read(input, piece, sizeof piece)) > 0 || (count < 0 && errno == EINTR);) {
        if (count > 0) fwrite(piece, 1, (size_t)count, memory);
    }
    fclose(memory);
    return all;
}

char *system_output_of(char *const arguments[], size_t *length) {
    int ends[2];
    pid_t child;
    if (pipe(ends)) return NULL;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    int error = spawn(arguments, ends[1], &child);
    close(ends[1]);
    char *output = error ? NULL : read_all(ends[0], length);
    close(ends[0]);
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR) {}
    errno = error ? error : ENOMEM;
    return output;
}

/* No one can use such a stream, so the host misses nothing. */
static void hide_folder_streams(void work(void)) {
    int folders[3];
    for (int stream = 0; stream < 3; stream++) {
        struct stat found;
        int ends[2];
        bool is_folder = fstat(stream, &found) == 0 && S_ISDIR(found.st_mode);
        folders[stream] = is_folder ? fcntl(stream, F_DUPFD_CLOEXEC, 3) : -1;
        if (folders[stream] < 0 || pipe(ends)) continue;
        dup2(ends[0], stream);
        close(ends[0]);
        close(ends[1]);
    }
    work();
    for (int stream = 0; stream < 3; stream++) {
        if (folders[stream] < 0) continue;
        dup2(folders[stream], stream);
        close(folders[stream]);
    }
}

/* The default stack of musl and of macOS is too small for Python. */
static bool start_thread(void *run(void *)) {
    pthread_t thread;
    pthread_attr_t attributes;
    if ((errno = pthread_attr_init(&attributes))) return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = pthread_create(&thread, &attributes, run, NULL);
    pthread_attr_destroy(&attributes);
    return !(errno = error);
}

static void (*lasting_work)(void); /* NULL once it is done */
static pthread_mutex_t lasting_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t lasting_done = PTHREAD_COND_INITIALIZER;

static void *work_and_stay(void *unused) {
    pthread_mutex_lock(&lasting_lock);
    hide_folder_streams(lasting_work);
    lasting_work = NULL;
    pthread_cond_signal(&lasting_done);
    pthread_mutex_unlock(&lasting_lock);
    while (true) pause();
    return unused;
}

bool system_run_on_lasting_thread(void work(void)) {
    pthread_mutex_lock(&lasting_lock);
    lasting_work = work;
    bool started = start_thread(work_and_stay);
    while (started && lasting_work) pthread_cond_wait(&lasting_done, &lasting_lock);
    pthread_mutex_unlock(&lasting_lock);
    return started;
}

static struct {
    void (*work)(void);
    int milliseconds;
    pid_t owner;
    atomic_bool done;
} last;

static void *work_last(void *unused) {
    last.work();
    last.done = true;
    return unused;
}

static void wait_for_last_work(void) {
    if (getpid() != last.owner || !start_thread(work_last)) return;
    for (int waited = 0; !last.done && waited < last.milliseconds; waited++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

void system_run_at_exit(void work(void), int milliseconds) {
    last.work = work, last.milliseconds = milliseconds, last.owner = getpid();
    atexit(wait_for_last_work);
}
