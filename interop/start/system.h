/* All that start-up asks of the system. system_posix.c and system_windows.c each answer it.
 *
 * Text is UTF-8. After a call that fails, `system_error` tells why.
 */
#ifndef CTENSOR_START_SYSTEM_H
#define CTENSOR_START_SYSTEM_H

#include <stddef.h>

#include "start.h"

enum { PATH_SIZE = 4096 };

/* tools/bundle gives the bundled Python these names, so that no other Python meets it. */
#ifdef _WIN32
#define BUNDLED_LIBRARY "lib/" CTENSOR_PYTHON_DLL
#define BUNDLED_PREFIX ""
#else
#define BUNDLED_LIBRARY "lib/libpython.so"
#define BUNDLED_PREFIX "ctensor_" CTENSOR_VERSION "_" /* before each of its symbols */
#endif

typedef struct system_rules {
    char separator;
    size_t longest_path;
    const char *python;             /* its usual command */
    const char *environment_python; /* its path below a virtual environment */
} system_rules;

extern const system_rules SYSTEM;

ct_message system_error(void);

/* Whether that error says that a path does not exist. */
bool system_found_nothing(void);

/* As getenv. */
char *system_setting(const char *name);

/* Folders and files */

/* The administrators and the system itself do not count as other users. */
typedef struct system_facts {
    bool is_file, is_folder; /* a link is neither */
    bool belongs_to_others;
    bool others_can_write;
    bool others_can_replace; /* of a folder: they can move away what it holds, and not only add to it */
    uint64_t size;
} system_facts;

bool system_inspect(const char *path, system_facts *facts);

/* The absolute path, without links. */
bool system_resolve(const char *path, char real[PATH_SIZE]);

/* Makes the path that of its parent, if it has one. */
bool system_go_up(char path[PATH_SIZE]);

bool system_may_write_to(const char *folder);
bool system_may_execute_in(const char *folder);

/* The user's folder for caches, and a name for one of theirs among the temporary files. */
bool system_cache_folder(const ct_host *host, char path[PATH_SIZE], ct_message *problem);
void system_temporary_folder(const ct_host *host, char path[PATH_SIZE]);

/* All may read what these two make, so that an image that was filled as it was built serves any user. */
bool system_make_folder(const char *path); /* it may be there already */
bool system_make_file(const char *path, const void *bytes, size_t size);

/* These two also work on a file that a process has loaded or mapped, and that process keeps the old one. */
bool system_replace(const char *draft, const char *path);
void system_remove(const char *path);

/* Waits for the lock, which the death of a process releases too. Gives -1 on failure. */
intptr_t system_lock(const char *path);
void system_unlock(intptr_t lock);

const char *system_map(const char *path, size_t size);
void system_unmap(const char *bytes, size_t size);

/* Libraries */

bool system_suits_runtime(ct_message *reason);

void *system_load(const char *path, ct_message *problem);
void *system_symbol(void *library, const char *name);
void system_unload(void *library);

/* Loads it for good, and so that extension modules find it. */
bool system_load_python(const char *path, void **library, ct_message *problem);

/* Whether `accept` takes one of the libraries of this process that may be a Python: the bundled one, or another. */
bool system_find_python(bool bundled, bool accept(void *library, void *context), void *context);

/* Processes and threads */

/* Runs a program, with no shell. Gives what it printed on both streams, for the caller to free; or NULL. */
char *system_output_of(char *const arguments[], size_t *length);

/* Waits for `work`, on a new thread that never ends. One thread at a time may call it.
 * Meanwhile an empty pipe stands in for a standard stream that is a folder, on which Python would not start. */
bool system_run_on_lasting_thread(void work(void));

/* When the process exits, `work` runs on a new thread, and is waited for only that long. */
void system_run_at_exit(void work(void), int milliseconds);

#endif
