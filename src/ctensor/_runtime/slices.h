/* Typed memoryviews of memory that the caller keeps alive. Cython counts no references for a slice whose
 * `memview` is None, so these need no Python object and no GIL. They are macros because a module has the
 * struct only if it uses a memoryview. tests/unit/runtime/test_slices.py holds Cython to this. */
#ifndef CT_SLICES_H
#define CT_SLICES_H

/* Inlined, these fold away. One that is called would keep its slice in memory, and the loops over it scalar.
 * slices.pxd has this header included late, after Cython's own declarations. */
#ifdef __PYX_INC_MEMVIEW
static inline __attribute__((always_inline)) void __Pyx_INC_MEMVIEW(__Pyx_memviewslice *, int, int);
static inline __attribute__((always_inline)) void __Pyx_XCLEAR_MEMVIEW(__Pyx_memviewslice *, int, int);
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow" /* GCC sees None counted, in code that never runs */
#endif
#endif

#define CT_GRID(first, rows, row_step, width, step)                           \
    __extension__({                                                           \
        __Pyx_memviewslice ct_slice;                                          \
        ct_slice.memview = (struct __pyx_memoryview_obj *)Py_None;            \
        ct_slice.data = (char *)(first);                                      \
        ct_slice.shape[0] = (rows), ct_slice.strides[0] = (row_step);         \
        ct_slice.shape[1] = (width), ct_slice.strides[1] = (step);            \
        ct_slice.suboffsets[0] = ct_slice.suboffsets[1] = -1;                 \
        ct_slice;                                                             \
    })

#define CT_LINE(first, count, step) CT_GRID(first, count, step, 0, 0)
#define CT_SPAN(first, count) CT_LINE(first, count, sizeof *(first))
#define CT_SPANS(first, rows, row_step, width) CT_GRID(first, rows, row_step, width, sizeof *(first))

/* Cython puts the number of a fused type before a function's name, also before that of a macro. slices.pxd
 * starts each name with a word that takes this prefix, and which these lines drop. */
#define __pyx_fuse_0_any
#define __pyx_fuse_1_any
#define __pyx_fuse_2_any
#define __pyx_fuse_3_any
#define __pyx_fuse_4_any
#define __pyx_fuse_5_any
#define __pyx_fuse_6_any
#define __pyx_fuse_7_any
#define __pyx_fuse_8_any
#define __pyx_fuse_9_any
#define __pyx_fuse_10_any
#define __pyx_fuse_11_any
#define __pyx_fuse_12_any
#define __pyx_fuse_13_any

#endif
