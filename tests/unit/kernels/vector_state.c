/* Asks the processor whether a call leaves the upper halves of the AVX registers in use. */
#include <Python.h>
#include <cpuid.h>

/* -1 if the processor cannot tell. */
int leaves_upper_halves(PyObject *function) {
    unsigned features, in_use, unused;
    if (!__get_cpuid_count(13, 1, &features, &unused, &unused, &unused) || !(features & 4)) return -1;
    __asm__ volatile("vzeroupper");
    Py_XDECREF(PyObject_CallNoArgs(function));
    __asm__ volatile("xgetbv" : "=a"(in_use), "=d"(unused) : "c"(1));
    return in_use >> 2 & 1;
}
