/* The methods of org.ctensor.internal.ffi.Table: each forwards to the C table, and throws on failure. */
#include "table.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "values.h"

#define NATIVE(result, name, ...) \
    JNIEXPORT result JNICALL Java_org_ctensor_internal_ffi_Table_##name(JNIEnv *env, jclass table, ##__VA_ARGS__)

#define STACK_WORDS 128
#define INFO_FIELDS 4
#define OUTLINE_FIELDS 7
#define PADDING_FIELDS 10

const ct_table *ct;

jbyteArray new_bytes(JNIEnv *env, const char *bytes, size_t count) {
    jbyteArray array = (*env)->NewByteArray(env, (jsize)count);
    if (array) (*env)->SetByteArrayRegion(env, array, 0, (jsize)count, (const jbyte *)bytes);
    return array;
}

void throw_error(JNIEnv *env, ct_status status, const char *message) {
    jbyteArray utf8 = new_bytes(env, message, strlen(message));
    if (!utf8) return;
    jclass table = (*env)->FindClass(env, "org/ctensor/internal/ffi/Table");
    if (!table) return;
    jmethodID error = (*env)->GetStaticMethodID(env, table, "error", "(I[B)Ljava/lang/Throwable;");
    if (!error) return;
    jobject thrown = (*env)->CallStaticObjectMethod(env, table, error, status, utf8);
    if (!(*env)->ExceptionCheck(env)) (*env)->Throw(env, thrown);
}

static bool succeeded(JNIEnv *env, ct_status status) {
    if (status != CT_OK) throw_error(env, status, ct->last_error_in(CT_JAVA));
    return status == CT_OK;
}

static void *allocate(JNIEnv *env, size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory) throw_error(env, CT_MEMORY_ERROR, "no native memory is left for a call");
    return memory;
}

static jlongArray new_longs(JNIEnv *env, const int64_t *words, jsize count) {
    jlongArray array = (*env)->NewLongArray(env, count);
    if (array) (*env)->SetLongArrayRegion(env, array, 0, count, (const jlong *)words);
    return array;
}

/* Gives the rank, which the Java side has checked. */
static int32_t read_shape(JNIEnv *env, jlongArray array, int64_t shape[CT_MAX_DIMS]) {
    jsize ndim = (*env)->GetArrayLength(env, array);
    (*env)->GetLongArrayRegion(env, array, 0, ndim < CT_MAX_DIMS ? ndim : CT_MAX_DIMS, (jlong *)shape);
    return ndim;
}

NATIVE(jbyteArray, lastError, jboolean in_python) {
    const char *message = ct->last_error_in(in_python ? CT_PYTHON : CT_JAVA);
    return new_bytes(env, message, strlen(message));
}

/* Calls */

NATIVE(jlong, lookup, jstring name, jstring keywords) {
    const char *name_text = (*env)->GetStringUTFChars(env, name, NULL);
    if (!name_text) return 0;
    ct_function function = NULL;
    const char *keywords_text = (*env)->GetStringUTFChars(env, keywords, NULL);
    if (keywords_text) {
        succeeded(env, ct->lookup(name_text, *keywords_text ? keywords_text : NULL, &function));
        (*env)->ReleaseStringUTFChars(env, keywords, keywords_text);
    }
    (*env)->ReleaseStringUTFChars(env, name, name_text);
    return (jlong)function;
}

/* The values of one call, which are on the stack unless they are many. */
typedef struct {
    ct_value *values;
    int64_t on_stack[STACK_WORDS];
} arguments;

static bool read_arguments(JNIEnv *env, jlongArray array, jint size, jint count, arguments *read) {
    int64_t *words = size <= STACK_WORDS ? read->on_stack : allocate(env, (size_t)size * sizeof *words);
    if (!words) return false;
    (*env)->GetLongArrayRegion(env, array, 0, size, (jlong *)words);
    read->values = (ct_value *)words;
    values_link(read->values, (size_t)count, words);
    return true;
}

static bool end_call(JNIEnv *env, arguments *read, ct_status status) {
    if (read->values != (ct_value *)read->on_stack) free(read->values);
    return succeeded(env, status);
}

static bool call(JNIEnv *env, jlong function, jlongArray words, jint size, jint count, ct_value *result) {
    arguments read;
    return read_arguments(env, words, size, count, &read) &&
           end_call(env, &read, ct->call((ct_function)function, read.values, count, result));
}

NATIVE(jlong, index, jlongArray words, jint size, jint count) {
    arguments read;
    ct_handle result = 0;
    if (read_arguments(env, words, size, count, &read)) {
        end_call(env, &read, ct->index(read.values[0].handle, read.values + 1, count - 1, &result));
    }
    return (jlong)result;
}

NATIVE(void, assign, jlongArray words, jint size, jint count) {
    arguments read;
    if (read_arguments(env, words, size, count, &read)) {
        ct_value *values = read.values;
        end_call(env, &read, ct->assign(values[0].handle, values + 1, count - 2, values + count - 1));
    }
}

NATIVE(jlong, callForHandle, jlong function, jlongArray words, jint size, jint count) {
    ct_value result;
    if (!call(env, function, words, size, count, &result)) return 0;
    return result.kind == CT_VALUE_HANDLE ? (jlong)result.handle : 0;
}

NATIVE(jlongArray, callForValue, jlong function, jlongArray words, jint size, jint count) {
    ct_value result;
    if (!call(env, function, words, size, count, &result)) return NULL;
    size_t length = values_measure(&result);
    int64_t *flat = allocate(env, length * sizeof *flat);
    if (!flat) return NULL;
    values_flatten(&result, flat);
    jlongArray array = new_longs(env, flat, (jsize)length);
    free(flat);
    return array;
}

/* Batches. Outline.java, Padding.java and Draft.java have the order of the words. */

static void read_outline(JNIEnv *env, jlongArray array, ct_outline *outline) {
    jlong words[OUTLINE_FIELDS + CT_MAX_DIMS];
    (*env)->GetLongArrayRegion(env, array, 0, (*env)->GetArrayLength(env, array), words);
    *outline = (ct_outline){
        .ndim = (int32_t)words[0],
        .dtype = (ct_dtype)words[1],
        .uneven_axes = (uint32_t)words[2],
        .longest_row = words[3],
        .total_length = words[4],
        .rows_from = (void *)words[5],
        .rows_to = (void *)words[6],
    };
    memcpy(outline->extents, words + OUTLINE_FIELDS, (size_t)outline->ndim * sizeof *words);
}

static ct_padding padding_of(const ct_value *values) {
    return (ct_padding){
        .dtype = values[0],
        .pad_value = values[1],
        .dim = values[2],
        .length = values[3],
        .max_length = values[4],
        .multiple_of = values[5],
        .side = (ct_side)values[6].integer,
        .truncate = (ct_side)values[7].integer,
        .out = values[8].handle,
        .from_python = values[9].handle,
    };
}

static void write_draft(JNIEnv *env, const ct_draft *draft, jlongArray array) {
    enum { FIELDS = 7 };
    jlong words[FIELDS + 2 * CT_MAX_DIMS];
    jlong fields[FIELDS] = {
        draft->handle, draft->rows, (jlong)draft->data, draft->dtype, draft->ndim, draft->pads_left, draft->cuts_left,
    };
    memcpy(words, fields, sizeof fields);
    int axes = draft->ndim < 2 ? 2 : draft->ndim; /* ragged values have one axis less than their rows */
    for (int axis = 0; axis < axes; axis++) {
        words[FIELDS + 2 * axis] = axis < draft->ndim ? draft->shape[axis] : 0;
        words[FIELDS + 2 * axis + 1] = (jlong)draft->lengths[axis];
    }
    (*env)->SetLongArrayRegion(env, array, 0, FIELDS + 2 * axes, words);
}

static void open_batch(JNIEnv *env, const ct_outline *outline, jlongArray words, jint size, jlongArray draft_out) {
    arguments read;
    ct_padding padding;
    read.values = NULL;
    if (words) {
        if (!read_arguments(env, words, size, PADDING_FIELDS, &read)) return;
        padding = padding_of(read.values);
    }
    ct_draft draft;
    ct_status status = ct->open_batch(outline, words ? &padding : NULL, &draft);
    if (end_call(env, &read, status)) write_draft(env, &draft, draft_out);
}

NATIVE(void, openBatch, jlongArray measured, jlongArray words, jint size, jlongArray draft_out) {
    ct_outline outline;
    read_outline(env, measured, &outline);
    open_batch(env, &outline, words, size, draft_out);
}

NATIVE(void, openRows, jint dtype, jint rows, jint longest, jint longest_row, jlongArray words, jlongArray draft_out) {
    ct_outline outline;
    outline.ndim = 2, outline.dtype = dtype, outline.uneven_axes = 1 << 1, outline.longest_row = longest_row;
    outline.rows_from = outline.rows_to = NULL;
    outline.extents[0] = rows, outline.extents[1] = longest;
    open_batch(env, &outline, words, words ? (*env)->GetArrayLength(env, words) : 0, draft_out);
}

NATIVE(jlong, finishBatch, jlong handle) {
    ct_draft draft = {.handle = (ct_handle)handle};
    succeeded(env, ct->finish_batch(&draft, false));
    return (jlong)draft.rows;
}

NATIVE(jlong, pad, jlong data, jlongArray words, jint size) {
    arguments read;
    if (!read_arguments(env, words, size, PADDING_FIELDS, &read)) return 0;
    ct_padding padding = padding_of(read.values);
    ct_handle batch = 0;
    end_call(env, &read, ct->pad((ct_handle)data, &padding, &batch));
    return (jlong)batch;
}

NATIVE(jlong, values, jlong batch) {
    ct_handle values = 0;
    succeeded(env, ct->values((ct_handle)batch, &values));
    return (jlong)values;
}

NATIVE(jlong, mask, jlong batch, jint ndim, jint dtype) {
    ct_handle mask = 0;
    succeeded(env, ct->mask((ct_handle)batch, ndim, dtype, &mask));
    return (jlong)mask;
}

NATIVE(void, openRagged, jlongArray measured, jint dtype, jlongArray draft_out) {
    ct_outline outline;
    read_outline(env, measured, &outline);
    ct_draft draft;
    if (succeeded(env, ct->open_ragged(&outline, dtype, &draft))) write_draft(env, &draft, draft_out);
}

/* Tensors */

static void end_returned_loans(JNIEnv *env);

NATIVE(jlong, empty, jint dtype, jlongArray shape_array, jlongArray data_out) {
    int64_t shape[CT_MAX_DIMS];
    int32_t ndim = read_shape(env, shape_array, shape);
    ct_handle tensor;
    void *data;
    if (!succeeded(env, ct->empty(dtype, ndim, shape, &tensor, &data))) return 0;
    jlong address = (jlong)data;
    (*env)->SetLongArrayRegion(env, data_out, 0, 1, &address);
    return (jlong)tensor;
}

NATIVE(void, release, jlong handle) {
    ct->release(&(ct_handle){(ct_handle)handle}, 1);
    end_returned_loans(env);
}

NATIVE(void, releaseAll, jlongArray array, jint count) {
    ct_handle handles[STACK_WORDS];
    for (jint done = 0; done < count; done += STACK_WORDS) {
        jint step = count - done < STACK_WORDS ? count - done : STACK_WORDS;
        (*env)->GetLongArrayRegion(env, array, done, step, (jlong *)handles);
        ct->release(handles, step);
    }
    end_returned_loans(env);
}

/* A redeployed application drops its class loader, with the tensors in its static fields. */
static jobjectArray leases_at_unload;

NATIVE(void, endAtUnload, jobjectArray leases) { leases_at_unload = (*env)->NewGlobalRef(env, leases); }

JNIEXPORT void JNICALL JNI_OnUnload(JavaVM *jvm, void *reserved) {
    JNIEnv *env;
    if (!leases_at_unload || (*jvm)->GetEnv(jvm, (void **)&env, JNI_VERSION_1_8) != JNI_OK) return;
    for (jsize ledger = 0; ledger < (*env)->GetArrayLength(env, leases_at_unload); ledger++) {
        jlongArray pairs = (*env)->GetObjectArrayElement(env, leases_at_unload, ledger);
        for (jsize at = 0; pairs && at < (*env)->GetArrayLength(env, pairs); at += 2) {
            ct_handle pair[2];
            (*env)->GetLongArrayRegion(env, pairs, at, 2, (jlong *)pair);
            if (pair[0] && pair[1]) ct->unpin(pair[0]);
            if (pair[0] && !pair[1]) ct->release(pair, 1);
        }
        (*env)->DeleteLocalRef(env, pairs);
    }
    end_returned_loans(env);
    (*env)->DeleteGlobalRef(env, leases_at_unload);
    leases_at_unload = NULL;
}

/* Info.java has the order of the words. Those that do not fit the array are left out. */
static void write_info(JNIEnv *env, const ct_info *info, const ct_rows *rows, jlongArray array, jint room) {
    jlong words[INFO_FIELDS + 2 * CT_MAX_DIMS];
    words[0] = (jlong)info->data;
    words[1] = info->dtype | info->ndim << 8 | !!info->readonly << 16 | !!info->contiguous << 17;
    words[1] |= rows ? rows->layout << 18 : 0;
    words[2] = rows ? rows->count : 0;
    words[3] = rows ? (jlong)rows->bounds : 0;
    for (int axis = 0; axis < info->ndim; axis++) {
        words[INFO_FIELDS + 2 * axis] = info->shape[axis];
        words[INFO_FIELDS + 2 * axis + 1] = info->strides[axis];
    }
    jint size = INFO_FIELDS + 2 * info->ndim;
    (*env)->SetLongArrayRegion(env, array, 0, size < room ? size : room, words);
}

NATIVE(void, describe, jlong tensor, jboolean pin, jlongArray words, jint room) {
    ct_info info;
    if (succeeded(env, (pin ? ct->pin : ct->describe)((ct_handle)tensor, &info))) {
        write_info(env, &info, NULL, words, room);
    }
}

NATIVE(jboolean, tryPinRows, jlong handle, jlongArray words, jint room) {
    ct_rows rows;
    if (!ct->try_pin_rows((ct_handle)handle, &rows)) return false;
    write_info(env, &rows.values, &rows, words, room);
    return true;
}

NATIVE(jboolean, isTensor, jlong handle) {
    ct_info info;
    return ct->describe((ct_handle)handle, &info) == CT_OK;
}

NATIVE(void, unpin, jlong tensor) {
    ct->unpin((ct_handle)tensor);
    end_returned_loans(env);
}

NATIVE(jlong, convertChecked, jlong target, jint dtype, jlong source, jint source_dtype, jlong count) {
    int64_t misfit;
    ct_status status = ct->convert_checked((void *)target, dtype, (void *)source, source_dtype, count, &misfit);
    if (status == CT_OVERFLOW_ERROR) return misfit;
    succeeded(env, status);
    return -1;
}

NATIVE(jboolean, readElement, jlong source, jint source_dtype, jint dtype, jlongArray bits_out) {
    jlong bits = 0;
    int64_t misfit;
    if (ct->convert_checked(&bits, dtype, (void *)source, source_dtype, 1, &misfit) != CT_OK) return false;
    (*env)->SetLongArrayRegion(env, bits_out, 0, 1, &bits);
    return true;
}

#define INDEX_PARAMETERS jint count, jlong first, jlong second, jlong third, jlong fourth
#define INDEX (int64_t[]){first, second, third, fourth}, count
#define DECLINED ((jlong)0x800000005EE00001)

NATIVE(jlong, tryRead, jlong tensor, jint dtype, INDEX_PARAMETERS) {
    jlong bits = 0;
    return ct->try_read((ct_handle)tensor, INDEX, &bits, dtype, CT_ONE_ELEMENT) ? bits : DECLINED;
}

NATIVE(jboolean, tryWrite, jlong tensor, jint dtype, jlong bits, INDEX_PARAMETERS) {
    return ct->try_write((ct_handle)tensor, INDEX, &bits, dtype, CT_ONE_ELEMENT) != 0;
}

/* Beside a longer row, the general way costs little. */
#define MOST_ROW_ELEMENTS 2048

NATIVE(jboolean, tryWriteRow, jlong tensor, jint dtype, jarray row, jint length, INDEX_PARAMETERS) {
    if (length > MOST_ROW_ELEMENTS) return false;
    jlong room[MOST_ROW_ELEMENTS];
    void *copy = room;
    switch (dtype) {
        case CT_INT8: (*env)->GetByteArrayRegion(env, row, 0, length, copy); break;
        case CT_INT16: (*env)->GetShortArrayRegion(env, row, 0, length, copy); break;
        case CT_INT32: (*env)->GetIntArrayRegion(env, row, 0, length, copy); break;
        case CT_INT64: (*env)->GetLongArrayRegion(env, row, 0, length, copy); break;
        case CT_FLOAT32: (*env)->GetFloatArrayRegion(env, row, 0, length, copy); break;
        case CT_FLOAT64: (*env)->GetDoubleArrayRegion(env, row, 0, length, copy); break;
        default: return false;
    }
    return ct->try_write((ct_handle)tensor, INDEX, copy, dtype, length) != 0;
}

NATIVE(jint, promote, jint first, jint second) {
    ct_dtype result = first;
    succeeded(env, ct->promote(first, second, &result));
    return result;
}

NATIVE(jlong, address) { return (jlong)ct; }

NATIVE(jlong, liveHandles) { return ct->live_handles(); }

NATIVE(jlong, liveBytes) { return ct->live_bytes(); }

NATIVE(jlong, storageBytes, jlong tensor) { return ct->storage_bytes((ct_handle)tensor); }

NATIVE(jboolean, collectionIsDue, jlong loose_bytes, jlong allowance, jlong limit) {
    return ct->collection_is_due(CT_JAVA, loose_bytes, allowance, limit) != 0;
}

NATIVE(void, collected, jlong loose_bytes) { ct->collected(CT_JAVA, loose_bytes); }

/* Buffers */

NATIVE(jlong, allocate, jlong bytes) { return (jlong)allocate(env, (size_t)bytes); }

NATIVE(void, free, jlong address) { free((void *)address); }

NATIVE(jobject, newBuffer, jlong address, jint capacity) {
    return (*env)->NewDirectByteBuffer(env, (void *)address, capacity);
}

NATIVE(jlong, addressOf, jobject buffer) { return (jlong)(*env)->GetDirectBufferAddress(env, buffer); }

/* Keeps a Java buffer alive for a tensor. The tensor may die on a thread that the JVM does not
 * know, or after the JVM itself, so it only lists its loan; the next release from Java ends it. */
typedef struct loan {
    jobject buffer;
    struct loan *next;
} loan;

static _Atomic(loan *) returned_loans;

static void return_loan(void *context) {
    loan *returned = context;
    returned->next = atomic_load(&returned_loans);
    while (!atomic_compare_exchange_weak(&returned_loans, &returned->next, returned)) {}
}

static void end_returned_loans(JNIEnv *env) {
    if (!atomic_load(&returned_loans)) return;
    for (loan *next, *item = atomic_exchange(&returned_loans, NULL); item; item = next) {
        next = item->next;
        (*env)->DeleteGlobalRef(env, item->buffer);
        free(item);
    }
}

NATIVE(jlong, wrap, jobject buffer, jlong address, jint dtype, jlongArray shape_array, jboolean readonly) {
    int64_t shape[CT_MAX_DIMS];
    int32_t ndim = read_shape(env, shape_array, shape);
    loan *lent = allocate(env, sizeof *lent);
    if (!lent) return 0;
    lent->buffer = (*env)->NewGlobalRef(env, buffer);
    ct_handle tensor = 0;
    if (!lent->buffer) {
        free(lent);
        throw_error(env, CT_MEMORY_ERROR, "no memory is left to hold on to a buffer");
    } else if (!succeeded(env,
                          ct->wrap((void *)address, dtype, ndim, shape, readonly, return_loan, lent, &tensor))) {
        return_loan(lent);
    }
    return (jlong)tensor;
}
