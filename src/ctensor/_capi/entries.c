/* The table's entries. They check pointers, resolve pins and take the GIL; table.pyx does the rest. */
#include "core.h"

#include "ctensor/_runtime/elements.h"
#include "garbage.h"
#include "gate.h"
#include "parts.h"
#include "slots.h"

#define AGREES(constant, code, ...) _Static_assert(CT_##constant == code, "ctensor.h and dtype_table.h differ");
CT_DTYPES(AGREES)
_Static_assert(CT_MAX_DIMS == CT_MOST_AXES && (int)CT_NO_DTYPE == CT_NO_CODE, "ctensor.h and elements.h differ");

#define REQUIRE(condition) \
    if (!(condition)) return ct_fail(CT_VALUE_ERROR, "a call of the C table needs " #condition)

#define RETURN_WITH_GIL(work)                      \
    PyGILState_STATE gil;                          \
    if (!ct_enter(&gil)) return ct_fail_at_gate(); \
    ct_status status = (work);                     \
    ct_leave(gil);                                 \
    return status

ct_core ct_the_core;
static const ct_core *const core = &ct_the_core;
static const ct_padding DEFAULT_PADDING;

static bool is_dtype(ct_dtype dtype) { return dtype >= 0 && dtype < CT_CODE_COUNT; }

static bool is_dtype_or_none(ct_dtype dtype) { return dtype == CT_NO_DTYPE || is_dtype(dtype); }

static bool is_outline(const ct_outline *outline) {
    return outline && outline->ndim >= 0 && is_dtype_or_none(outline->dtype) &&
           (uintptr_t)outline->rows_from <= (uintptr_t)outline->rows_to;
}

static bool is_array(const void *items, int64_t count) { return count == 0 || (count > 0 && items); }

/* Once Python is exiting, the dead stay where they are. */
static void sweep(void) {
    PyGILState_STATE gil;
    ct_clean_up_at_death();
    if (!ct_enter(&gil)) return;
    ct_slots_sweep();
    ct_leave(gil);
}

static const char *last_error(void) { return ct_last_error_in(CT_PYTHON); }

static ct_status lookup(const char *name, const char *keywords, ct_function *function) {
    REQUIRE(name && function);
    RETURN_WITH_GIL(core->lookup(name, keywords ? keywords : "", function));
}

static ct_status call(ct_function function, const ct_value *args, int32_t count, ct_value *result) {
    REQUIRE(function && is_array(args, count) && result);
    RETURN_WITH_GIL(core->call(function, args, count, result));
}

static ct_bare *next_bare(void) { return ct_gate_is_shut() ? NULL : ct_slots_next_bare(); }

static ct_status empty(ct_dtype dtype, int32_t ndim, const int64_t *shape, ct_handle *tensor, void **data) {
    REQUIRE(is_dtype(dtype) && is_array(shape, ndim) && tensor && data);
    ct_bare *bare = next_bare();
    if (bare && ct_bare_tensor(bare, dtype, ndim, shape)) {
        *data = bare->values.data;
        *tensor = ct_slots_open_bare();
        return CT_OK;
    }
    RETURN_WITH_GIL(core->empty(dtype, ndim, shape, tensor, data));
}

static ct_status wrap(void *data, ct_dtype dtype, int32_t ndim, const int64_t *shape, int32_t readonly,
                      ct_release_memory release, void *context, ct_handle *tensor) {
    REQUIRE(is_dtype(dtype) && is_array(shape, ndim) && tensor);
    RETURN_WITH_GIL(core->wrap(data, dtype, ndim, shape, readonly, release, context, tensor));
}

static ct_status open_batch(const ct_outline *outline, const ct_padding *padding, ct_draft *draft) {
    REQUIRE(is_outline(outline) && draft);
    padding = padding ? padding : &DEFAULT_PADDING;
    ct_bare *bare = next_bare();
    if (bare && ct_bare_batch(bare, outline, padding, draft)) {
        draft->rows = ct_slots_open_bare();
        draft->handle = 0;
        return CT_OK;
    }
    RETURN_WITH_GIL(core->open_batch(outline, padding, draft));
}

static ct_status finish_batch(ct_draft *draft, int32_t padded) {
    REQUIRE(draft);
    if (!draft->handle && draft->rows) return CT_OK;
    RETURN_WITH_GIL(core->finish_batch(draft, padded));
}

static ct_status pad(ct_handle rows, const ct_padding *padding, ct_handle *batch) {
    REQUIRE(batch);
    RETURN_WITH_GIL(core->pad(rows, padding ? padding : &DEFAULT_PADDING, batch));
}

static void unpin(ct_handle tensor) {
    if (ct_slots_unpin(tensor)) sweep();
}

static ct_content *pin_bare_batch(ct_handle handle) {
    ct_content *content = ct_gate_is_shut() ? NULL : ct_slots_pin(handle);
    bool is_bare = content && !content->object && !content->batch;
    if (!content || (is_bare && content->bare.lengths.data && !content->bare.is_ragged)) return content;
    unpin(handle);
    return NULL;
}

static ct_status values(ct_handle batch, ct_handle *tensor) {
    REQUIRE(tensor);
    ct_content *pinned = pin_bare_batch(batch);
    if (pinned && (*tensor = ct_slots_open_values(pinned))) return CT_OK;
    if (pinned) unpin(batch);
    RETURN_WITH_GIL(core->values(batch, tensor));
}

static ct_status mask(ct_handle batch, int32_t ndim, ct_dtype dtype, ct_handle *tensor) {
    REQUIRE(is_dtype(dtype) && tensor);
    ct_content *pinned = ndim == 0 || ndim == 2 ? pin_bare_batch(batch) : NULL;
    ct_bare *bare = pinned ? next_bare() : NULL;
    bool is_made = bare && ct_bare_mask(bare, &pinned->bare, dtype);
    if (is_made) *tensor = ct_slots_open_bare();
    if (pinned) unpin(batch);
    if (is_made) return CT_OK;
    RETURN_WITH_GIL(core->mask(batch, ndim, dtype, tensor));
}

static ct_status open_ragged(const ct_outline *outline, ct_dtype dtype, ct_draft *draft) {
    REQUIRE(is_outline(outline) && is_dtype_or_none(dtype) && draft);
    ct_bare *bare = next_bare();
    if (bare && ct_bare_ragged(bare, outline, dtype, draft)) {
        draft->rows = ct_slots_open_bare();
        draft->handle = 0;
        return CT_OK;
    }
    RETURN_WITH_GIL(core->open_ragged(outline, dtype, draft));
}

static ct_status get_item(ct_handle tensor, const ct_value *items, int32_t count, ct_handle *result) {
    REQUIRE(is_array(items, count) && result);
    RETURN_WITH_GIL(core->index(tensor, items, count, result));
}

static ct_status set_item(ct_handle tensor, const ct_value *items, int32_t count, const ct_value *value) {
    REQUIRE(is_array(items, count) && value);
    RETURN_WITH_GIL(core->assign(tensor, items, count, value));
}

static void release(const ct_handle *handles, int64_t count) {
    bool any_dead = false;
    for (int64_t i = 0; handles && i < count; i++) any_dead |= ct_slots_close(handles[i]);
    if (any_dead) sweep();
}

static void prepare_exit(void) {
    PyGILState_STATE gil;
    if (!ct_enter(&gil)) return;
    core->prepare_exit();
    ct_leave(gil);
}

/* For the entries that never take the GIL. If a release raced them, the next sweep frees the object. */
static void unpin_without_sweep(ct_handle tensor) {
    if (ct_slots_unpin(tensor)) ct_slots_leave_to_others();
}

static void end_visit(ct_visit visit) {
    if (visit.content && ct_slots_end_visit(visit)) ct_slots_leave_to_others();
}

static inline ct_status describe_content(ct_content *content, ct_info *info) {
    if (!content) return ct_fail(CT_CLOSED_ERROR, CT_CLOSED_MESSAGE);
    PyObject *object = ct_slots_object_in(content);
    if (object) return core->describe(object, info);
    if (!content->batch && content->bare.lengths.data) return ct_fail(CT_TYPE_ERROR, CT_NO_TENSOR_MESSAGE);
    ct_bare_describe(content->batch ? &content->batch->bare : &content->bare, info);
    return CT_OK;
}

static ct_status pin(ct_handle tensor, ct_info *info) {
    REQUIRE(info);
    ct_content *content = ct_slots_pin(tensor);
    ct_status status = describe_content(content, info);
    if (content && status != CT_OK) unpin_without_sweep(tensor);
    return status;
}

static ct_status describe(ct_handle tensor, ct_info *info) {
    REQUIRE(info);
    ct_visit visit = ct_slots_visit(tensor);
    ct_status status = describe_content(visit.content, info);
    end_visit(visit);
    return status;
}

static int32_t try_read(ct_handle tensor, const int64_t *index, int32_t count, void *target, ct_dtype dtype,
                        int64_t length) {
    ct_info info;
    if (!is_array(index, count) || !target || !is_dtype(dtype)) return false;
    ct_visit visit = ct_slots_visit(tensor);
    bool is_done =
        describe_content(visit.content, &info) == CT_OK && ct_read_part(&info, index, count, target, dtype, length);
    end_visit(visit);
    return is_done;
}

static int32_t try_write(ct_handle tensor, const int64_t *index, int32_t count, const void *source, ct_dtype dtype,
                         int64_t length) {
    ct_info info;
    if (!is_array(index, count) || !source || !is_dtype(dtype)) return false;
    ct_visit visit = ct_slots_visit(tensor);
    bool is_done =
        describe_content(visit.content, &info) == CT_OK && ct_write_part(&info, index, count, source, dtype, length);
    end_visit(visit);
    return is_done;
}

static int32_t try_pin_rows(ct_handle rows, ct_rows *info) {
    ct_content *content = info ? ct_slots_pin(rows) : NULL;
    if (!content) return false;
    PyObject *object = content->object;
    if (!content->batch && (object ? core->describe_rows(object, info) : ct_bare_describe_rows(&content->bare, info))) {
        return true;
    }
    unpin_without_sweep(rows);
    return false;
}

static int64_t storage_bytes(ct_handle tensor) {
    ct_visit visit = ct_slots_visit(tensor);
    if (!visit.content) return 0;
    ct_content *content = visit.content->batch ? visit.content->batch : visit.content;
    PyObject *object = content->object;
    int64_t bytes = object ? core->storage_bytes(object) : content->bare.values.size + content->bare.lengths.size;
    end_visit(visit);
    return bytes;
}

static ct_status convert(void *target, ct_dtype target_dtype, const void *source, ct_dtype source_dtype,
                         int64_t count) {
    REQUIRE(is_dtype(target_dtype) && is_dtype(source_dtype));
    REQUIRE(is_array(target, count) && is_array(source, count));
    if (count) core->convert(target, target_dtype, source, source_dtype, count);
    return CT_OK;
}

static ct_status convert_checked(void *target, ct_dtype target_dtype, const void *source, ct_dtype source_dtype,
                                 int64_t count, int64_t *misfit) {
    REQUIRE(is_dtype(target_dtype) && is_dtype(source_dtype));
    REQUIRE(is_array(target, count) && is_array(source, count) && misfit);
    *misfit = core->convert_checked(target, target_dtype, source, source_dtype, count);
    return *misfit == count ? CT_OK : ct_fail(CT_OVERFLOW_ERROR, "an element does not fit the dtype");
}

static ct_status promote(ct_dtype first, ct_dtype second, ct_dtype *result) {
    REQUIRE(is_dtype(first) && is_dtype(second) && result);
    ct_dtype common = core->promote(first, second);
    if (common < 0) return ct_fail(CT_TYPE_ERROR, "the elements have no common dtype; ask for one");
    *result = common;
    return CT_OK;
}

const ct_table *ct_make_table(const char *package_version, PyObject *does_nothing) {
    static ct_table table;
    if (!ct_gate_open(does_nothing)) return (const ct_table *)PyErr_NoMemory();
    table = (ct_table){
        .version = CT_TABLE_VERSION,
        .size = sizeof table,
        .package_version = package_version,
        .last_error = last_error,
        .lookup = lookup,
        .call = call,
        .empty = empty,
        .wrap = wrap,
        .release = release,
        .prepare_exit = prepare_exit,
        .describe = describe,
        .pin = pin,
        .unpin = unpin,
        .convert = convert,
        .promote = promote,
        .live_handles = ct_slots_open_count,
        .live_bytes = core->live_bytes,
        .open_batch = open_batch,
        .finish_batch = finish_batch,
        .pad = pad,
        .values = values,
        .mask = mask,
        .open_ragged = open_ragged,
        .index = get_item,
        .assign = set_item,
        .convert_checked = convert_checked,
        .storage_bytes = storage_bytes,
        .last_error_in = ct_last_error_in,
        .try_read = try_read,
        .try_write = try_write,
        .collection_is_due = ct_collection_is_due,
        .collected = ct_collected,
        .try_pin_rows = try_pin_rows,
    };
    return &table;
}
