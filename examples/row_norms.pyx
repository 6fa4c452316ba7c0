# cython: freethreading_compatible=True
"""A kernel of your own on a batch. It needs no header of ctensor: build it with `cythonize -i row_norms.pyx`.

    batch = ctensor.batch([[3.0, 4.0], [2.0]])
    normalize_rows(batch.values, batch.lengths)
"""

from libc.math cimport sqrt
from libc.stdint cimport int64_t


def normalize_rows(float[:, :] values, const int64_t[::1] lengths):
    """Scale the real part of each row to length 1, in the tensor's own memory."""
    cdef Py_ssize_t row, column
    cdef double total
    with nogil:
        for row in range(values.shape[0]):
            total = 0
            for column in range(lengths[row]):
                total += values[row, column] * values[row, column]
            if total > 0:
                for column in range(lengths[row]):
                    values[row, column] /= sqrt(total)
