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
    if (status != CT_OK) throw_error(env, status, ct->last_error());
    return status == CT_OK;
}

static void *allocate(JNIEnv *env, size_t bytes) {
    void *memory = calloc(1, bytes);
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

static bool call(JNIEnv *env, jlong function, jlongArray array, jint size, jint count,
                 ct_value *result) {
    int64_t on_stack[STACK_WORDS];
    int64_t *words = size <= STACK_WORDS ? on_stack : allocate(env, (size_t)size * sizeof *words);
    if (!words) return false;
    (*env)->GetLongArrayRegion(env, array, 0, size, (jlong *)words);
    values_link((ct_value *)words, (size_t)count, words);
    ct_status status = ct->call((ct_function)function, (ct_value *)words, count, result);
    if (words != on_stack) free(words);
    return succeeded(env, status);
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

/* Tensors */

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

NATIVE(void, release, jlong handle) { ct->release(&(ct_handle){(ct_handle)handle}, 1); }

NATIVE(void, releaseAll, jlongArray array, jint count) {
    ct_handle handles[STACK_WORDS];
    for (jint done = 0; done < count; done += STACK_WORDS) {
        jint step = count - done < STACK_WORDS ? count - done : STACK_WORDS;
        (*env)->GetLongArrayRegion(env, array, done, step, (jlong *)handles);
        ct->release(handles, step);
    }
}

NATIVE(jlongArray, describe, jlong tensor, jboolean pin) {
    ct_info info;
    if (!succeeded(env, (pin ? ct->pin : ct->describe)((ct_handle)tensor, &info))) return NULL;
    int64_t words[INFO_FIELDS + 2 * CT_MAX_DIMS];
    words[0] = (int64_t)info.data;
    words[1] = info.dtype;
    words[2] = info.readonly;
    words[3] = info.contiguous;
    for (int axis = 0; axis < info.ndim; axis++) {
        words[INFO_FIELDS + axis] = info.shape[axis];
        words[INFO_FIELDS + info.ndim + axis] = info.strides[axis];
    }
    jlongArray array = new_longs(env, words, INFO_FIELDS + 2 * info.ndim);
    if (!array && pin) ct->unpin((ct_handle)tensor);
    return array;
}

NATIVE(void, unpin, jlong tensor) { ct->unpin((ct_handle)tensor); }

NATIVE(void, convert, jlong target, jint target_dtype, jlong source, jint source_dtype, jlong count) {
    succeeded(env, ct->convert((void *)target, target_dtype, (void *)source, source_dtype, count));
}

NATIVE(jlong, readElement, jlong source, jint source_dtype, jint dtype) {
    jlong bits = 0;
    succeeded(env, ct->convert(&bits, dtype, (void *)source, source_dtype, 1));
    return bits;
}

NATIVE(jint, promote, jint first, jint second) {
    ct_dtype result = first;
    succeeded(env, ct->promote(first, second, &result));
    return result;
}

NATIVE(jlong, liveHandles) { return ct->live_handles(); }

NATIVE(jlong, liveBytes) { return ct->live_bytes(); }

/* Buffers */

NATIVE(jobject, newBuffer, jlong address, jint capacity) {
    return (*env)->NewDirectByteBuffer(env, (void *)address, capacity);
}

NATIVE(jlong, addressOf, jobject buffer) { return (jlong)(*env)->GetDirectBufferAddress(env, buffer); }

/* Keeps a Java buffer alive for a tensor. The tensor may die on a thread that the JVM does not
 * know, or after the JVM itself, so it only lists its loan; a Java thread ends it later. */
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

NATIVE(void, dropReturnedBuffers) {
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
