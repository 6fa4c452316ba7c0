/* What table.pyx does for the C files of this folder. */
#ifndef CT_CORE_H
#define CT_CORE_H

#include <Python.h>

#include "ctensor.h"
#include "slots.h"

#define CT_CLOSED_MESSAGE "the tensor is closed: its handle was released, or never was valid"
#define CT_NO_TENSOR_MESSAGE "the handle does not name a tensor"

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
    ct_status (*pad)(ct_handle rows, const ct_padding *padding, ct_handle *batch);
    ct_status (*values)(ct_handle batch, ct_handle *tensor);
    ct_status (*mask)(ct_handle batch, int32_t ndim, ct_dtype dtype, ct_handle *tensor);
    ct_status (*open_ragged)(const ct_outline *outline, ct_dtype dtype, ct_draft *draft);
    ct_status (*index)(ct_handle tensor, const ct_value *items, int32_t count, ct_handle *result);
    ct_status (*assign)(ct_handle tensor, const ct_value *items, int32_t count, const ct_value *value);
    int (*clothe)(ct_content *bare); /* sets its object; negative, with an exception, on failure */

    /* Called without it. */
    ct_status (*describe)(PyObject *object, ct_info *info);
    int (*describe_rows)(PyObject *object, ct_rows *info); /* zero for what `try_pin_rows` declines */
    void (*convert)(char *target, int target_dtype, const char *source, int source_dtype, int64_t count);
    int64_t (*convert_checked)(char *target, int target_dtype, const char *source, int source_dtype,
                               int64_t count); /* gives the position of a misfit, or `count` */
    PyObject *(*values_in)(PyObject *batch); /* borrowed */
    char *(*allocate)(ct_block *block, int64_t size);
    void (*free)(ct_block *block, int64_t size);
    int64_t (*storage_bytes)(PyObject *object);
    int (*promote)(int first, int second); /* negative if they have no common dtype */
    int64_t (*live_bytes)(void);
} ct_core;

extern ct_core ct_the_core;

/* Comes once the core is set. `package_version` must last as long as the process. */
const ct_table *ct_make_table(const char *package_version, PyObject *does_nothing);

#endif
