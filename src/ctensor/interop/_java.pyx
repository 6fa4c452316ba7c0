"""Java data, through JPype. The packer in ctensor.jar does the work, in one bridge call for any size.

It is compiled, since for small data each Python frame would be a tenth of the time.
"""

from libc.stdint cimport int64_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from ctensor._runtime.dtypes cimport code_of
from ctensor._runtime.elements cimport MAX_DIMS, NO_CODE, itemsize
from ctensor._runtime.layout cimport View, numel
from ctensor._runtime.tensor cimport TensorBase, allocate

from pathlib import Path

import jpype

from ctensor._capi.table import error_for, give, table_address, take

cdef extern from "<stdatomic.h>":
    ctypedef struct atomic_flag:
        pass
    bint atomic_flag_test_and_set(atomic_flag* flag)
    void atomic_flag_clear(atomic_flag* flag)

cdef enum:
    PARCEL_CAPACITY = 8192

# Even data comes back in this, as Parcel.java knows. Little of it comes by value, which saves a handle.
cdef struct Parcel:
    int64_t capacity
    int64_t code  # the one asked for, and then that of the elements
    uint64_t handle  # zero if the fields below hold the result
    int64_t rank
    int64_t sizes[MAX_DIMS]
    char elements[PARCEL_CAPACITY]

# An argument costs JPype as much as thirty rows, so Java remembers this one's address.
cdef Parcel standing
cdef atomic_flag standing_is_taken
cdef bint standing_is_known = False

HAS_ONLY_SIGNED_BYTES = True

cdef str BRIDGE = "org.ctensor.internal.bridge.PythonBridge"
# Java would see a slice as the whole array that it was cut from. `OBJECT @ data` makes it a real array.
cdef object OBJECT = jpype.JObject
cdef dict methods = {}


cdef object _bridge():
    if not jpype.isJVMStarted():
        raise RuntimeError("the JVM is not running; call jpype.startJVM() first")
    jar = Path(__file__).parent / "_lib/ctensor.jar"
    try:
        # The user's own classes need the jar on the starting class path, and must share that copy.
        return jpype.JClass(BRIDGE)
    except TypeError:
        if not jar.is_file():
            raise RuntimeError("ctensor.jar is not built; run `python -m ctensor build java`") from None
    jpype.addClassPath(jar)
    return jpype.JClass(BRIDGE)


cdef object _call(str name, tuple arguments):
    method = methods.get(name)
    if method is None:
        if not _bridge().connect(table_address()):
            raise RuntimeError(
                "ctensor.jar already runs on its bundled runtime; start Python first, or set CTENSOR_PYTHON"
            )
        method = methods[name] = getattr(_bridge(), name)
    try:
        return method(*arguments)
    except jpype.JException as error:
        bridge = _bridge()
        raise error_for(int(bridge.statusOf(error)), str(bridge.messageOf(error) or error)) from error


cdef object _give_tensor(object tensor):
    if not isinstance(tensor, TensorBase):
        raise TypeError(f"expected a Tensor, but got {type(tensor).__name__}")
    return give(tensor)


def tensor(data, dtype, null_value=None):
    global standing_is_known
    cdef Parcel spare
    data = OBJECT @ data
    if null_value is not None or atomic_flag_test_and_set(&standing_is_taken):
        _prepare(&spare, dtype)
        _call("denseInto", (data, <uintptr_t>&spare, null_value))
        return _unwrap(&spare)
    try:
        _prepare(&standing, dtype)
        if not standing_is_known:
            _call("setStandingParcel", (<uintptr_t>&standing,))
            standing_is_known = True
        _call("dense", (data,))
        return _unwrap(&standing)
    finally:
        atomic_flag_clear(&standing_is_taken)


cdef int _prepare(Parcel* parcel, object dtype) except -1:
    parcel.capacity, parcel.code = PARCEL_CAPACITY, code_of(dtype, NO_CODE)
    return 0


cdef object _unwrap(const Parcel* parcel):
    cdef View view
    cdef int axis
    if parcel.handle:
        return take(parcel.handle)
    view.code, view.rank = parcel.code, parcel.rank
    for axis in range(view.rank):
        view.sizes[axis] = parcel.sizes[axis]
    result = allocate(&view)
    memcpy(view.data, parcel.elements, numel(&view) * itemsize(view.code))
    return result


def share(data):
    handle = 0 if isinstance(data, jpype.JArray) else _call("share", (data,))
    return take(handle) if handle else None


def batch(data, dtype, padding, null_value=None):
    options = give(padding)
    try:
        return take(_call("padded", (OBJECT @ data, code_of(dtype, NO_CODE), options, null_value)))
    finally:
        take(options)


def ragged(data, dtype, null_value=None):
    rows = take(_call("ragged", (OBJECT @ data, code_of(dtype, NO_CODE), null_value)))
    return rows.values, rows.offsets


def gather(rows):
    return jpype.JArray(jpype.JObject)([OBJECT @ row for row in rows])


def to_java(tensor):
    handle = _give_tensor(tensor)
    try:
        return _call("unpack", (handle,))
    finally:
        take(handle)


def to_java_tensor(tensor):
    return _call("adopt", (_give_tensor(tensor),))
