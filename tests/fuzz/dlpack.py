"""DLPack capsules made by hand: sound ones read right and are freed once, and the others are refused."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p

import pytest
from numpy_model import DTYPES, assert_holds, scattered, small_numbers

import ctensor as ct

Deleter = ctypes.CFUNCTYPE(None, c_void_p)
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
TYPE_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "bool": 6}


class Description(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class Legacy(ctypes.Structure):
    capsule_name = b"dltensor"
    _fields_ = (("description", Description), ("context", c_void_p), ("deleter", Deleter))


class Versioned(ctypes.Structure):
    capsule_name = b"dltensor_versioned"
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("context", c_void_p),
        ("deleter", Deleter),
        ("flags", c_uint64),
        ("description", Description),
    )


class Producer:
    def __init__(self, random, content, name):
        self.content, self.deletions = content, []
        self.managed = random.choice([Legacy(), Versioned(1, random.randrange(4), flags=random.randrange(4))])
        if random.random() < 0.9:
            self.managed.deleter = Deleter(self.deletions.append)
        self.shape = (c_int64 * content.ndim)(*content.shape)
        self.strides = (c_int64 * content.ndim)(*(step // content.itemsize for step in content.strides))
        for axis, size in enumerate(content.shape):
            if size == 1 and random.random() < 0.3:  # such a stride means nothing
                self.strides[axis] = random.choice([0, -1, 2**63 - 1, -(2**63), random.getrandbits(64)])
        offset = random.choice([0, 0, 3, 64])
        self.managed.description = Description(
            data=content.ctypes.data - offset if content.size or random.random() < 0.5 else None,
            device_type=random.choice([1, 1, 3]),
            ndim=content.ndim,
            code=TYPE_CODES[name.rstrip("0123456789")],
            bits=8 * content.itemsize,
            lanes=1,
            shape=self.shape,
            strides=None if content.flags.c_contiguous and random.random() < 0.5 else self.strides,
            byte_offset=offset,
        )

    def __dlpack__(self, **options):
        if options and isinstance(self.managed, Legacy):
            raise TypeError("this producer is older than max_version")
        return new_capsule(ctypes.addressof(self.managed), self.managed.capsule_name, None)


def spoil(random, producer):
    """Makes one fault that a consumer can see. It cannot see a pointer that lies."""
    description, content = producer.managed.description, producer.content
    faults = [
        (description, "device_type", random.choice([0, 2, 10, -1])),
        (description, "ndim", random.choice([-1, 33, 2**31 - 1, -(2**31)])),
        (description, "code", random.choice([3, 5, 7, 255])),
        (description, "bits", random.choice([0, 1, 4, 24, 128, 255])),
        (description, "lanes", random.choice([0, 2, 65535])),
    ]
    if isinstance(producer.managed, Versioned):
        faults.append((producer.managed, "major", random.choice([0, 2, 2**32 - 1])))
    if content.ndim:
        faults.append((description, "shape", None))
        sizes = [random.choice([-1, -(2**63)]), *content.shape[1:]]
        faults.append((description, "shape", (c_int64 * content.ndim)(*sizes)))
    if content.ndim > 1:
        faults.append((description, "shape", (c_int64 * content.ndim)(*[2**32] * content.ndim)))
    if content.size:
        faults.append((description, "data", None))
    if content.size and content.itemsize > 1:
        faults.append((description, "byte_offset", description.byte_offset + 1))
    if content.size > 1:
        stride = random.choice([2**62, 2**63 - 1, -(2**63)])
        faults.append((description, "strides", (c_int64 * content.ndim)(*[stride] * content.ndim)))
    setattr(*random.choice(faults))


def case(random):
    name = random.choice(DTYPES)
    shape = random.choices([0, 1, 1, 2, 3, 5], k=random.randrange(5))
    content = small_numbers(random, shape, name)
    content = scattered(random, content) if random.random() < 0.7 else content
    producer = Producer(random, content, name)
    consume = random.choice([ct.from_dlpack, ct.as_tensor, ct.tensor, lambda source: ct.tensor([source])[0]])
    if random.random() < 0.4:
        spoil(random, producer)
        with pytest.raises((BufferError, TypeError, ct.ShapeError)):
            consume(producer)
        assert not producer.deletions
        return

    view = consume(producer)[...]
    if consume in (ct.from_dlpack, ct.as_tensor):
        assert not producer.deletions
        if getattr(producer.managed, "flags", 1) & 1:
            with pytest.raises(ValueError, match="read-only"):
                view.fill_(1)
        else:
            view.copy_(view[(slice(None, None, -1),) * view.ndim])
    assert_holds(view, content, name)
    assert_holds(view.contiguous(), content, name)
    assert_holds(ct.from_dlpack(view.__dlpack__(max_version=(1, 0))), content, name)
    del view
    assert producer.deletions == ([ctypes.addressof(producer.managed)] if producer.managed.deleter else [])
