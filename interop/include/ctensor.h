/* The C table: all that a host runtime needs to call ctensor.
 *
 * With Python running and the GIL held once:
 *
 *     const ct_table *ct = PyCapsule_Import(CT_CAPSULE_NAME, 0);
 *
 * From then on any thread may call any entry, with or without the GIL. No Python exception and no
 * abort crosses the table. The table only grows: entries and numbers never move or change meaning.
 */
#ifndef CTENSOR_H
#define CTENSOR_H

#include <stdint.h>

#define CT_CAPSULE_NAME "ctensor._C_API"
#define CT_TABLE_VERSION 3
#define CT_MAX_DIMS 32

/* Names a tensor, batch or other object. Zero is never valid, and a released handle stays invalid. */
typedef uint64_t ct_handle;

typedef int32_t ct_status;
enum {
    CT_OK = 0,
    CT_RAGGED_ERROR = 1,
    CT_SHAPE_ERROR = 2,
    CT_TYPE_ERROR = 3,
    CT_VALUE_ERROR = 4, /* a write to read-only memory, among others */
    CT_INDEX_ERROR = 5,
    CT_MEMORY_ERROR = 6,
    CT_CLOSED_ERROR = 7, /* the handle was released */
    CT_OVERFLOW_ERROR = 8,
    CT_ZERO_DIVISION_ERROR = 9,
    CT_IO_ERROR = 10,
    CT_RUNTIME_ERROR = 11
};

typedef int32_t ct_dtype;
enum {
    CT_NO_DTYPE = -2, /* only where a field says so */
    CT_BOOL = 0,
    CT_UINT8 = 1,
    CT_INT8 = 2,
    CT_INT16 = 3,
    CT_INT32 = 4,
    CT_INT64 = 5,
    CT_FLOAT16 = 6,
    CT_BFLOAT16 = 7,
    CT_FLOAT32 = 8,
    CT_FLOAT64 = 9,
    CT_UINT16 = 10,
    CT_UINT32 = 11,
    CT_UINT64 = 12
};

/* What a ct_value holds, and in which of its fields. */
enum {
    CT_VALUE_NONE = 0,
    CT_VALUE_BOOL = 1,     /* integer */
    CT_VALUE_INT = 2,      /* integer */
    CT_VALUE_UINT = 3,     /* integer, read as unsigned */
    CT_VALUE_FLOAT = 4,    /* real */
    CT_VALUE_DTYPE = 5,    /* integer */
    CT_VALUE_HANDLE = 6,   /* handle */
    CT_VALUE_TEXT = 7,     /* items: count bytes of UTF-8 */
    CT_VALUE_INTS = 8,     /* items: count int64_t, passed as a tuple */
    CT_VALUE_LIST = 9,     /* items: count ct_value, passed as a tuple */
    CT_VALUE_SLICE = 10,   /* items: three ct_value, each NONE or INT */
    CT_VALUE_ELLIPSIS = 11,
    CT_VALUE_MAP = 12,     /* items: count pairs of ct_value, a TEXT key and its value */
    CT_VALUE_POSITIONS = 13 /* items: count int64_t, passed as a tensor: the quick way to index by a few */
};

typedef struct ct_value {
    int32_t kind;
    int32_t count;
    union {
        int64_t integer;
        double real;
        ct_handle handle;
        const void *items;
    };
} ct_value;

typedef struct ct_info {
    void *data; /* the first element */
    ct_dtype dtype;
    int32_t ndim;
    int32_t readonly;
    int32_t contiguous;
    int64_t shape[CT_MAX_DIMS];
    int64_t strides[CT_MAX_DIMS]; /* in elements; may be zero or negative */
} ct_info;

typedef int32_t ct_language;
enum { CT_PYTHON = 0, CT_JAVA = 1, CT_CSHARP = 2 };

typedef int32_t ct_side;
enum { CT_SIDE_DEFAULT = 0, CT_SIDE_RIGHT = 1, CT_SIDE_LEFT = 2 };

/* The options of `ctensor.batch`. Each has its default where it is zero. */
typedef struct ct_padding {
    ct_value dtype;       /* NONE or DTYPE */
    ct_value pad_value;   /* NONE, a number, or the HANDLE of one */
    ct_value dim;         /* NONE, INT or INTS */
    ct_value length;      /* NONE, INT, or INTS with one for each `dim` */
    ct_value max_length;  /* likewise */
    ct_value multiple_of; /* likewise */
    ct_side side;
    ct_side truncate;
    ct_handle out;
    ct_handle from_python; /* the options of a call that began in Python. They replace all but `dtype` */
} ct_padding;

/* What a host measured of its nested data. */
typedef struct ct_outline {
    int32_t ndim;
    ct_dtype dtype;        /* of the elements, or CT_NO_DTYPE if nothing tells */
    uint32_t uneven_axes;  /* a bit for each axis on which lengths differ */
    int64_t longest_row;   /* its number, for errors */
    int64_t total_length;  /* of all rows on axis 1; only `open_ragged` reads it */
    const void *rows_from; /* the span of addresses that holds every row outside the host's heap, */
    const void *rows_to;   /* or both NULL. With it, rows may lie in `out` */
    int64_t extents[CT_MAX_DIMS]; /* the longest length on each axis */
} ct_outline;

/* Contiguous memory in which a host writes its rows. A node's cell is its row-major position among the axes
 * before its own, in `shape`. To give up, release both handles; one that is not in use is zero. */
typedef struct ct_draft {
    ct_handle handle; /* keeps the memory alive until there are `rows` */
    ct_handle rows;   /* the result: a Batch or a Ragged */
    void *data;
    ct_dtype dtype;
    int32_t ndim;
    uint32_t pads_left;  /* a bit for each axis on which a short row lies at the far end */
    uint32_t cuts_left;  /* a bit for each axis on which a long row loses its start, and not its end */
    int64_t pad_element; /* its first bytes in memory are one element of padding */
    int64_t shape[CT_MAX_DIMS];
    int64_t *lengths[CT_MAX_DIMS]; /* where not NULL, takes the kept length of each node of the axis, by cell */
} ct_draft;

typedef int32_t ct_layout;
enum {
    CT_END_TO_END = 0,   /* `bounds` has count + 1 offsets on axis 0 of the values */
    CT_PADDED_RIGHT = 1, /* `bounds` has count lengths on axis 1 of the values */
    CT_PADDED_LEFT = 2   /* likewise, and each row ends at the far edge */
};

/* Rows of one uneven axis. Check each bound against the shape before you follow it: a mapped file may change. */
typedef struct ct_rows {
    ct_layout layout;
    int64_t count;
    const int64_t *bounds;
    ct_info values;
} ct_rows;

/* As the `length` of `try_read` and `try_write`: an element, and not a row of one. */
#define CT_ONE_ELEMENT (-1)

/* A function of the Python API, found by `lookup`. It lives as long as the process. */
typedef const struct ct_function *ct_function;

typedef struct ct_table {
    uint32_t version; /* the CT_TABLE_VERSION that the package was built with */
    uint32_t size;    /* of this struct, in bytes */
    const char *package_version;

    /* The UTF-8 message of this thread's last failure; valid until its next failure. */
    const char *(*last_error)(void);

    /* Finds a public dotted name below `ctensor`: "zeros", "Tensor.add", "nn.functional.pad". A
     * property ("Tensor.T") is called with its object. `keywords` is NULL, or names the last
     * arguments of each call: "dim,keepdim". */
    ct_status (*lookup)(const char *name, const char *keywords, ct_function *function);

    /* The caller owns each handle in `result`. Its `items` are valid until this thread's next call. */
    ct_status (*call)(ct_function function, const ct_value *args, int32_t count, ct_value *result);

    /* A new contiguous tensor whose elements are not set. */
    ct_status (*empty)(ct_dtype dtype, int32_t ndim, const int64_t *shape, ct_handle *tensor, void **data);

    /* A contiguous tensor on the caller's memory. After success, `release(context)` runs once, on
     * any thread, when the last view is gone; it must not call the table. */
    ct_status (*wrap)(void *data, ct_dtype dtype, int32_t ndim, const int64_t *shape, int32_t readonly,
                      void (*release)(void *context), void *context, ct_handle *tensor);

    /* Invalid handles are passed over. A call or pin in progress keeps its object alive. */
    void (*release)(const ct_handle *handles, int64_t count);

    /* Runs Python's exit functions and flushes its streams, without finalising it. */
    void (*prepare_exit)(void);

    /* The entries below do not wait for the GIL, except for an `unpin` that frees its tensor. */

    ct_status (*describe)(ct_handle tensor, ct_info *info);

    /* As `describe`, and `info->data` stays valid until `unpin`, even past `release`. */
    ct_status (*pin)(ct_handle tensor, ct_info *info);
    void (*unpin)(ct_handle tensor);

    /* Casts `count` adjacent elements, as `Tensor.to` does. The two ranges must not overlap. */
    ct_status (*convert)(void *target, ct_dtype target_dtype, const void *source, ct_dtype source_dtype,
                         int64_t count);

    /* The dtype of nested data that holds elements of both dtypes. */
    ct_status (*promote)(ct_dtype first, ct_dtype second, ct_dtype *result);

    int64_t (*live_handles)(void);
    int64_t (*live_bytes)(void); /* that live tensors hold, their own or shared. Both counts are slow to read */

    /* Since version 2. Those up to `assign` may wait for the GIL. */

    /* Checks the options, which may be NULL, against the outline, and makes room for a padded batch. Most small
     * ones are padded at once: the draft then has its `rows` and no `handle`, and need not be finished. */
    ct_status (*open_batch)(const ct_outline *outline, const ct_padding *padding, ct_draft *draft);

    /* Pads around the rows, unless `padded` says that the host did. Releases the handle, also on failure. */
    ct_status (*finish_batch)(ct_draft *draft, int32_t padded);

    /* Pads a Ragged, a tensor or any other object that `ctensor.batch` takes. */
    ct_status (*pad)(ct_handle rows, const ct_padding *padding, ct_handle *batch);

    /* As `Batch.values`. */
    ct_status (*values)(ct_handle batch, ct_handle *tensor);

    /* As `Batch.mask`. An `ndim` of zero is the default. */
    ct_status (*mask)(ct_handle batch, int32_t ndim, ct_dtype dtype, ct_handle *tensor);

    /* Makes room for rows end to end; `dtype` may be CT_NO_DTYPE. The host writes the values to `draft->data`,
     * and where each row ends to `draft->lengths[1]`. The draft has its `rows` at once. */
    ct_status (*open_ragged)(const ct_outline *outline, ct_dtype dtype, ct_draft *draft);

    /* `tensor[items]`. If the first item is TEXT, it is an index string, and the rest are its arguments. */
    ct_status (*index)(ct_handle tensor, const ct_value *items, int32_t count, ct_handle *result);

    /* `tensor[items] = value`, with the items of `index`. */
    ct_status (*assign)(ct_handle tensor, const ct_value *items, int32_t count, const ct_value *value);

    /* As `convert`, by the rule for making a tensor: CT_OVERFLOW_ERROR for a value outside the range of an
     * integer type, with its position in `misfit`. What was then written is not defined. */
    ct_status (*convert_checked)(void *target, ct_dtype target_dtype, const void *source, ct_dtype source_dtype,
                                 int64_t count, int64_t *misfit);

    /* The size of all the memory that a tensor or rows keep alive, their own or shared; else zero. */
    int64_t (*storage_bytes)(ct_handle tensor);

    /* As `last_error`, with options, functions, dtypes and values spelled as in that language. */
    const char *(*last_error_in)(ct_language language);

    /* Since version 3. None of them waits for the GIL. */

    /* Copies out `tensor[index]`, which is one element or a row of `length`. Gives zero, and copies nothing, where
     * `index` must decide: for a bad handle or index, a row with gaps or of another dtype, and an element that
     * `dtype` would change. Only float64 is rounded, to float32. */
    int32_t (*try_read)(ct_handle tensor, const int64_t *index, int32_t count, void *target, ct_dtype dtype,
                        int64_t length);

    /* The reverse, which leaves the same cases, and read-only memory, to `assign`. */
    int32_t (*try_write)(ct_handle tensor, const int64_t *index, int32_t count, const void *source, ct_dtype dtype,
                         int64_t length);

    /* Whether the host should now collect its garbage, and release the handles that it finds there. That is so when
     * memory outside its scopes has grown by `allowance` and by a quarter since the last collection, or when all
     * memory has passed `limit` and twice what any collection left. `loose_bytes` is the host's own sum for what is
     * outside its scopes, or -1 to count everything. As slow as `live_bytes`. */
    int32_t (*collection_is_due)(ct_language host, int64_t loose_bytes, int64_t allowance, int64_t limit);

    /* Comes after each collection, once its handles are released. */
    void (*collected)(ct_language host, int64_t loose_bytes);

    /* As `pin`, for a Ragged of one uneven axis or a Batch with lengths on axis 1 alone. For any other handle it
     * gives zero, and pins nothing. */
    int32_t (*try_pin_rows)(ct_handle rows, ct_rows *info);
} ct_table;

#endif
