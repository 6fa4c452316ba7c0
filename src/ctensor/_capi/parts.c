#include "core.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "ctensor/_runtime/dtype_table.h"
#include "parts.h"

/* NULL unless the index is in range, and leaves one element or a contiguous row of that length. */
static inline char *find(const ct_info *tensor, const int64_t *index, int32_t count, int64_t length) {
    bool is_element = count == tensor->ndim && (length == 1 || length == CT_ONE_ELEMENT);
    if (!is_element && !(count == tensor->ndim - 1 && tensor->shape[count] == length && tensor->strides[count] == 1)) {
        return NULL;
    }
    int64_t offset = 0;
    for (int axis = 0; axis < count; axis++) {
        int64_t place = index[axis] < 0 ? index[axis] + tensor->shape[axis] : index[axis];
        if (place < 0 || place >= tensor->shape[axis]) return NULL;
        offset += place * tensor->strides[axis];
    }
    return (char *)tensor->data + offset * ct_itemsize(tensor->dtype);
}

bool ct_cast_exactly(void *target, ct_dtype target_dtype, const void *source, ct_dtype source_dtype) {
    int64_t back;
    return ct_the_core.convert_checked(target, target_dtype, source, source_dtype, 1) == 1 &&
           ct_the_core.convert_checked((char *)&back, source_dtype, target, target_dtype, 1) == 1 &&
           memcmp(&back, source, ct_itemsize(source_dtype)) == 0;
}

static inline void move(void *target, const void *source, size_t size) {
    if (size == 4) memmove(target, source, 4);
    else if (size == 8) memmove(target, source, 8);
    else memmove(target, source, size);
}

static inline bool copy(void *target, ct_dtype target_dtype, const void *source, ct_dtype source_dtype,
                        int64_t length) {
    union {
        int64_t integer;
        double wide;
        float narrow;
    } given, cast;
    length = length == CT_ONE_ELEMENT ? 1 : length;
    /* Shared memory may hold any byte in a bool, and only 0 and 1 are passed on. */
    if (target_dtype == source_dtype && source_dtype != CT_BOOL) {
        move(target, source, length * ct_itemsize(source_dtype));
        return true;
    }
    if (length != 1) return false;
    move(&given, source, ct_itemsize(source_dtype)); /* once, as another thread may change it */
    bool narrows = source_dtype == CT_FLOAT64 && target_dtype == CT_FLOAT32;
    if (source_dtype == CT_FLOAT32 && target_dtype == CT_FLOAT64) cast.wide = given.narrow;
    else if (narrows && fabs(given.wide) <= FLT_MAX) cast.narrow = given.wide;
    else if (source_dtype == CT_BOOL && *(uint8_t *)&given > 1) return false;
    else if (!ct_cast_exactly(&cast, target_dtype, &given, source_dtype)) return false;
    move(target, &cast, ct_itemsize(target_dtype));
    return true;
}

bool ct_read_part(const ct_info *tensor, const int64_t *index, int32_t count, void *target, ct_dtype dtype,
                  int64_t length) {
    const char *part = find(tensor, index, count, length);
    return part && copy(target, dtype, part, tensor->dtype, length);
}

bool ct_write_part(const ct_info *tensor, const int64_t *index, int32_t count, const void *source, ct_dtype dtype,
                   int64_t length) {
    char *part = tensor->readonly ? NULL : find(tensor, index, count, length);
    return part && copy(part, tensor->dtype, source, dtype, length);
}
