"""Products of lanes."""

from libc.stdint cimport int64_t

from ctensor._kernels.loops cimport refuse_dtype
from ctensor._kernels.reductions.reducer cimport Merge, State, Tile, TileLoop, fold_runs, wide_t
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, INT64


cdef void _product_along(const wide_t* run, State state, Tile tile) noexcept nogil:
    cdef wide_t* products = <wide_t*>state.values
    cdef wide_t product
    cdef int64_t lane
    for lane in range(tile.lanes):
        fold_runs(run, tile.length, 0, 1, True, &product)
        products[lane] = products[lane] * product if tile.seen else product
        run += tile.step


cdef void _product_across(const wide_t* row, State state, Tile tile) noexcept nogil:
    cdef wide_t* products = <wide_t*>state.values
    cdef int64_t lane, position
    for position in range(tile.seen, tile.seen + tile.length):
        for lane in range(tile.lanes):
            products[lane] = products[lane] * row[lane] if position else row[lane]
        row += tile.step


cdef void _merge_products(wide_t* products, void* extras, State later, Tile tile) noexcept nogil:
    _product_across(<const wide_t*>later.values, State(products, extras), Tile(0, tile.lanes, 1, tile.seen))


cdef inline Reducer _product_reducer(const wide_t* _type, int code) noexcept nogil:
    return Reducer(
        <TileLoop>_product_along[wide_t], <TileLoop>_product_across[wide_t],
        <Merge>_merge_products[wide_t], NULL, NULL, 1, code, code, code, 0,
    )


cdef Reducer product_reducer(int code) except *:
    if code == INT64:
        return _product_reducer(<int64_t*>NULL, code)
    if code == FLOAT32:
        return _product_reducer(<float*>NULL, code)
    if code == FLOAT64:
        return _product_reducer(<double*>NULL, code)
    refuse_dtype(code, "a product")
