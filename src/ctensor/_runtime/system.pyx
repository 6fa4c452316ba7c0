"""What reading and replacing a file ask of the operating system."""

from cpython.exc cimport PyErr_CheckSignals, PyErr_SetFromErrno


cdef extern from "ctensor/_runtime/system.h" nogil:
    const bint CT_OPEN_FILES_ARE_HELD
    long long ct_nanoseconds()
    void ct_sleep(int milliseconds)
    bint ct_copy_access(int from_descriptor, int to_descriptor)

cdef double PATIENCE = 2e9  # nanoseconds


def copy_access(int from_descriptor, int to_descriptor):
    if not ct_copy_access(from_descriptor, to_descriptor):
        PyErr_SetFromErrno(OSError)


def when_file_is_free(action):
    """On Windows any reader is in the way for a moment: a `load`, a virus scanner or the search index."""
    cdef long long start = ct_nanoseconds()
    while True:
        try:
            return action()
        except PermissionError as error:
            if not CT_OPEN_FILES_ARE_HELD:
                raise
            if ct_nanoseconds() - start > PATIENCE:
                reason = "Permission denied, or the file is still open or mapped in this or another program"
                raise PermissionError(error.errno, reason, error.filename) from error
        with nogil:
            ct_sleep(1)
        PyErr_CheckSignals()
