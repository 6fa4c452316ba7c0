#include "pack.h"

#include <stdlib.h>

#include "common.h"
#include "folder.h"

#define COPY "runtime.pack"
#define SETTING "CTENSOR_CACHE_DIR"
#define MAGIC "ctensor\xff" /* no UTF-8, so that a filter for text always spoils it */

enum { HEADER_SIZE = 256, NAME_SIZE = 120, READ_SIZE = 1 << 16 };
enum { LONGEST_ENTRY = 100 }; /* tools/bundle/pack.py allows less, which leaves room for the ending of a draft */

typedef struct {
    uint32_t offset, packed_size, size; /* a folder has no offset */
    char path[NAME_SIZE - 4];
} entry;

typedef struct {
    char version[NAME_SIZE], name[NAME_SIZE];
    uint32_t size, count;
    char magic[8];
} header;

_Static_assert(sizeof(header) == HEADER_SIZE && sizeof(entry) == 128, "as tools/bundle/pack.py writes them");

/* Unpacking */

typedef struct {
    const pack *from;
    intptr_t lock;
    void *library;
    size_t (*decompress)(void *target, size_t capacity, const void *source, size_t size);
} unpacker;

static const entry *entries_of(const pack *opened) { return (const entry *)(opened->bytes + HEADER_SIZE); }

static bool is_stored(const entry *file) { return file->offset && file->packed_size == file->size; }

/* Without the copy, the next start takes a new one from the host. */
static bool discard_copy(const pack *opened, ct_message *problem) {
    char path[PATH_SIZE];
    system_remove(join(path, opened->folder, COPY));
    return fail(problem, "%s was damaged", path);
}

static bool restore_file(unpacker *work, const entry *file, ct_message *problem);

/* The first entries are its folder, itself and what it needs. None of those is compressed. */
static bool load_decompressor(unpacker *work, ct_message *problem) {
    char path[PATH_SIZE];
    const entry *first = entries_of(work->from);
    if (!folder_provide_child(join(path, work->from->folder, first->path), problem)) return false;
    for (const entry *file = first + 1; is_stored(file); file++) {
        if (!restore_file(work, file, problem)) return false;
    }
    if (!(work->library = system_load(join(path, work->from->folder, first[1].path), problem))) return false;
    *(void **)&work->decompress = system_symbol(work->library, "ZSTD_decompress");
    return work->decompress || discard_copy(work->from, problem);
}

static bool restore_file(unpacker *work, const entry *file, ct_message *problem) {
    char path[PATH_SIZE];
    if (file->path[sizeof file->path - 1]) return discard_copy(work->from, problem);
    if (folder_has_file(join(path, work->from->folder, file->path), file->size)) return true;
    if (work->lock < 0) {
        /* Whoever held the lock has probably written the file. */
        return (work->lock = folder_lock(work->from->folder, problem)) >= 0 && restore_file(work, file, problem);
    }
    if ((size_t)file->offset + file->packed_size > work->from->size) return discard_copy(work->from, problem);
    const char *packed = work->from->bytes + file->offset;
    if (is_stored(file)) return folder_write_file(path, packed, file->size, problem);

    if (!work->decompress && !load_decompressor(work, problem)) return false;
    char *bytes = malloc((size_t)file->size + 1);
    if (!bytes) return fail(problem, "there is no memory for %s", path);
    bool restored = work->decompress(bytes, file->size, packed, file->packed_size) == file->size
                        ? folder_write_file(path, bytes, file->size, problem)
                        : discard_copy(work->from, problem);
    free(bytes);
    return restored;
}

static bool begins_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static bool restore(const pack *opened, const char *start, ct_message *problem) {
    /* Checked each time: since the last, it may have been deleted, and made anew by another user. */
    char path[PATH_SIZE];
    if (!folder_provide(opened->folder, path, problem)) return false;
    if (strcmp(path, opened->folder)) return fail(problem, "%s has been replaced by a link", opened->folder);

    unpacker work = {.from = opened, .lock = -1};
    const entry *item = entries_of(opened), *end = item + ((const header *)opened->bytes)->count;
    bool whole = true;
    for (; whole && item < end; item++) {
        if (item->offset) {
            whole = !begins_with(item->path, start) || restore_file(&work, item, problem);
        } else if (begins_with(item->path, start) || begins_with(start, item->path)) {
            whole = folder_provide_child(join(path, opened->folder, item->path), problem);
        }
    }
    if (work.library) system_unload(work.library);
    if (work.lock >= 0) system_unlock(work.lock);
    return whole;
}

static bool name_the_setting(ct_message *problem) {
    return fail(problem,
                "ctensor cannot unpack its runtime: %s. Set " SETTING " to a folder that allows execution, and "
                "that this user alone can write or that BundledRuntime has filled.",
                problem->text);
}

bool pack_restore(const pack *opened, const char *start, ct_message *problem) {
    return restore(opened, start, problem) || name_the_setting(problem);
}

/* Opening */

/* The host's pack. Only a first start reads past the header. */
typedef struct {
    const ct_host *host;
    header head;
    char *bytes;
    size_t count;
} source;

static size_t read_from(const ct_host *host, char *bytes, size_t size) {
    size_t done = 0;
    for (int32_t count = 1; done < size && count > 0; done += (size_t)count) {
        count = host->read_runtime(host->context, bytes + done, size - done < READ_SIZE ? size - done : READ_SIZE);
    }
    return done;
}

static bool write_copy(source *from, const char *path, ct_message *problem) {
    if (!from->bytes) {
        if (!(from->bytes = malloc(from->head.size))) return fail(problem, "there is no memory for %s", path);
        memcpy(from->bytes, &from->head, HEADER_SIZE);
        from->count = HEADER_SIZE + read_from(from->host, from->bytes + HEADER_SIZE, from->head.size - HEADER_SIZE);
    }
    if (from->count < from->head.size) return fail(problem, "that of %s is cut short", from->host->carrier);
    return folder_write_file(path, from->bytes, from->count, problem);
}

static bool map_copy(source *from, pack *opened, ct_message *problem) {
    char path[PATH_SIZE];
    opened->size = from->head.size;
    if (!folder_has_file(join(path, opened->folder, COPY), opened->size)) {
        intptr_t lock = folder_lock(opened->folder, problem);
        if (lock < 0) return false;
        bool written = folder_has_file(path, opened->size) || write_copy(from, path, problem);
        system_unlock(lock);
        if (!written) return false;
    }
    if (!(opened->bytes = system_map(path, opened->size))) return fail_to("read", path, problem);
    return memcmp(opened->bytes, &from->head, HEADER_SIZE) == 0 || discard_copy(opened, problem);
}

static bool has_room(const char *folder, ct_message *problem) {
    return (*folder && strlen(folder) + LONGEST_ENTRY < SYSTEM.longest_path) ||
           fail(problem, "the name of the folder is too long");
}

static bool open_below(const char *parent, source *from, pack *opened, ct_message *problem) {
    char path[PATH_SIZE];
    bool usable = has_room(join(path, parent, from->head.name), problem) &&
                  folder_provide(path, opened->folder, problem) && has_room(opened->folder, problem) &&
                  map_copy(from, opened, problem) &&
                  (system_may_write_to(opened->folder) || restore(opened, "", problem));
    if (!usable) pack_close(opened);
    return usable;
}

/* The user of a container often has no home, or cannot write to it. */
static bool open_by_default(source *from, pack *opened, ct_message *problem) {
    char folder[PATH_SIZE], own[PATH_SIZE];
    ct_message at_home;
    if (system_cache_folder(from->host, folder, &at_home) &&
        open_below(join(own, folder, "ctensor/runtime"), from, opened, &at_home)) {
        return true;
    }
    system_temporary_folder(from->host, own);
    return open_below(own, from, opened, problem) || fail(problem, "%s, and %s", at_home.text, problem->text);
}

bool pack_open(const ct_host *host, pack *opened, ct_message *problem) {
    source from = {.host = host};
    const header *head = &from.head;
    if (read_from(host, (char *)&from.head, HEADER_SIZE) < HEADER_SIZE || memcmp(head->magic, MAGIC, 8) ||
        head->version[NAME_SIZE - 1] || head->name[NAME_SIZE - 1] ||
        head->size < HEADER_SIZE + (uint64_t)head->count * sizeof(entry)) {
        return fail(problem, "the runtime of %s is damaged; a build step may have filtered it as text", host->carrier);
    }
    if (strcmp(head->version, CTENSOR_VERSION)) {
        return fail(problem, "%s is version %s, but the runtime of %s is version %s; give both the same version",
                    host->library, CTENSOR_VERSION, host->carrier, head->version);
    }
    const char *chosen = setting(host, SETTING);
    opened->bytes = NULL;
    bool usable = chosen ? open_below(chosen, &from, opened, problem) : open_by_default(&from, opened, problem);
    free(from.bytes);
    return usable || name_the_setting(problem);
}

void pack_close(pack *opened) {
    if (opened->bytes) system_unmap(opened->bytes, opened->size);
    opened->bytes = NULL;
}
