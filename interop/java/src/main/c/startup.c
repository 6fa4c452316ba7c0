/* The native methods of org.ctensor.internal.ffi.Interpreter. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "child.h"
#include "python.h"
#include "table.h"

#define NATIVE(result, name, ...) \
    JNIEXPORT result JNICALL Java_org_ctensor_internal_ffi_Interpreter_##name(JNIEnv *env, jclass owner, ##__VA_ARGS__)

NATIVE(jstring, libraryVersion) { return (*env)->NewStringUTF(env, CTENSOR_VERSION); }

NATIVE(jboolean, isPythonRunning) { return python_is_running(); }

NATIVE(jbyteArray, askPython, jbyteArray command_and_script) {
    jbyte *bytes = (*env)->GetByteArrayElements(env, command_and_script, NULL);
    if (!bytes) return NULL;
    char *command = (char *)bytes;
    size_t length;
    char *output = child_output((char *[]){command, "-I", "-S", "-c", command + strlen(command) + 1, NULL}, &length);
    if (!output) throw_error(env, CT_RUNTIME_ERROR, strerror(errno));
    (*env)->ReleaseByteArrayElements(env, command_and_script, bytes, JNI_ABORT);
    jbyteArray array = output ? new_bytes(env, output, length) : NULL;
    free(output);
    return array;
}

NATIVE(void, startPython, jbyteArray paths) {
    jbyte *bytes = (*env)->GetByteArrayElements(env, paths, NULL);
    if (!bytes) return;
    const char *library = (const char *)bytes;
    python_problem problem;
    bool started = python_start(library, library + strlen(library) + 1, &problem);
    (*env)->ReleaseByteArrayElements(env, paths, bytes, JNI_ABORT);
    if (!started) throw_error(env, CT_RUNTIME_ERROR, problem.text);
}

NATIVE(jstring, importPackage) {
    python_problem problem;
    ct = python_import_table(&problem);
    if (ct) return (*env)->NewStringUTF(env, ct->package_version);
    throw_error(env, CT_RUNTIME_ERROR, problem.text);
    return NULL;
}

NATIVE(void, prepareExit) { ct->prepare_exit(); }
