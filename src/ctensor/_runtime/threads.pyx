# distutils: sources = src/ctensor/_runtime/pool.c src/ctensor/_runtime/quota.c
"""Decides when work leaves the GIL and when it is shared between threads."""

from ctensor._runtime.sharing cimport FREE_THREADED, make_immortal


cdef extern from "ctensor/_runtime/pool.h" nogil:
    enum:
        CT_MAX_THREADS
    void ct_pool_run(Task task, void* context, int64_t count, int64_t grain)
    int ct_pool_threads()
    void ct_pool_set_threads(int count)
    int ct_vector_level()


cdef void run_task(Task task, void* context, int64_t count, int64_t work_each, int64_t multiple=1) noexcept:
    """Cover [0, count) with pieces that start at multiples of `multiple`, in any order.

    The pieces depend on the thread count; a result must not.
    """
    cdef int64_t threads = ct_pool_threads(), grain
    if threads == 1 or <double>count * work_each < <double>PARALLEL_WORK:
        run_alone(task, context, count, work_each)
        return
    grain = max(PIECE_WORK // work_each, count // (threads * 8), 1)
    grain = (grain + multiple - 1) // multiple * multiple
    with nogil:
        ct_pool_run(task, context, count, grain)


cdef void run_alone(Task task, void* context, int64_t count, int64_t work_each) noexcept:
    """Run [0, count) as one piece, for work whose order matters."""
    if <double>count * work_each >= <double>RELEASE_GIL_WORK:
        with nogil:
            task(0, count, context)
    elif count > 0:
        task(0, count, context)


cdef void share_work(Task task, void* context, int64_t count, int64_t multiple) noexcept nogil:
    """One piece for each thread, from inside a large task that has left the GIL."""
    cdef int64_t each = (count - 1) // ct_pool_threads() + 1
    ct_pool_run(task, context, count, (each + multiple - 1) // multiple * multiple)


def get_num_threads():
    """The most threads that one large operation uses."""
    return ct_pool_threads()


def set_num_threads(Py_ssize_t count, /):
    """Set the most threads that one large operation uses. Results do not depend on it."""
    if not 1 <= count <= CT_MAX_THREADS:
        raise ValueError(f"the thread count must be from 1 to {<int>CT_MAX_THREADS}, not {count}")
    ct_pool_set_threads(count)


def share_modules():
    """Spares threads the reference counts of what ctensor's loaded modules hold, which lasts anyway."""
    if FREE_THREADED:
        import sys
        for name, module in sys.modules.copy().items():
            if name.partition(".")[0] == "ctensor":
                _share_namespace(module)


cdef _share_namespace(object holder):
    make_immortal(holder)
    for value in vars(holder).copy().values():
        make_immortal(value)
        if isinstance(value, type) and value.__module__.partition(".")[0] == "ctensor":
            for member in vars(value).copy().values():
                make_immortal(member)


def vector_level():
    return ct_vector_level()
