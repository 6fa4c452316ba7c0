/* The native methods of org.ctensor.internal.ffi.Interpreter. Each gives a problem in UTF-8, or null. */
#include <string.h>

#include "system.h"
#include "table.h"

#define NATIVE(result, name, ...) \
    JNIEXPORT result JNICALL Java_org_ctensor_internal_ffi_Interpreter_##name(JNIEnv *env, jclass owner, ##__VA_ARGS__)

typedef struct {
    JNIEnv *env;
    jobject stream;
    jbyteArray piece;
} java_stream;

/* An exception stays pending, and is thrown in place of the problem that follows from it. */
static int32_t read_stream(void *context, void *buffer, int32_t capacity) {
    java_stream *from = context;
    JNIEnv *env = from->env;
    if ((*env)->ExceptionCheck(env)) return 0;
    if (!from->piece || (*env)->GetArrayLength(env, from->piece) < capacity) {
        if (!(from->piece = (*env)->NewByteArray(env, capacity))) return 0;
    }
    jclass type = (*env)->GetObjectClass(env, from->stream);
    jmethodID read = (*env)->GetMethodID(env, type, "read", "([BII)I");
    (*env)->DeleteLocalRef(env, type);
    jint count = read ? (*env)->CallIntMethod(env, from->stream, read, from->piece, 0, capacity) : 0;
    if ((*env)->ExceptionCheck(env) || count < 0) return 0;
    (*env)->GetByteArrayRegion(env, from->piece, 0, count, buffer);
    return count;
}

static jbyteArray run(JNIEnv *env, bool step(const ct_host *, ct_message *), jobject runtime) {
    ct_message problem;
    ct_host host = {
        .library = "ctensor.jar",
        .command = "classpath",
        .carrier = "org.ctensor:ctensor-runtime-" CTENSOR_PLATFORM,
        .setting = system_setting,
        .read_runtime = runtime ? read_stream : NULL,
        .context = &(java_stream){.env = env, .stream = runtime},
    };
    if (step(&host, &problem) || (*env)->ExceptionCheck(env)) return NULL;
    return new_bytes(env, problem.text, strlen(problem.text));
}

static bool bind_table(const ct_host *host, ct_message *problem) { return (ct = ct_start(host, problem)); }

NATIVE(jbyteArray, start, jobject runtime) { return run(env, bind_table, runtime); }

NATIVE(jbyteArray, unpack, jobject runtime) { return run(env, ct_unpack, runtime); }
