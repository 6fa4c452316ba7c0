# cython: wraparound=False
"""The inner loop of packing: runs of plain Python or NumPy numbers. No Python code can run inside it."""

from cpython.object cimport PyObject
from libc.stdint cimport INT64_MAX, INT64_MIN, uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._engine.scalars cimport integer_limits
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.ranges cimport first_misfit
from ctensor._pack.lists cimport ListLock, items_of, length_of, lock_list, unlock_list
from ctensor._runtime.elements cimport (
    FLOAT32, FLOAT64, INT64, LINE_BYTES, is_float, is_integer, itemsize, prefetch, real_t, word_t,
)
from ctensor._runtime.slices cimport span


cdef extern from "ctensor/_pack/plain_numbers.h":
    bint is_plain_float "CT_IS_FLOAT"(PyObject* item)
    bint is_bool "PyBool_Check"(PyObject* item)
    double float_value "PyFloat_AS_DOUBLE"(PyObject* item)
    bint read_int "ct_read_int_or_bool"(PyObject* item, int64_t* value)

cdef enum:
    STAGE = 256
    AHEAD_BYTES = 2048  # floats that were made one after the other lie so in memory


cdef void prepare_intake(Intake* intake, int code, bint inferred) noexcept:
    """An inferred dtype takes only the numbers that would not change it."""
    cdef uint64_t highest = INT64_MAX
    intake.code, intake.lowest, intake.scalar_type = code, INT64_MIN, NULL
    intake.takes_floats = not inferred or code == FLOAT32 or code == FLOAT64
    intake.takes_ints = not inferred or code == INT64 or is_float(code)
    if is_integer(code):
        integer_limits(code, &intake.lowest, &highest)
    intake.highest = min(highest, <uint64_t>INT64_MAX)


cdef void admit_scalars(Intake* intake, PyTypeObject* scalar_type, int code) noexcept:
    """From now on, take NumPy's scalars of this type too, and of no other."""
    intake.scalar_type, intake.scalar_code = scalar_type, code


cdef inline bint _are_four_floats(PyObject** items) noexcept:
    return (
        is_plain_float(items[0]) and is_plain_float(items[1])
        and is_plain_float(items[2]) and is_plain_float(items[3])
    )


cdef inline Py_ssize_t _store_reals(
    const Intake* intake, real_t* first, PyObject** items, Py_ssize_t count
) noexcept:
    cdef real_t[::1] target = span(first, count)
    cdef Py_ssize_t i = 0
    cdef int64_t integer
    while i < count:
        if intake.takes_floats:
            while i < count - 3 and _are_four_floats(items + i):
                prefetch(<char*>items[i] + AHEAD_BYTES)
                prefetch(<char*>items[i] + AHEAD_BYTES + LINE_BYTES)
                target[i], target[i + 1], target[i + 2], target[i + 3] = (
                    <real_t>float_value(items[i]), <real_t>float_value(items[i + 1]),
                    <real_t>float_value(items[i + 2]), <real_t>float_value(items[i + 3]),
                )
                i += 4
            while i < count and is_plain_float(items[i]):
                target[i] = <real_t>float_value(items[i])
                i += 1
        if i == count or not (read_int(items[i], &integer) and (intake.takes_ints or is_bool(items[i]))):
            break
        target[i] = <real_t>integer
        i += 1
    return i


cdef inline Py_ssize_t _store_integers(
    const Intake* intake, int64_t* first, PyObject** items, Py_ssize_t count
) noexcept:
    cdef int64_t[::1] target = span(first, count)
    cdef Py_ssize_t i
    cdef int64_t integer, lowest = intake.lowest, highest = intake.highest
    cdef bint takes_ints = intake.takes_ints
    for i in range(count):
        if read_int(items[i], &integer):
            if not (lowest <= integer <= highest and (takes_ints or is_bool(items[i]))):
                return i
        elif intake.takes_floats and is_plain_float(items[i]) and lowest <= float_value(items[i]) < highest:
            integer = <int64_t>float_value(items[i])
        else:
            return i
        target[i] = integer
    return count


cdef inline Py_ssize_t _read_words(
    word_t* first, PyTypeObject* scalar_type, PyObject** items, Py_ssize_t count
) noexcept:
    cdef word_t[::1] target = span(first, count)
    cdef Py_ssize_t i
    for i in range(count):
        if items[i].ob_type != scalar_type:
            return i
        target[i] = (<const word_t*>(<char*>items[i] + sizeof(PyObject)))[0]
    return count


cdef Py_ssize_t _read_scalars(
    const Intake* intake, char* target, PyObject** items, Py_ssize_t count
) noexcept:
    cdef int size = itemsize(intake.scalar_code)
    if size == 1:
        return _read_words(<uint8_t*>target, intake.scalar_type, items, count)
    if size == 2:
        return _read_words(<uint16_t*>target, intake.scalar_type, items, count)
    if size == 4:
        return _read_words(<uint32_t*>target, intake.scalar_type, items, count)
    return _read_words(<uint64_t*>target, intake.scalar_type, items, count)


cdef Py_ssize_t _store_staged(
    const Intake* intake, char* target, PyObject** items, Py_ssize_t count, bint are_scalars
) noexcept:
    cdef int64_t staged[STAGE]
    cdef Py_ssize_t done = 0, stored = STAGE, asked
    cdef int code = intake.scalar_code if are_scalars else INT64 if is_integer(intake.code) else FLOAT64
    while done < count and stored == STAGE:
        asked = min(count - done, <Py_ssize_t>STAGE)
        if are_scalars:
            stored = _read_scalars(intake, <char*>staged, items + done, asked)
            stored = first_misfit(intake.code, <char*>staged, code, stored)
        elif code == INT64:
            stored = _store_integers(intake, staged, items + done, asked)
        else:
            stored = _store_reals(intake, <double*>staged, items + done, asked)
        convert(target + done * itemsize(intake.code), intake.code, <char*>staged, code, stored)
        done += stored
    return done


cdef inline Py_ssize_t _store(
    const Intake* intake, char* target, PyObject** items, Py_ssize_t count
) noexcept:
    if intake.scalar_type != NULL and count and items[0].ob_type == intake.scalar_type:
        if intake.scalar_code == intake.code:
            return _read_scalars(intake, target, items, count)
        return _store_staged(intake, target, items, count, True)
    if intake.code == FLOAT32:
        return _store_reals(intake, <float*>target, items, count)
    if intake.code == INT64:
        return _store_integers(intake, <int64_t*>target, items, count)
    if intake.code == FLOAT64:
        return _store_reals(intake, <double*>target, items, count)
    return _store_staged(intake, target, items, count, False)


cdef Py_ssize_t store_numbers(
    const Intake* intake, char* target, object row, Py_ssize_t first, Py_ssize_t count
) noexcept:
    """Returns how many it stored: it stops at the first item that needs a closer look."""
    cdef ListLock lock
    lock_list(&lock, row)
    count = _store(intake, target, items_of(row) + first, count) if first + count <= length_of(row) else 0
    unlock_list(&lock)
    return count


cdef bint takes_all(const Intake* intake, object row) noexcept:
    """Whether `store_numbers` would store the whole row."""
    cdef int64_t discarded[STAGE]
    cdef Py_ssize_t first = 0, count, length = length_of(row)
    while first < length:
        count = min(length - first, <Py_ssize_t>STAGE)
        if store_numbers(intake, <char*>discarded, row, first, count) < count:
            return False
        first += count
    return True
