#include "core.h"

#include <string.h>

#include "bare.h"
#include "ctensor/_pack/fill.h"
#include "ctensor/_runtime/dtype_table.h"
#include "parts.h"

/* Up to here, writing padding under the rows too costs less than a second call. */
enum { MOST_BYTES = 64 << 10 };

static bool allocate(ct_bare_memory *memory, int64_t size) {
    memory->size = size;
    return size <= MOST_BYTES && (memory->data = ct_the_core.allocate(&memory->block, size));
}

void ct_bare_free(ct_bare *bare) {
    ct_the_core.free(&bare->values.block, bare->values.size);
    if (bare->lengths.data) ct_the_core.free(&bare->lengths.block, bare->lengths.size);
}

bool ct_bare_tensor(ct_bare *tensor, ct_dtype dtype, int32_t ndim, const int64_t *shape) {
    if (ndim > CT_BARE_DIMS) return false;
    int64_t size = ct_itemsize(dtype);
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 1 || shape[axis] > MOST_BYTES || (size *= shape[axis]) > MOST_BYTES) return false;
        tensor->shape[axis] = shape[axis];
    }
    tensor->dtype = dtype;
    tensor->ndim = ndim;
    tensor->is_ragged = false;
    tensor->lengths = (ct_bare_memory){0};
    return allocate(&tensor->values, size);
}

void ct_bare_describe(const ct_bare *bare, ct_info *values) {
    values->data = bare->values.data;
    values->dtype = bare->dtype;
    values->ndim = bare->ndim;
    values->readonly = false;
    values->contiguous = true;
    int64_t stride = 1;
    for (int axis = bare->ndim - 1; axis >= 0; stride *= bare->shape[axis--]) {
        values->shape[axis] = bare->shape[axis];
        values->strides[axis] = stride;
    }
}

bool ct_bare_describe_rows(const ct_bare *bare, ct_rows *rows) {
    if (!bare->lengths.data) return false;
    rows->layout = bare->is_ragged ? CT_END_TO_END : bare->pads_left ? CT_PADDED_LEFT : CT_PADDED_RIGHT;
    rows->count = bare->lengths.size / sizeof(int64_t) - bare->is_ragged;
    rows->bounds = (const int64_t *)bare->lengths.data;
    ct_bare_describe(bare, &rows->values);
    return true;
}

/* Gives zero for an option that is not set, and -1 for an unusual one. */
static int64_t small_count(const ct_value *option) {
    if (option->kind == CT_VALUE_NONE) return 0;
    return option->kind == CT_VALUE_INT && option->integer > 0 && option->integer <= MOST_BYTES ? option->integer : -1;
}

/* The size of axis 1, or zero. */
static int64_t width_for(int64_t longest, const ct_padding *padding) {
    int64_t length = small_count(&padding->length), most = small_count(&padding->max_length);
    int64_t multiple = small_count(&padding->multiple_of), bound = length + most;
    if ((length | most | multiple) < 0 || (length && most) || (multiple && bound % multiple)) return 0;
    if (bound && longest > bound) return padding->truncate == CT_SIDE_DEFAULT ? 0 : bound;
    if (longest < 1 || longest > MOST_BYTES) return 0;
    return length ? length : multiple ? (longest + multiple - 1) / multiple * multiple : longest;
}

static bool store_pad_value(const ct_value *value, ct_dtype dtype, int64_t *element) {
    *element = 0;
    if (value->kind != CT_VALUE_INT && value->kind != CT_VALUE_FLOAT) return value->kind == CT_VALUE_NONE;
    if (value->integer == 0) return true;
    return ct_cast_exactly(element, dtype, &value->integer, value->kind == CT_VALUE_INT ? CT_INT64 : CT_FLOAT64);
}

static ct_dtype dtype_for(const ct_outline *outline, const ct_value *asked) {
    if (asked->kind == CT_VALUE_NONE) return outline->dtype;
    bool is_dtype = asked->kind == CT_VALUE_DTYPE && asked->integer >= 0 && asked->integer < CT_CODE_COUNT;
    return is_dtype ? asked->integer : CT_NO_DTYPE;
}

static bool is_side(ct_side side) { return side >= CT_SIDE_DEFAULT && side <= CT_SIDE_LEFT; }

static bool pads_only_axis_1(const ct_outline *outline, const ct_padding *padding) {
    int64_t dim = small_count(&padding->dim);
    return outline->ndim >= 2 && outline->ndim <= CT_BARE_DIMS && !(outline->uneven_axes & ~(1u << 1)) &&
           (dim == 0 || dim == 1) && is_side(padding->side) && is_side(padding->truncate);
}

bool ct_bare_batch(ct_bare *batch, const ct_outline *outline, const ct_padding *padding, ct_draft *draft) {
    ct_dtype dtype = dtype_for(outline, &padding->dtype);
    if (padding->out || padding->from_python || dtype == CT_NO_DTYPE || !pads_only_axis_1(outline, padding) ||
        !store_pad_value(&padding->pad_value, dtype, &draft->pad_element)) {
        return false;
    }
    for (int axis = 0; axis < outline->ndim; axis++) {
        draft->shape[axis] = axis == 1 ? width_for(outline->extents[1], padding) : outline->extents[axis];
        draft->lengths[axis] = NULL;
    }
    if (!ct_bare_tensor(batch, dtype, outline->ndim, draft->shape)) return false;
    if (!allocate(&batch->lengths, draft->shape[0] * sizeof(int64_t))) {
        ct_bare_free(batch);
        return false;
    }
    batch->pads_left = padding->side == CT_SIDE_LEFT;
    ct_filler filler;
    ct_prepare_filler(&filler, (const char *)&draft->pad_element, ct_itemsize(dtype));
    ct_fill_bytes(&filler, batch->values.data, batch->values.size);
    draft->lengths[1] = memset(batch->lengths.data, 0, batch->lengths.size);
    draft->data = batch->values.data;
    draft->dtype = dtype;
    draft->ndim = outline->ndim;
    draft->pads_left = batch->pads_left << 1;
    draft->cuts_left = (padding->truncate == CT_SIDE_LEFT) << 1;
    return true;
}

bool ct_bare_ragged(ct_bare *rows, const ct_outline *outline, ct_dtype dtype, ct_draft *draft) {
    int64_t count = outline->extents[0];
    dtype = dtype == CT_NO_DTYPE ? outline->dtype : dtype;
    if (dtype == CT_NO_DTYPE || !pads_only_axis_1(outline, &(ct_padding){0}) || count < 1 || count > MOST_BYTES) {
        return false;
    }
    for (int axis = 0; axis < outline->ndim - 1; axis++) {
        draft->shape[axis] = axis ? outline->extents[axis + 1] : outline->total_length;
        draft->lengths[axis] = NULL;
    }
    if (!ct_bare_tensor(rows, dtype, outline->ndim - 1, draft->shape)) return false;
    if (!allocate(&rows->lengths, (count + 1) * sizeof(int64_t))) {
        ct_bare_free(rows);
        return false;
    }
    rows->is_ragged = true;
    draft->lengths[1] = (int64_t *)memset(rows->lengths.data, 0, rows->lengths.size) + 1;
    draft->data = rows->values.data;
    draft->dtype = dtype;
    draft->ndim = outline->ndim - 1;
    draft->pad_element = draft->pads_left = draft->cuts_left = 0;
    return true;
}

bool ct_bare_mask(ct_bare *mask, const ct_bare *batch, ct_dtype dtype) {
    int64_t rows = batch->shape[0], width = batch->shape[1], size = ct_itemsize(dtype);
    if (!ct_bare_tensor(mask, dtype, 2, (int64_t[]){rows, width})) return false;
    uint64_t one = 1;
    if (size > 1) ct_the_core.convert((char *)&one, dtype, "\1", CT_BOOL, 1);
    ct_filler ones;
    ct_prepare_filler(&ones, (const char *)&one, size);
    char *line = memset(mask->values.data, 0, mask->values.size);
    for (int64_t row = 0; row < rows; row++, line += width * size) {
        int64_t length = ((const int64_t *)batch->lengths.data)[row];
        length = length < 0 ? 0 : length < width ? length : width;
        ct_fill_bytes(&ones, line + (batch->pads_left ? width - length : 0) * size, length * size);
    }
    return true;
}
