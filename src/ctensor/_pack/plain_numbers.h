/* Reads plain Python numbers without a call, and without running Python code. */
#include <Python.h>
#include <stdint.h>

#define CT_IS_FLOAT(item) __builtin_expect(PyFloat_CheckExact(item), 1)

/* False if the item is no plain int of 64 bits. Most have one digit. */
static inline int ct_read_int(PyObject *item, int64_t *value) {
    int overflow;
    if (!PyLong_CheckExact(item)) return 0;
#if PY_VERSION_HEX >= 0x030C0000
    if (PyUnstable_Long_IsCompact((PyLongObject *)item))
        return *value = PyUnstable_Long_CompactValue((PyLongObject *)item), 1;
#else
    if ((size_t)(Py_SIZE(item) + 1) < 3) return *value = Py_SIZE(item) * ((PyLongObject *)item)->ob_digit[0], 1;
#endif
    *value = PyLong_AsLongLongAndOverflow(item, &overflow);
    return !overflow;
}

static inline int ct_read_int_or_bool(PyObject *item, int64_t *value) {
    return ct_read_int(item, value) || (*value = item == Py_True, PyBool_Check(item));
}

/* The bounds, clipped to `size`, of a slice that has plain bounds and no step. False for all else. */
static inline int ct_read_range(PyObject *item, int64_t size, int64_t *start, int64_t *stop) {
    PySliceObject *slice = (PySliceObject *)item;
    if (!PySlice_Check(item) || slice->step != Py_None) return 0;
    *start = 0, *stop = size;
    if (slice->start != Py_None && !ct_read_int(slice->start, start)) return 0;
    if (slice->stop != Py_None && !ct_read_int(slice->stop, stop)) return 0;
    *start = *start < 0 ? Py_MAX(*start + size, 0) : Py_MIN(*start, size);
    *stop = Py_MAX(*stop < 0 ? *stop + size : Py_MIN(*stop, size), *start);
    return 1;
}
