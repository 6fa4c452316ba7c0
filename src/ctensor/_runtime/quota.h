/* How much memory and CPU this process may use, by its cgroup and all those above it.
 *
 * `root` is "" for this machine, or a folder that is laid out like its /proc and /sys. */
#ifndef CT_QUOTA_H
#define CT_QUOTA_H

#include <stdint.h>

/* The bytes that it can still touch before it is killed; INT64_MAX if nothing tells. */
int64_t ct_quota_free_bytes(const char *root);

/* The cores' worth of time that it gets, rounded up; INT64_MAX if there is no limit. */
int64_t ct_quota_cores(const char *root);

#endif
