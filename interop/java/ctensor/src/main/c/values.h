/* Values cross JNI as one long[]: ct_value structs, whose `items` count words from the array's start. */
#ifndef CTENSOR_JNI_VALUES_H
#define CTENSOR_JNI_VALUES_H

#include <stddef.h>

#include "ctensor.h"

/* Turns the offsets of `count` values, and of all that they hold, into pointers. */
void values_link(ct_value *values, size_t count, int64_t *words);

/* The words that `value` takes, with all that it holds. */
size_t values_measure(const ct_value *value);

/* Copies `value` and all that it holds into `words`, which is zeroed and has the measured length. */
void values_flatten(const ct_value *value, int64_t *words);

#endif
