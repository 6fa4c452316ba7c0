#include "quota.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PATH = 4096 };

/* What one cgroup allows. Version 2 has one tree for all controllers, and version 1 a tree for each. */
typedef int64_t (*allowance)(const char *root, const char *folder, bool version_2);

static int64_t least(int64_t first, int64_t second) { return first < second ? first : second; }

static FILE *open_in(const char *folder, const char *name) {
    char path[LONGEST_PATH];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < LONGEST_PATH ? fopen(path, "re") : NULL;
}

/* The number that `format` reads from the first line that it fits. */
static int64_t read_number(const char *folder, const char *name, const char *format, long long otherwise) {
    char line[128];
    FILE *file = open_in(folder, name);
    if (!file) return otherwise;
    while (fgets(line, sizeof line, file) && sscanf(line, format, &otherwise) != 1) continue;
    fclose(file);
    return otherwise;
}

static int64_t free_swap(const char *root) { return 1024 * read_number(root, "proc/meminfo", "SwapFree: %lld", 0); }

static int64_t swap_allowed_in(const char *folder, bool version_2, int64_t memory_limit) {
    int64_t limit = read_number(folder, version_2 ? "memory.swap.max" : "memory.memsw.limit_in_bytes", "%lld", INT64_MAX);
    int64_t used = version_2 ? read_number(folder, "memory.swap.current", "%lld", 0)
                             : memory_limit + read_number(folder, "memory.stat", "total_swap %lld", 0);
    return limit > used ? limit - used : 0;
}

static int64_t free_bytes_in(const char *root, const char *folder, bool version_2) {
    int64_t limit = read_number(folder, version_2 ? "memory.max" : "memory.limit_in_bytes", "%lld", INT64_MAX);
    if (limit > INT64_MAX / 2) return INT64_MAX; /* version 1 writes "no limit" as a huge number */
    int64_t used = read_number(folder, version_2 ? "memory.current" : "memory.usage_in_bytes", "%lld", 0);
    /* Before it kills, the kernel drops cached files and what it knows of their names, and fills the swap. */
    used -= read_number(folder, "memory.stat", version_2 ? "active_file %lld" : "total_active_file %lld", 0);
    used -= read_number(folder, "memory.stat", version_2 ? "inactive_file %lld" : "total_inactive_file %lld", 0);
    if (version_2) used -= read_number(folder, "memory.stat", "slab_reclaimable %lld", 0);
    else used -= read_number(folder, "memory.kmem.usage_in_bytes", "%lld", 0); /* which it does not tell apart */
    return limit - (used > 0 ? used : 0) + least(free_swap(root), swap_allowed_in(folder, version_2, limit));
}

static int64_t cores_in(const char *root, const char *folder, bool version_2) {
    (void)root;
    int64_t time = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", "%lld", -1);
    if (time <= 0) return INT64_MAX;
    int64_t period = version_2 ? read_number(folder, "cpu.max", "%*s %lld", -1)
                               : read_number(folder, "cpu.cfs_period_us", "%lld", -1);
    return period > 0 ? (time - 1) / period + 1 : INT64_MAX;
}

static bool lists(char *controllers, const char *wanted) {
    for (char *rest, *each = strtok_r(controllers, ",", &rest); each; each = strtok_r(NULL, ",", &rest)) {
        if (strcmp(each, wanted) == 0) return true;
    }
    return false;
}

/* A container may see its own cgroup at the top of the tree, and none of the folders that its path names. */
static int64_t tightest(const char *root, const char *controller, allowance of) {
    char line[LONGEST_PATH], folder[2 * LONGEST_PATH];
    int64_t found = INT64_MAX;
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file) return found;
    while (fgets(line, sizeof line, file)) { /* number:controllers:path */
        char *controllers = strchr(line, ':'), *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path) continue;
        *path++ = '\0';
        path[strcspn(path, "\n")] = '\0';
        bool version_2 = !*controllers;
        if (!version_2 && !lists(controllers, controller)) continue;
        for (char *last = path + strlen(path); last; last = strrchr(path, '/')) {
            *last = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, version_2 ? "" : controller, path);
            found = least(found, of(root, folder, version_2));
        }
    }
    fclose(file);
    return found;
}

int64_t ct_quota_free_bytes(const char *root) {
    int64_t kib = read_number(root, "proc/meminfo", "MemAvailable: %lld", -1);
    int64_t machine = kib < 0 ? INT64_MAX : 1024 * kib + free_swap(root);
    return least(machine, tightest(root, "memory", free_bytes_in));
}

int64_t ct_quota_cores(const char *root) { return tightest(root, "cpu", cores_in); }
