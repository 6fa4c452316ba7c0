/* A host like the Java and C# libraries: it starts Python and then uses nothing but the table.
 *
 * Usage: host PYTHON CASE. Built as a shared library, it lends its threads to a Python process instead. */
#include <Python.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "ctensor.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define OK(status) CHECK((status) == CT_OK)
#define FAILS(status, expected, words) CHECK((status) == (expected) && strstr(ct->last_error(), words))

#define ARGS(...) (ct_value[]){__VA_ARGS__}, sizeof((ct_value[]){__VA_ARGS__}) / sizeof(ct_value)
#define NONE {.kind = CT_VALUE_NONE}
#define INT(n) {.kind = CT_VALUE_INT, .integer = (n)}
#define FLOAT(x) {.kind = CT_VALUE_FLOAT, .real = (x)}
#define DTYPE(code) {.kind = CT_VALUE_DTYPE, .integer = (code)}
#define HANDLE(h) {.kind = CT_VALUE_HANDLE, .handle = (h)}
#define TEXT(s) {.kind = CT_VALUE_TEXT, .count = sizeof(s) - 1, .items = (s)}
#define ITEMS(of_kind, n, type, ...)                                       \
    {                                                                      \
        .kind = (of_kind), .count = (n), .items = (type[]) { __VA_ARGS__ } \
    }

static const ct_table *ct;
static ct_value result;

static void fail(int line, const char *condition) {
    fprintf(stderr, "host.c:%d: not true: %s\nlast error: %s\n", line, condition, ct ? ct->last_error() : "");
    _exit(1);
}

static ct_function find(const char *name, const char *keywords) {
    ct_function function;
    OK(ct->lookup(name, keywords, &function));
    return function;
}

static ct_status call(const char *name, const ct_value *args, int32_t count) {
    return ct->call(find(name, NULL), args, count, &result);
}

static void release(ct_handle handle) { ct->release(&handle, 1); }

/* [[0, 1, 2], [3, 4, 5]] */
static ct_handle grid(void) {
    ct_handle tensor;
    void *data;
    OK(ct->empty(CT_FLOAT32, 2, (int64_t[]){2, 3}, &tensor, &data));
    for (int i = 0; i < 6; i++) ((float *)data)[i] = i;
    return tensor;
}

static void run_python(const char *source) {
    PyGILState_STATE gil = PyGILState_Ensure();
    CHECK(PyRun_SimpleString(source) == 0);
    PyGILState_Release(gil);
}

static pthread_t start(void *(*work)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, argument) == 0);
    return thread;
}

static void in_threads(int count, void *(*work)(void *)) {
    pthread_t threads[count];
    for (intptr_t i = 0; i < count; i++) threads[i] = start(work, (void *)i);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

static void case_calls(void) {
    CHECK(ct->version == CT_TABLE_VERSION && ct->size == sizeof *ct && ct->package_version[0]);
    CHECK(find("zeros", "dtype") == find("zeros", "dtype"));
    ct_info info;
    OK(ct->call(find("zeros", "dtype"), ARGS(ITEMS(CT_VALUE_INTS, 2, int64_t, 4, 5), DTYPE(CT_INT16)),
                &result));
    OK(ct->describe(result.handle, &info));
    CHECK(info.dtype == CT_INT16 && info.ndim == 2 && info.shape[1] == 5 && info.contiguous &&
          !info.readonly);

    ct_handle tensor = grid();
    ct_value backwards = ITEMS(CT_VALUE_SLICE, 3, ct_value, NONE, NONE, INT(-2));
    ct_value index = ITEMS(CT_VALUE_LIST, 2, ct_value, {.kind = CT_VALUE_ELLIPSIS}, backwards);
    OK(call("Tensor.__getitem__", ARGS(HANDLE(tensor), index)));
    OK(ct->describe(result.handle, &info));
    CHECK(info.shape[1] == 2 && info.strides[1] == -2 && !info.contiguous && *(float *)info.data == 2);

    OK(call("Tensor.dtype", ARGS(HANDLE(tensor))));
    CHECK(result.kind == CT_VALUE_DTYPE && result.integer == CT_FLOAT32);
    OK(call("Tensor.is_contiguous", ARGS(HANDLE(tensor))));
    CHECK(result.kind == CT_VALUE_BOOL && result.integer == 1);
    OK(call("Tensor.tolist", ARGS(HANDLE(tensor))));
    const ct_value *rows = result.items, *last = (const ct_value *)rows[1].items + 2;
    CHECK(result.kind == CT_VALUE_LIST && result.count == 2 && last->kind == CT_VALUE_FLOAT &&
          last->real == 5);
}

static void case_values(void) {
    run_python("import ctensor; ctensor.__all__ += ['echo', 'huge']\n"
               "ctensor.echo = lambda *values: values; ctensor.huge = lambda t: [t, 2**64]");
    ct_value most = {.kind = CT_VALUE_UINT, .integer = -1};
    ct_value map = ITEMS(CT_VALUE_MAP, 1, ct_value, TEXT("cl\xc3\xa9"), HANDLE(grid()));
    OK(call("echo", ARGS(NONE, INT(INT64_MIN), most, FLOAT(0.1), map)));
    OK(call("echo", result.items, result.count)); /* a result's items may be the next call's arguments */
    const ct_value *back = result.items, *pair = back[4].items;
    CHECK(back[0].kind == CT_VALUE_NONE && back[1].kind == CT_VALUE_INT && back[1].integer == INT64_MIN);
    CHECK(back[2].kind == CT_VALUE_UINT && back[2].integer == -1 && back[3].real == 0.1);
    CHECK(back[4].kind == CT_VALUE_MAP && back[4].count == 1 && pair[1].kind == CT_VALUE_HANDLE);
    CHECK(pair[0].count == 4 && memcmp(pair[0].items, "cl\xc3\xa9", 4) == 0);

    CHECK(ct->live_handles() == 3);
    FAILS(call("huge", ARGS(pair[1])), CT_OVERFLOW_ERROR, "");
    CHECK(ct->live_handles() == 3); /* half a result leaves no handle behind */
}

static void *fail_elsewhere(void *unused) {
    CHECK(ct->last_error()[0] == '\0');
    FAILS(ct->describe(0, &(ct_info){0}), CT_CLOSED_ERROR, "closed");
    return unused;
}

static void case_errors(void) {
    ct_handle tensor = grid(), made;
    ct_function function;
    void *data;
    ct_value uneven = ITEMS(CT_VALUE_LIST, 2, ct_value, ITEMS(CT_VALUE_INTS, 2, int64_t, 1, 2),
                            ITEMS(CT_VALUE_INTS, 1, int64_t, 3));
    FAILS(call("tensor", ARGS(uneven)), CT_RAGGED_ERROR, "data[1]");
    FAILS(call("tensor", ARGS(NONE)), CT_TYPE_ERROR, "None");
    FAILS(call("Tensor.reshape", ARGS(HANDLE(tensor), INT(7))), CT_SHAPE_ERROR, "7");
    FAILS(call("Tensor.__getitem__", ARGS(HANDLE(tensor), INT(9))), CT_INDEX_ERROR, "9");
    in_threads(1, fail_elsewhere);
    CHECK(strstr(ct->last_error(), "9"));

    FAILS(ct->lookup("Tensor.nothing", NULL, &function), CT_VALUE_ERROR, "Tensor.nothing");
    FAILS(ct->lookup("_pack.sources.tensor", NULL, &function), CT_VALUE_ERROR, "public");
    FAILS(ct->lookup("pickling.dtypes.can_cast", NULL, &function), CT_VALUE_ERROR, "public");
    FAILS(ct->lookup("zeros.__globals__.get", NULL, &function), CT_VALUE_ERROR, "public");
    FAILS(ct->lookup("float32", NULL, &function), CT_TYPE_ERROR, "float32");
    FAILS(ct->lookup(NULL, NULL, &function), CT_VALUE_ERROR, "name");
    FAILS(ct->lookup("zeros", "dtype,dtype", &function), CT_VALUE_ERROR, "twice");
    FAILS(ct->call(find("zeros", "dtype,device"), ARGS(INT(1)), &result), CT_VALUE_ERROR, "keywords");
    FAILS(ct->empty(CT_INT8, 1, (int64_t[]){INT64_C(1) << 60}, &made, &data), CT_MEMORY_ERROR, "");
    FAILS(ct->empty(CT_INT8, 2, (int64_t[]){INT64_MAX, 4}, &made, &data), CT_SHAPE_ERROR, "");
    FAILS(ct->empty(CT_INT8, 1, (int64_t[]){-1}, &made, &data), CT_SHAPE_ERROR, "");
    FAILS(ct->empty(CT_INT8, 33, (int64_t[33]){0}, &made, &data), CT_SHAPE_ERROR, "32");
    FAILS(ct->empty(13, 0, NULL, &made, &data), CT_VALUE_ERROR, "dtype");

    ct_value loop = {.kind = CT_VALUE_LIST, .count = 1, .items = &loop};
    ct_value malformed[] = {
        loop,
        {.kind = 99},
        DTYPE(13),
        TEXT("\xff"),
        {.kind = CT_VALUE_INTS, .count = 1},
        {.kind = CT_VALUE_LIST, .count = -1, .items = &loop},
        ITEMS(CT_VALUE_SLICE, 1, ct_value, NONE),
    };
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        CHECK(call("tensor", &malformed[i], 1) == CT_VALUE_ERROR);
    }

    run_python("import ctensor, sys; ctensor.quit = sys.exit; ctensor.__all__ += ['quit']");
    FAILS(call("quit", ARGS(INT(3))), CT_RUNTIME_ERROR, "SystemExit");
    CHECK(ct->live_handles() == 1);
}

static void case_handles(void) {
    ct_info info;
    ct_handle first = grid();
    CHECK(ct->live_handles() == 1 && ct->live_bytes() >= 24);
    OK(ct->pin(first, &info));
    ct->release((ct_handle[]){first, first, 0, UINT64_MAX, 12345}, 5);
    CHECK(ct->live_handles() == 0 && ct->live_bytes() >= 24 && ((float *)info.data)[5] == 5);
    FAILS(ct->pin(first, &info), CT_CLOSED_ERROR, "closed");
    ct->unpin(first);
    CHECK(ct->live_bytes() == 0);

    ct_handle second = grid(); /* it takes the slot of the first */
    FAILS(call("Tensor.clone", ARGS(HANDLE(first))), CT_CLOSED_ERROR, "closed");
    release(first);
    ct->unpin(first);
    ct->unpin(second);
    OK(ct->describe(second, &info));

    OK(call("batch", ARGS(HANDLE(second))));
    FAILS(ct->pin(result.handle, &info), CT_TYPE_ERROR, "tensor");
    ct->release((ct_handle[]){second, result.handle}, 2);

    static ct_handle many[50000];
    for (int i = 0; i < 50000; i++) many[i] = grid();
    CHECK(ct->live_handles() == 50000);
    ct->release(many, 50000);
    CHECK(ct->live_handles() == 0 && ct->live_bytes() == 0);
}

/* [[7], [8, 9, 10]], as a host measures it. */
static const ct_outline TOKENS = {
    .ndim = 2, .dtype = CT_INT32, .uneven_axes = 1 << 1, .longest_row = 1, .total_length = 4, .extents = {2, 3}};

static bool holds(ct_handle tensor, const void *expected, size_t size) {
    ct_info info;
    OK(ct->describe(tensor, &info));
    return info.contiguous && memcmp(info.data, expected, size) == 0;
}

#define HOLDS(tensor, type, ...) CHECK(holds(tensor, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

static ct_handle part(const char *property, ct_handle rows) {
    ct_value found;
    OK(ct->call(find(property, NULL), ARGS(HANDLE(rows)), &found));
    return found.handle;
}

static void case_batch(void) {
    ct_draft draft;
    ct_handle mask, values;
    ct_padding padding = {.pad_value = INT(-1), .length = INT(2), .side = CT_SIDE_LEFT};
    FAILS(ct->open_batch(&TOKENS, &padding, &draft), CT_SHAPE_ERROR, "truncate='right'");
    CHECK(!strstr(ct->last_error_in(CT_JAVA), "='") && !strstr(ct->last_error_in(CT_CSHARP), "='"));
    padding.truncate = CT_SIDE_RIGHT;
    OK(ct->open_batch(&TOKENS, &padding, &draft));
    CHECK(draft.dtype == CT_INT32 && draft.shape[1] == 2 && draft.pads_left == 1 << 1 && !draft.cuts_left);
    memcpy((int32_t *)draft.data + 1, (int32_t[]){7, 8, 9}, 3 * sizeof(int32_t));
    draft.lengths[1][0] = 1, draft.lengths[1][1] = 2;
    ct_handle batch = draft.rows;
    CHECK(draft.handle == 0);
    OK(ct->finish_batch(&draft, 0));
    CHECK(draft.rows == batch);
    OK(ct->mask(batch, 0, CT_INT64, &mask));
    OK(ct->values(batch, &values));
    HOLDS(values, int32_t, -1, 7, 8, 9);
    FAILS(ct->describe(batch, &(ct_info){0}), CT_TYPE_ERROR, "tensor");
    FAILS(ct->values(values, &values), CT_TYPE_ERROR, "batch");
    ct_handle lengths = part("Batch.lengths", batch);
    HOLDS(lengths, int64_t, 1, 2);
    HOLDS(mask, int64_t, 0, 1, 1, 1);
    FAILS(ct->mask(mask, 0, CT_BOOL, &mask), CT_TYPE_ERROR, "batch");

    padding = (ct_padding){.out = values, .truncate = CT_SIDE_RIGHT, .dtype = DTYPE(CT_INT64)};
    FAILS(ct->open_batch(&TOKENS, &padding, &draft), CT_TYPE_ERROR, "out");
    ct_info out;
    OK(ct->describe(values, &out));
    ct_outline inside_out = TOKENS;
    inside_out.rows_from = out.data, inside_out.rows_to = (int32_t *)out.data + 1;
    padding.dtype.kind = CT_VALUE_NONE;
    OK(ct->open_batch(&inside_out, &padding, &draft));
    CHECK(draft.data != out.data);
    ct->release((ct_handle[]){draft.handle, mask, batch, values, lengths}, 5);
    CHECK(ct->live_handles() == 0 && ct->live_bytes() == 0);
}

static void case_large_batch(void) {
    ct_draft draft;
    OK(ct->open_batch(&TOKENS, &(ct_padding){.pad_value = INT(-1), .length = INT(100000)}, &draft));
    int32_t *values = draft.data;
    values[0] = 7, values[100000] = 8;
    draft.lengths[1][0] = draft.lengths[1][1] = 1;
    ct_handle opened = draft.handle;
    CHECK(opened && !draft.rows);
    OK(ct->finish_batch(&draft, 0));
    FAILS(ct->finish_batch(&(ct_draft){.handle = opened}, 0), CT_CLOSED_ERROR, "closed");
    for (int i = 0; i < 200000; i++) CHECK(values[i] == (i % 100000 ? -1 : 7 + i / 100000));
    CHECK(ct->storage_bytes(draft.rows) == 2 * (400000 + 8));
    release(draft.rows);
    CHECK(ct->live_handles() == 0 && ct->live_bytes() == 0);
}

static void case_released_tensors_leave_no_trace(void) {
    ct_handle kept = grid(), row, last = 0;
    OK(ct->index(kept, ARGS(INT(-1)), &row));
    ct->release(&kept, 1);
    ct_info before, info;
    OK(ct->describe(row, &before));
    int64_t held = ct->live_bytes();
    for (int round = 0; round < 40; round++) {
        int64_t shape[] = {2, round % 3, 1 + round, 1, 1, 2, 1}, ndim = round % 8, count = 1;
        ct_handle made;
        void *data;
        FAILS(ct->empty(CT_INT16, 1, (int64_t[]){-1}, &made, &data), CT_SHAPE_ERROR, "negative");
        OK(ct->empty(CT_INT16, ndim, shape, &made, &data));
        FAILS(ct->describe(last, &info), CT_CLOSED_ERROR, "closed");
        OK(ct->describe(made, &info));
        CHECK(info.data == data && data != before.data && info.dtype == CT_INT16 && info.contiguous);
        CHECK(info.ndim == ndim && !memcmp(info.shape, shape, ndim * sizeof *shape));
        for (int axis = 0; axis < ndim; axis++) count *= shape[axis];
        CHECK(ct->live_bytes() == held + 2 * count && ct->storage_bytes(made) == 2 * count);
        memset(data, 1, 2 * count);
        ct->release(&made, 1);
        CHECK(ct->live_bytes() == held && ct->live_handles() == 1);
        last = made;
    }
    ct->release(&row, 1);
    CHECK(ct->live_bytes() == 0);
}

static void case_ragged(void) {
    ct_draft draft;
    OK(ct->open_ragged(&TOKENS, CT_NO_DTYPE, &draft));
    ct_handle ragged = draft.rows, batch, values;
    memcpy(draft.data, (int32_t[]){7, 8, 9, 10}, 4 * sizeof(int32_t));
    draft.lengths[1][0] = 1, draft.lengths[1][1] = 4;
    ct_handle offsets = part("Ragged.offsets", ragged);
    HOLDS(offsets, int64_t, 0, 1, 4);
    OK(ct->pad(ragged, &(ct_padding){.dtype = DTYPE(CT_UINT8)}, &batch));
    OK(ct->values(batch, &values));
    HOLDS(values, uint8_t, 7, 0, 0, 8, 9, 10);
    ct->release((ct_handle[]){batch, values, offsets, ragged}, 4);
    OK(ct->open_ragged(&TOKENS, CT_NO_DTYPE, &draft));
    draft.lengths[1][0] = 99, draft.lengths[1][1] = 4;
    CHECK(ct->pad(draft.rows, NULL, &batch) != CT_OK);
    release(draft.rows);
    CHECK(ct->live_handles() == 0 && ct->live_bytes() == 0);
}

static void case_indexing(void) {
    ct_handle tensor = grid(), row;
    OK(ct->assign(tensor, ARGS(TEXT(":, {}"), INT(1)), &(ct_value)FLOAT(9)));
    OK(ct->index(tensor, ARGS(INT(-1)), &row));
    HOLDS(row, float, 3, 9, 5);
    FAILS(ct->index(tensor, ARGS(INT(2)), &row), CT_INDEX_ERROR, "2");
    release(tensor);
    CHECK(ct->storage_bytes(row) == 24 && ct->storage_bytes(tensor) == 0);

    int64_t misfit;
    uint8_t bytes[3];
    OK(ct->convert_checked(bytes, CT_UINT8, (int32_t[]){0, 255, 1}, CT_INT32, 3, &misfit));
    CHECK(bytes[1] == 255);
    CHECK(ct->convert_checked(bytes, CT_UINT8, (int32_t[]){0, 255, 256}, CT_INT32, 3, &misfit) == CT_OVERFLOW_ERROR);
    CHECK(misfit == 2);
}

static void *release_elsewhere(void *tensor) {
    release(*(ct_handle *)tensor);
    return NULL;
}

/* Without the GIL, CPython would leave the freeing to the thread that made the objects. */
static void case_another_thread_frees_at_once(void) {
    ct_handle tensor = grid();
    pthread_join(start(release_elsewhere, &tensor), NULL);
    CHECK(ct->live_bytes() == 0);
    OK(call("batch", ARGS(ITEMS(CT_VALUE_LIST, 1, ct_value, ITEMS(CT_VALUE_INTS, 1, int64_t, 3)))));
    pthread_join(start(release_elsewhere, &result.handle), NULL);
    CHECK(ct->live_bytes() == 0);
}

static void count_release(void *count) { ++*(int *)count; }

static void case_wrap(void) {
    int32_t memory[4] = {0};
    int released = 0;
    ct_handle tensor;
    OK(ct->wrap(memory, CT_INT32, 2, (int64_t[]){2, 2}, 0, count_release, &released, &tensor));
    OK(call("Tensor.__getitem__", ARGS(HANDLE(tensor), INT(1))));
    ct_handle row = result.handle;
    release(tensor);
    OK(call("Tensor.__setitem__", ARGS(HANDLE(row), INT(1), INT(7))));
    CHECK(memory[3] == 7 && released == 0 && ct->live_bytes() == sizeof memory);
    release(row);
    CHECK(released == 1 && ct->live_bytes() == 0);

    FAILS(ct->wrap(memory, CT_INT32, 1, (int64_t[]){-4}, 0, count_release, &released, &tensor),
          CT_SHAPE_ERROR, "");
    FAILS(ct->wrap(NULL, CT_INT32, 0, NULL, 0, count_release, &released, &tensor), CT_VALUE_ERROR, "null");
    CHECK(released == 1);
    OK(ct->wrap(NULL, CT_INT32, 1, (int64_t[]){0}, 0, NULL, NULL, &tensor));
    OK(ct->wrap(memory, CT_INT32, 1, (int64_t[]){4}, 1, NULL, NULL, &tensor));
    FAILS(call("Tensor.fill_", ARGS(HANDLE(tensor), INT(1))), CT_VALUE_ERROR, "read-only");
    release(tensor);
}

static void *use_what_needs_no_gil(void *tensor) {
    ct_info info;
    OK(ct->describe(*(ct_handle *)tensor, &info));
    OK(ct->pin(*(ct_handle *)tensor, &info));
    int64_t whole[6];
    OK(ct->convert(whole, CT_INT64, info.data, info.dtype, 6));
    ct->unpin(*(ct_handle *)tensor);
    CHECK(whole[5] == 5 && ct->live_handles() == 1 && ct->live_bytes() > 0);
    FAILS(ct->convert(whole, CT_INT64, NULL, CT_INT8, 1), CT_VALUE_ERROR, "source");

    ct_dtype common;
    OK(ct->promote(CT_UINT8, CT_INT8, &common));
    CHECK(common == CT_INT16);
    return NULL;
}

static void case_no_gil(void) {
    ct_handle tensor = grid();
    PyGILState_STATE gil = PyGILState_Ensure();
    pthread_join(start(use_what_needs_no_gil, &tensor), NULL);
    PyGILState_Release(gil);
}

static _Atomic ct_handle contested;

static void *race(void *role) {
    ct_function clone = find("Tensor.clone", NULL);
    for (int i = 0; i < 20000; i++) {
        ct_handle tensor = contested;
        ct_info info;
        ct_value copy;
        ct_status status = CT_OK;
        if ((intptr_t)role % 3 == 0) {
            release(atomic_exchange(&contested, grid()));
        } else if ((intptr_t)role % 3 == 1) {
            if ((status = ct->call(clone, ARGS(HANDLE(tensor)), &copy)) == CT_OK) release(copy.handle);
        } else if ((status = ct->pin(tensor, &info)) == CT_OK) {
            release(tensor);
            CHECK(info.shape[1] == 3 && ((float *)info.data)[5] == 5);
            ct->unpin(tensor);
        }
        CHECK(status == CT_OK || status == CT_CLOSED_ERROR);
    }
    return NULL;
}

static void case_races(void) {
    in_threads(6, race);
    release(contested);
    CHECK(ct->live_handles() == 0 && ct->live_bytes() == 0);
}

static int thread_states(void) {
    int count = 0;
    PyThreadState *each = PyInterpreterState_ThreadHead(PyInterpreterState_Main());
    for (; each; each = PyThreadState_Next(each)) count++;
    return count;
}

static void *visit_twice(void *unused) {
    ct_value visits;
    OK(ct->call(find("visit", NULL), NULL, 0, &visits));
    OK(ct->call(find("visit", NULL), NULL, 0, &visits));
    CHECK(visits.integer == 2);
    return unused;
}

static void case_dead_threads(void) {
    run_python("import ctensor, threading\n"
               "local = threading.local()\n"
               "def visit():\n"
               "    vars(local).setdefault('tensors', []).append(ctensor.zeros(9))\n"
               "    return len(local.tensors)\n"
               "ctensor.visit = visit; ctensor.__all__ += ['visit']");
    for (int round = 0; round < 50; round++) in_threads(8, visit_twice);
    CHECK(thread_states() == 1 && ct->live_bytes() == 0);
}

static _Atomic int calls_made;

static void *call_forever(void *unused) {
    ct_function ones = find("ones", NULL);
    for (ct_value made;; calls_made++) {
        OK(ct->call(ones, ARGS(INT(calls_made % 2 ? 1 : 3000000)), &made));
        release(made.handle);
    }
    return unused;
}

static void *call_once(void *unused) {
    ct_handle tensor = grid();
    ct->release((ct_handle[]){tensor, part("Tensor.clone", tensor)}, 2);
    return unused;
}

void call_from_new_thread(void) { in_threads(1, call_once); }

static void *start_threads_forever(void *unused) {
    for (;;) call_from_new_thread();
    return unused;
}

void keep_calling(const ct_table *table) {
    ct = table;
    for (int i = 0; i < 3; i++) start(call_forever, NULL);
    start(start_threads_forever, NULL);
    while (calls_made < 20) usleep(1000);
}

static void case_exit(void) {
    run_python("import atexit; atexit.register(print, 'exit function')");
    keep_calling(ct);
    ct->prepare_exit();
    int calls_before = calls_made;
    while (calls_made < calls_before + 5)
        usleep(1000); /* the host's other exit hooks may still need the table */
    exit(42);
}

static void case_finalised(void) {
    ct_handle tensor = grid();
    PyGILState_Ensure();
    CHECK(Py_FinalizeEx() == 0);
    ct_function function;
    FAILS(ct->lookup("zeros", NULL, &function), CT_RUNTIME_ERROR, "exiting");
    release(tensor);
    ct->prepare_exit();
}

#include "bare_cases.c"
#include "part_cases.c"

int main(int count, char **arguments) {
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
#define CASE(name) {#name, case_##name}
        CASE(calls),  CASE(values), CASE(errors),       CASE(handles), CASE(wrap),
        CASE(no_gil), CASE(races),  CASE(dead_threads), CASE(exit),    CASE(finalised),
        CASE(batch),  CASE(ragged), CASE(indexing),     CASE(large_batch),
        CASE(another_thread_frees_at_once), CASE(released_tensors_leave_no_trace),
        CASE(bare_batches_follow_the_rules), CASE(values_outlive_their_batch),
        CASE(small_requests_need_no_gil),    CASE(threads_show_one_batch_to_python),
        CASE(rows_show_where_they_lie),
    CASE(elements_and_rows),             CASE(unusual_parts_are_left_to_indexing),
        CASE(collections_follow_growth),     CASE(scoped_memory_is_collected_only_past_the_limit),
    };
    CHECK(count == 3);
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    PyConfig_SetBytesString(&config, &config.program_name, arguments[1]);
    CHECK(!PyStatus_Exception(Py_InitializeFromConfig(&config)));
    PyConfig_Clear(&config);
    if (!(ct = PyCapsule_Import(CT_CAPSULE_NAME, 0))) PyErr_Print();
    CHECK(ct);
    PyEval_SaveThread();

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(cases[i].name, arguments[2]) != 0) continue;
        cases[i].run();
        return puts("passed") < 0;
    }
    return 2;
}
