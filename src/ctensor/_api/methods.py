"""The named methods of Tensor: the functions of `_ops`, with the tensor as their first argument."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from ctensor._exchange import buffers, dlpack
from ctensor._runtime import dtypes
from ctensor._api.deferred import DeferredFamily
from ctensor._ops import convert, create, masking, indexing, views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, SupportsIndex

    from ctensor._ops import (
        arithmetic,
        multinomial as drawing,
        compare,
        gathering,
        sort as sorting,
        rearranging,
        reduce,
        repeating,
        reshaping,
        along_axis,
        splitting,
        triangles,
        unary,
    )
    from ctensor._ops import matmul as products
    from ctensor._typing import Tensor
else:
    arithmetic = DeferredFamily("arithmetic")
    drawing = DeferredFamily("multinomial")
    compare = DeferredFamily("compare")
    gathering = DeferredFamily("gathering")
    sorting = DeferredFamily("sort")
    rearranging = DeferredFamily("rearranging")
    reduce = DeferredFamily("reduce")
    repeating = DeferredFamily("repeating")
    reshaping = DeferredFamily("reshaping")
    along_axis = DeferredFamily("along_axis")
    splitting = DeferredFamily("splitting")
    triangles = DeferredFamily("triangles")
    unary = DeferredFamily("unary")
    products = DeferredFamily("matmul")


def _cast_to(name: str) -> Callable[[Tensor], Tensor]:
    (dtype,) = (dtype for dtype in dtypes.ALL if str(dtype) == f"ctensor.{name}")

    def cast(self: Tensor) -> Tensor:
        return convert.to(self, dtype)

    cast.__doc__ = f"Short for `to({dtype})`."
    return cast


class Sharing:
    __slots__ = ()
    numpy = buffers.to_numpy
    to_torch = dlpack.to_torch
    __dlpack__ = dlpack.to_dlpack
    __dlpack_device__ = dlpack.dlpack_device

    def __array__(self: Tensor, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        shared = buffers.to_numpy(self)
        # NumPy 1 refuses `copy=None`.
        return numpy.asarray(shared, dtype) if copy is None else numpy.array(shared, dtype, copy=copy)

    def __arrow_c_array__(self: Tensor, requested_schema: object = None) -> tuple[object, object]:
        from ctensor._exchange.arrow_export import export_tensor

        return export_tensor(self)


class Copying:
    __slots__ = ()

    def __copy__(self: Tensor) -> Tensor:
        return convert.detach(self).requires_grad_(self.requires_grad)

    def __deepcopy__(self: Tensor, memo: dict[int, object]) -> Tensor:
        return convert.clone(self).requires_grad_(self.requires_grad)

    def __reduce_ex__(self: Tensor, protocol: SupportsIndex) -> tuple[Any, ...]:
        from ctensor.pickling import _reduce_tensor

        return _reduce_tensor(self, protocol.__index__())


class Conversion:
    __slots__ = ()
    to = convert.to
    type_as = convert.type_as
    contiguous = convert.contiguous
    clone = convert.clone
    detach = convert.detach
    copy_ = convert.copy_
    fill_ = convert.fill_
    zero_ = convert.zero_
    new_empty = create.new_empty
    new_zeros = create.new_zeros
    new_ones = create.new_ones
    new_full = create.new_full
    bool = _cast_to("bool")
    byte = _cast_to("uint8")
    char = _cast_to("int8")
    short = _cast_to("int16")
    int = _cast_to("int32")
    long = _cast_to("int64")
    half = _cast_to("float16")
    bfloat16 = _cast_to("bfloat16")
    float = _cast_to("float32")
    double = _cast_to("float64")


class Shape:
    __slots__ = ()
    view = reshaping.view
    view_as = reshaping.view_as
    reshape = reshaping.reshape
    reshape_as = reshaping.reshape_as
    flatten = reshaping.flatten
    unflatten = reshaping.unflatten
    ravel = reshaping.ravel
    squeeze = reshaping.squeeze
    squeeze_ = reshaping.squeeze_
    unsqueeze = reshaping.unsqueeze
    unsqueeze_ = reshaping.unsqueeze_
    permute = views.permute
    movedim = views.movedim
    transpose = views.transpose
    transpose_ = views.transpose_
    t = views.t
    t_ = views.t_
    T = property(views.T)
    mT = property(views.mT)
    expand = views.expand
    expand_as = views.expand_as
    broadcast_to = views.broadcast_to
    as_strided = views.as_strided
    as_strided_ = views.as_strided_
    unfold = views.unfold
    diagonal = views.diagonal
    narrow = splitting.narrow
    select = splitting.select
    slice = splitting.slice
    split = splitting.split
    split_with_sizes = splitting.split_with_sizes
    chunk = splitting.chunk
    tensor_split = splitting.tensor_split
    unbind = splitting.unbind
    flip = rearranging.flip
    roll = rearranging.roll
    repeat = repeating.repeat
    tile = repeating.tile
    repeat_interleave = repeating.repeat_interleave
    tril = triangles.tril
    tril_ = triangles.tril_
    triu = triangles.triu
    triu_ = triangles.triu_
    multinomial = drawing.multinomial


class Indexing:
    __slots__ = ()
    index = indexing.index
    index_put = indexing.index_put
    index_put_ = indexing.index_put_
    gather = gathering.gather
    index_add = gathering.index_add
    index_add_ = gathering.index_add_
    index_copy = gathering.index_copy
    index_copy_ = gathering.index_copy_
    index_fill = gathering.index_fill
    index_fill_ = gathering.index_fill_
    index_select = gathering.index_select
    pick = gathering.pick
    put = gathering.put
    put_ = gathering.put_
    scatter = gathering.scatter
    scatter_ = gathering.scatter_
    scatter_add = gathering.scatter_add
    scatter_add_ = gathering.scatter_add_
    take = gathering.take
    take_along_dim = gathering.take_along_dim
    argwhere = masking.argwhere
    masked_fill = masking.masked_fill
    masked_fill_ = masking.masked_fill_
    masked_scatter = masking.masked_scatter
    masked_scatter_ = masking.masked_scatter_
    masked_select = masking.masked_select
    nonzero = masking.nonzero
    where = masking.where_method


class Pointwise:
    __slots__ = ()
    add = arithmetic.add
    add_ = arithmetic.add_
    sub = arithmetic.sub
    sub_ = arithmetic.sub_
    mul = arithmetic.mul
    mul_ = arithmetic.mul_
    div = arithmetic.div
    div_ = arithmetic.div_
    true_divide = arithmetic.true_divide
    true_divide_ = arithmetic.true_divide_
    floor_divide = arithmetic.floor_divide
    floor_divide_ = arithmetic.floor_divide_
    remainder = arithmetic.remainder
    remainder_ = arithmetic.remainder_
    fmod = arithmetic.fmod
    fmod_ = arithmetic.fmod_
    pow = arithmetic.pow
    pow_ = arithmetic.pow_
    minimum = arithmetic.minimum
    maximum = arithmetic.maximum
    clamp = arithmetic.clamp
    clamp_ = arithmetic.clamp_
    lerp = arithmetic.lerp
    lerp_ = arithmetic.lerp_
    eq = compare.eq
    eq_ = compare.eq_
    ne = compare.ne
    ne_ = compare.ne_
    lt = compare.lt
    lt_ = compare.lt_
    le = compare.le
    le_ = compare.le_
    gt = compare.gt
    gt_ = compare.gt_
    ge = compare.ge
    ge_ = compare.ge_
    logical_and = compare.logical_and
    logical_and_ = compare.logical_and_
    logical_or = compare.logical_or
    logical_or_ = compare.logical_or_
    logical_xor = compare.logical_xor
    logical_xor_ = compare.logical_xor_
    logical_not = compare.logical_not
    logical_not_ = compare.logical_not_
    bitwise_and = compare.bitwise_and
    bitwise_and_ = compare.bitwise_and_
    bitwise_or = compare.bitwise_or
    bitwise_or_ = compare.bitwise_or_
    bitwise_xor = compare.bitwise_xor
    bitwise_xor_ = compare.bitwise_xor_
    bitwise_not = compare.bitwise_not
    bitwise_not_ = compare.bitwise_not_
    isnan = compare.isnan
    isinf = compare.isinf
    isfinite = compare.isfinite
    isclose = compare.isclose
    allclose = compare.allclose
    equal = compare.equal
    neg = unary.neg
    neg_ = unary.neg_
    abs = unary.abs
    abs_ = unary.abs_
    sign = unary.sign
    sign_ = unary.sign_
    reciprocal = unary.reciprocal
    reciprocal_ = unary.reciprocal_
    square = unary.square
    square_ = unary.square_
    sqrt = unary.sqrt
    sqrt_ = unary.sqrt_
    rsqrt = unary.rsqrt
    rsqrt_ = unary.rsqrt_
    exp = unary.exp
    exp_ = unary.exp_
    log = unary.log
    log_ = unary.log_
    log1p = unary.log1p
    log1p_ = unary.log1p_
    sin = unary.sin
    sin_ = unary.sin_
    cos = unary.cos
    cos_ = unary.cos_
    tanh = unary.tanh
    tanh_ = unary.tanh_
    sigmoid = unary.sigmoid
    sigmoid_ = unary.sigmoid_
    floor = unary.floor
    floor_ = unary.floor_
    ceil = unary.ceil
    ceil_ = unary.ceil_
    trunc = unary.trunc
    trunc_ = unary.trunc_
    round = unary.round
    round_ = unary.round_
    nan_to_num = unary.nan_to_num
    nan_to_num_ = unary.nan_to_num_
    relu = unary.relu
    relu_ = unary.relu_
    mm = products.mm
    bmm = products.bmm
    mv = products.mv
    dot = products.dot
    outer = products.outer
    addmm = products.addmm
    addmm_ = products.addmm_
    matmul = products.matmul


class Reduction:
    __slots__ = ()
    all = reduce.all
    amax = reduce.amax
    amin = reduce.amin
    any = reduce.any
    argmax = reduce.argmax
    argmin = reduce.argmin
    count_nonzero = reduce.count_nonzero
    logsumexp = reduce.logsumexp
    max = reduce.max
    mean = reduce.mean
    min = reduce.min
    prod = reduce.prod
    std = reduce.std
    sum = reduce.sum
    var = reduce.var
    cumsum = along_axis.cumsum
    cumsum_ = along_axis.cumsum_
    log_softmax = along_axis.log_softmax
    softmax = along_axis.softmax
    argsort = sorting.argsort
    sort = sorting.sort
    topk = sorting.topk


class Methods(Sharing, Copying, Conversion, Shape, Indexing, Pointwise, Reduction):
    __slots__ = ()
