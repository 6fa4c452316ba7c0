/* The table's entries. They check pointers, resolve pins and take the GIL; table.pyx does the rest. */
#ifndef CT_ENTRIES_H
#define CT_ENTRIES_H

#include <Python.h>

#include "ctensor.h"

#define CT_CLOSED_MESSAGE "the tensor is closed: its handle was released, or never was valid"

typedef void (*ct_release_memory)(void *context);

typedef struct ct_core {
    /* Called with the GIL. */
    ct_status (*lookup)(const char *name, const char *keywords, ct_function *function);
    ct_status (*call)(ct_function function, const ct_value *args, int32_t count, ct_value *result);
    ct_status (*empty)(ct_dtype dtype, int32_t ndim, const int64_t *shape, ct_handle *tensor, void **data);
    ct_status (*wrap)(void *data, ct_dtype dtype, int32_t ndim, const int64_t *shape, int32_t readonly,
                      ct_release_memory release, void *context, ct_handle *tensor);
    void (*prepare_exit)(void);
    ct_status (*open_batch)(const ct_outline *outline, const ct_padding *padding, ct_draft *draft);
    ct_status (*finish_batch)(ct_draft *draft, int32_t padded);
    ct_status (*pad)(ct_handle rows, const ct_padding *padding, ct_rows *batch);
    ct_status (*mask)(ct_handle batch, int32_t ndim, ct_dtype dtype, ct_handle *tensor);
    ct_status (*open_ragged)(const ct_outline *outline, ct_dtype dtype, ct_draft *draft);
    ct_status (*index)(ct_handle tensor, const ct_value *items, int32_t count, ct_handle *result);
    ct_status (*assign)(ct_handle tensor, const ct_value *items, int32_t count, const ct_value *value);

    /* Called without it. */
    ct_status (*describe)(PyObject *object, ct_info *info);
    void (*convert)(char *target, int target_dtype, const char *source, int source_dtype, int64_t count);
    int64_t (*convert_checked)(char *target, int target_dtype, const char *source, int source_dtype,
                               int64_t count); /* gives the position of a misfit, or `count` */
    int (*hollow)(PyObject *object);
    void *(*refill)(PyObject *tensor, ct_dtype dtype, int32_t ndim, const int64_t *shape); /* or NULL */
    int64_t (*storage_bytes)(PyObject *object);
    int (*promote)(int first, int second); /* negative if they have no common dtype */
    int64_t (*live_bytes)(void);
} ct_core;

/* `package_version` must last as long as the process. */
const ct_table *ct_make_table(const ct_core *core, const char *package_version, PyObject *does_nothing);

#endif
