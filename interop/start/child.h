/* Runs a program, with no shell. */
#ifndef CTENSOR_START_CHILD_H
#define CTENSOR_START_CHILD_H

#include <stddef.h>

/* Gives what the program printed on both streams, for the caller to free; or NULL, with errno set. */
char *child_output(char *const arguments[], size_t *length);

#endif
