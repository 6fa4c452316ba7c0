/* What the start-up code shares with the methods of Table. */
#ifndef CTENSOR_TABLE_H
#define CTENSOR_TABLE_H

#include <jni.h>
#include <stddef.h>

#include "ctensor.h"

/* Start-up sets it, before any method of Table runs. */
extern const ct_table *ct;

jbyteArray new_bytes(JNIEnv *env, const char *bytes, size_t count);

/* Throws the Java exception that stands for a status. */
void throw_error(JNIEnv *env, ct_status status, const char *message);

#endif
