#define _GNU_SOURCE
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common.h"

/* All may read, so that an image that root has filled serves any user. */
enum { FOLDER_MODE = 0755, FILE_MODE = 0755, SHARED = S_IWGRP | S_IWOTH };

static bool fail_to(const char *action, const char *path, ct_message *problem) {
    return fail(problem, "cannot %s %s: %s", action, path, strerror(errno));
}

/* In a user namespace, root shows as whoever owns the root folder. */
static bool is_trusted(uid_t owner) {
    struct stat root;
    return owner == geteuid() || owner == 0 || (stat("/", &root) == 0 && owner == root.st_uid);
}

/* Others may add to a sticky folder, but cannot replace what is ours. That will do for a parent. */
static bool check(const char *path, bool is_parent, ct_message *problem) {
    struct stat facts;
    if (lstat(path, &facts)) return fail_to("read", path, problem);
    if (!S_ISDIR(facts.st_mode)) return fail(problem, "%s is not a folder", path);
    if (!is_trusted(facts.st_uid)) return fail(problem, "%s belongs to another user", path);
    if ((facts.st_mode & SHARED) && !(is_parent && (facts.st_mode & S_ISVTX))) {
        return fail(problem, "other users can write to %s", path);
    }
    return true;
}

static bool make(const char *path, ct_message *problem) {
    return mkdir(path, FOLDER_MODE) == 0 || errno == EEXIST || fail_to("make", path, problem);
}

static bool provide_parent(const char *path, char real[PATH_MAX], ct_message *problem) {
    char above[PATH_MAX];
    if (!realpath(path, real)) {
        if (errno != ENOENT || strcmp(path, ".") == 0) return fail_to("reach", path, problem);
        snprintf(above, sizeof above, "%s", path);
        if (!provide_parent(dirname(above), real, problem) || !make(path, problem)) return false;
        if (!realpath(path, real)) return fail_to("reach", path, problem);
    }
    for (char *folder = strcpy(above, real); check(folder, true, problem); folder = dirname(folder)) {
        if (strcmp(folder, "/") == 0) return true;
    }
    return false;
}

bool folder_provide(const char *path, char real[PATH_MAX], ct_message *problem) {
    if (!provide_parent(path, real, problem) || !check(real, false, problem)) return false;
#ifdef ST_NOEXEC
    struct statvfs mount;
    if (statvfs(real, &mount) == 0 && (mount.f_flag & ST_NOEXEC)) return fail(problem, "%s is mounted noexec", real);
#endif
    return true;
}

bool folder_provide_child(const char *path, ct_message *problem) {
    return (access(path, F_OK) == 0 || make(path, problem)) && check(path, false, problem);
}

bool folder_has_file(const char *path, size_t size) {
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISREG(facts.st_mode) && (size_t)facts.st_size == size &&
           is_trusted(facts.st_uid) && !(facts.st_mode & SHARED);
}

static bool write_all(int file, const char *bytes, size_t size) {
    while (size) {
        ssize_t count = write(file, bytes, size);
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes += count, size -= (size_t)count;
    }
    return true;
}

bool folder_write_file(const char *path, const void *bytes, size_t size, ct_message *problem) {
    char draft[PATH_MAX + 16];
    snprintf(draft, sizeof draft, "%s.partial", path);
    unlink(draft); /* what a killed process left */
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    if (file < 0) return fail_to("write", path, problem);
    bool written = write_all(file, bytes, size);
    if (close(file) == 0 && written && rename(draft, path) == 0) return true;
    fail_to("write", path, problem);
    unlink(draft);
    return false;
}

int folder_lock(const char *path, ct_message *problem) {
    char name[PATH_MAX + 16];
    snprintf(name, sizeof name, "%s/lock", path);
    int file = open(name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    while (file >= 0 && flock(file, LOCK_EX)) {
        if (errno == EINTR) continue;
        close(file);
        file = -1;
    }
    if (file < 0) fail_to("write to", path, problem);
    return file;
}
