#include "folder.h"

#include "common.h"

/* Others may add to a parent, as to /tmp, if they cannot replace what is ours. */
static bool check(const char *path, bool is_parent, ct_message *problem) {
    system_facts facts;
    if (!system_inspect(path, &facts)) return fail_to("read", path, problem);
    if (!facts.is_folder) return fail(problem, "%s is not a folder", path);
    if (facts.belongs_to_others) return fail(problem, "%s belongs to another user", path);
    if (is_parent ? facts.others_can_replace : facts.others_can_write) {
        return fail(problem, "other users can write to %s", path);
    }
    return true;
}

static bool make(const char *path, ct_message *problem) {
    return system_make_folder(path) || fail_to("make", path, problem);
}

static bool provide_parent(const char *path, char real[PATH_SIZE], ct_message *problem) {
    char above[PATH_SIZE];
    if (!system_resolve(path, real)) {
        bool is_missing = system_found_nothing();
        fail_to("reach", path, problem);
        snprintf(above, sizeof above, "%s", path);
        if (!is_missing || !system_go_up(above)) return false;
        if (!provide_parent(above, real, problem) || !make(path, problem)) return false;
        if (!system_resolve(path, real)) return fail_to("reach", path, problem);
    }
    for (strcpy(above, real); check(above, true, problem);) {
        if (!system_go_up(above)) return true;
    }
    return false;
}

bool folder_provide(const char *path, char real[PATH_SIZE], ct_message *problem) {
    return provide_parent(path, real, problem) && check(real, false, problem) &&
           (system_may_execute_in(real) || fail(problem, "%s is mounted noexec", real));
}

bool folder_provide_child(const char *path, ct_message *problem) {
    return check(path, false, problem) || (make(path, problem) && check(path, false, problem));
}

bool folder_has_file(const char *path, size_t size) {
    system_facts facts;
    return system_inspect(path, &facts) && facts.is_file && facts.size == size && !facts.belongs_to_others &&
           !facts.others_can_write;
}

bool folder_write_file(const char *path, const void *bytes, size_t size, ct_message *problem) {
    char draft[PATH_SIZE + 16];
    snprintf(draft, sizeof draft, "%s.partial", path);
    system_remove(draft); /* what a killed process left */
    if (system_make_file(draft, bytes, size) && system_replace(draft, path)) return true;
    fail_to("write", path, problem);
    system_remove(draft);
    return false;
}

intptr_t folder_lock(const char *path, ct_message *problem) {
    char name[PATH_SIZE];
    intptr_t lock = system_lock(join(name, path, "lock"));
    if (lock < 0) fail_to("write to", path, problem);
    return lock;
}
