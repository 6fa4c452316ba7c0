"""Seeded streams of random bits. NumPy's PCG64 makes them, under a lock of its own."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint64_t

from ctensor._kernels.creation.random cimport Bits
from ctensor._runtime.threads cimport run_alone

from ctensor._pack.sources import as_tensor
from ctensor._runtime.device import CPU, require_cpu
from ctensor._runtime.wording import function, type_of

import os
import sys
from _thread import allocate_lock

cdef enum:
    WORK_OF_A_NUMBER = 32

cdef object UNSEEDED = 67280421310721  # PyTorch's seed for a new generator
cdef object SEEDS = 2 ** 64
cdef int generation = 0  # how many forks lie between this process and the first


cdef object _new_stream(object seed):
    from numpy.random import PCG64, Generator as Stream
    return Stream(PCG64(seed))


cdef uint64_t _seed_of_child(uint64_t seed, uint64_t number) noexcept:
    seed += number * 0x9E3779B97F4A7C15ULL
    return (seed ^ seed >> 32) * 0xD6E8FEB86659FD93ULL  # or the children of children would meet their uncles


cdef object _this_process():
    """As multiprocessing knows it, or None."""
    module = sys.modules.get("multiprocessing.process")
    return None if module is None else module.current_process()


cdef bint _repeats_its_parent() except -1:
    """Whether this is a spawned process that is running the top of its parent's script again."""
    return getattr(_this_process(), "_inheriting", False)


@cython.final
cdef class Generator:
    """A stream of random numbers of its own, for the functions that take a `generator`.

    Threads may share it.
    """

    cdef uint64_t _seed
    cdef uint64_t _forks  # of this process since the seed was set; only the default generator counts them
    cdef object _stream  # None until it is needed, which spares `import ctensor` NumPy
    cdef int _generation  # in which the stream was last used
    cdef bint _is_inherited  # seeded as in the parent, and so as in all its other spawned children

    def __cinit__(self, device=None):
        require_cpu(device)
        self._seed = UNSEEDED

    cdef void restart(self, uint64_t seed, uint64_t forks, object stream) noexcept:
        with cython.critical_section(self):
            old = self._stream  # released when all is in place
            self._seed, self._forks, self._stream, self._generation = seed, forks, stream, generation
        del old

    cdef object stream(self):
        """After a fork the stream's lock is reset, since a thread that is gone may hold it."""
        cdef uint64_t seed
        while True:
            with cython.critical_section(self):
                seed, stream = self._seed, self._stream
                if stream is not None:
                    if self._generation != generation:
                        stream.bit_generator.lock._at_fork_reinit()
                        self._generation = generation
                    return stream
            made = _new_stream(seed)
            with cython.critical_section(self):
                if self._stream is None and self._seed == seed:  # another thread may have run meanwhile
                    self._stream, self._generation = made, generation

    @property
    def device(self):
        return CPU

    def manual_seed(self, seed):
        """Restarts the stream from a seed of 64 bits, and returns this generator."""
        seed = int(seed)
        if not -(SEEDS >> 1) <= seed < SEEDS:
            raise ValueError("the seed must fit 64 bits")
        self.restart(seed % SEEDS, 0, None)
        self._is_inherited = _repeats_its_parent()
        return self

    def seed(self):
        """Restarts the stream from a seed that the system picks, and returns that seed."""
        seed = int.from_bytes(os.urandom(8), "little") >> 1
        self.manual_seed(seed)
        return seed

    def initial_seed(self):
        """The seed that the stream started from."""
        return self._seed

    def get_state(self):
        """A uint8 tensor from which `set_state` resumes the stream."""
        return as_tensor(bytearray(self.__getstate__()))

    def set_state(self, new_state):
        """Resumes the stream where `get_state` was called, and returns this generator."""
        self.__setstate__(memoryview(new_state).tobytes())
        return self

    def __reduce__(self):
        return Generator, (), self.__getstate__()

    def __getstate__(self):
        bits = self.stream().bit_generator
        with bits.lock:
            state = bits.state
        inner = state["state"]
        origin = self._seed + self._forks * SEEDS
        fields = origin, inner["state"], inner["inc"], state["has_uint32"], state["uinteger"]
        return b"".join([field.to_bytes(16, "little") for field in fields])

    def __setstate__(self, bytes saved not None):
        fields = [int.from_bytes(saved[start:start + 16], "little") for start in range(0, 80, 16)]
        origin, position, increment, has_half, half = fields
        if len(saved) != 80 or origin >> 112 or increment % 2 == 0 or has_half > 1 or half >> 32:
            raise ValueError("this is no state that " + function("get_state") + " gave")
        stream = _new_stream(0)
        stream.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": position, "inc": increment},
            "has_uint32": has_half,
            "uinteger": half,
        }
        self.restart(origin % SEEDS, origin // SEEDS, stream)
        self._is_inherited = _repeats_its_parent()


cdef Generator shared_generator = Generator()
shared_generator.seed()
cdef object forking = allocate_lock()  # so that two threads that fork at once count differently


def _before_fork():
    forking.acquire()
    shared_generator._forks += 1


def _in_child():
    """Each child has a seed of its own, which follows from the parent's seed and its number of forks."""
    global generation
    generation += 1
    shared_generator.restart(_seed_of_child(shared_generator._seed, shared_generator._forks), 0, None)
    forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=forking.release, after_in_child=_in_child)


cdef object default_generator():
    """A spawned child draws as its parent did until its own work begins, and then has a seed of its own."""
    cdef uint64_t seed
    if shared_generator._is_inherited and not _repeats_its_parent():
        seed, shared_generator._is_inherited = shared_generator._seed, False
        for number in _this_process()._identity:
            seed = _seed_of_child(seed, number)
        shared_generator.restart(seed, 0, None)
    return shared_generator


cdef object stream_of(object generator):
    """The NumPy generator behind a `generator=` argument."""
    if generator is None:
        generator = default_generator()
    if not isinstance(generator, Generator):
        raise TypeError("generator must be a ctensor.Generator, not " + type_of(generator))
    return (<Generator>generator).stream()


cdef int run_draw(object stream, Task task, Draw* draw, int64_t count) except -1:
    bit_generator = stream.bit_generator
    draw.bits = <Bits*>PyCapsule_GetPointer(bit_generator.capsule, "BitGenerator")
    with bit_generator.lock:
        run_alone(task, draw, count, WORK_OF_A_NUMBER)
    return 0
