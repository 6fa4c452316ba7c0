"""`einsum`, which comes down to views, sums and matrix products, and `diag`."""

from __future__ import annotations

import functools
import itertools
import math
import re
import string
from typing import TYPE_CHECKING, NamedTuple, overload

from ctensor._ops._composing import deliver, int64, read_integer, read_tensor, widened
from ctensor._runtime.dtypes import promote_types
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, type_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ctensor._typing import Tensor

_TERM = re.compile(r"[a-zA-Z]*(\.\.\.[a-zA-Z]*)?")
_Shapes = tuple[tuple[int, ...], ...]


class _Operand(NamedTuple):
    """How an operand comes to have one axis for each of its letters that others need."""

    sizes: list[int]
    tied_axes: list[list[int]] | None  # whose strides add up to that of each new axis; None if they stay
    summed: list[int]


class _Product(NamedTuple):
    """Two operands, by their places, make a new last one. Each is permuted and then reshaped."""

    places: tuple[int, int]
    orders: tuple[list[int], list[int]]
    shapes: tuple[list[int], list[int]]
    contracts: bool
    sizes: list[int]


class _Plan(NamedTuple):
    operands: list[_Operand]
    products: list[_Product]
    order: list[int]
    sizes: list[int]
    sums_alone: bool


def _spell_out(equation: str, shapes: _Shapes) -> tuple[list[str], str]:
    """A letter for each axis of each operand, and of the result."""
    left, arrow, result = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    for term in (*terms, result):
        if not _TERM.fullmatch(term):
            raise ValueError(f'"{term}" in the equation must be letters, with at most one "..."')
    if len(terms) != len(shapes):
        raise ValueError(f"the equation names {len(terms)} operands, but there are {len(shapes)}")
    unnamed = [len(each) - len(term.replace("...", "")) for term, each in zip(terms, shapes, strict=True)]
    for place, (term, count) in enumerate(zip(terms, unnamed, strict=True)):
        if count < 0 or (count and "..." not in term):
            raise ShapeError(f'"{term}" does not fit operand {place} of shape {shapes[place]}')
    spare = "".join(letter for letter in string.ascii_letters if letter not in equation)[: max(unnamed)]
    if len(spare) < max(unnamed):
        raise ShapeError(f"an equation can have at most {len(string.ascii_letters)} axes")
    if not arrow:
        result = "..." + "".join(sorted(each for each in left if each.isalpha() and left.count(each) == 1))
    for letter in result.replace("...", ""):
        if letter not in left or result.count(letter) > 1:
            raise ValueError(f'"{letter}" must be in an operand, and only once in the result')
    terms = [
        term.replace("...", spare[len(spare) - count :]) for term, count in zip(terms, unnamed, strict=True)
    ]
    return terms, result.replace("...", spare)


def _sizes_by_letter(terms: list[str], shapes: _Shapes) -> dict[str, int]:
    """A size of 1 broadcasts between operands, but not within one."""
    sizes: dict[str, int] = {}
    for place, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        for axis, (letter, size) in enumerate(zip(term, shape, strict=True)):
            known = sizes[letter] = size if sizes.get(letter, 1) == 1 else sizes[letter]
            if size not in (1, known) or size != shape[term.index(letter)]:
                raise ShapeError(
                    f"axis {axis} of operand {place}, of shape {shape}, "
                    "differs in size from an earlier axis that the equation ties it to"
                )
    return sizes


def _plan_operand(term: str, own: str, kept: str, sizes: dict[str, int]) -> _Operand:
    tied = [[axis for axis, each in enumerate(term) if each == letter] for letter in own]
    summed = [axis for axis, letter in enumerate(own) if letter not in kept]
    return _Operand([sizes[letter] for letter in own], None if own == term else tied, summed)


def _plan_product(terms: list[str], result: str, sizes: dict[str, int]) -> _Product:
    """Takes the pair whose product is the least work, and replaces its terms with that of the product."""

    def size(letters: Iterable[str]) -> int:
        return math.prod(sizes[letter] for letter in letters)

    pairs = itertools.combinations(range(len(terms)), 2)
    first, second = min(pairs, key=lambda pair: size(set(terms[pair[0]] + terms[pair[1]])))
    right, left = terms.pop(second), terms.pop(first)
    needed = result + "".join(terms)
    batch = "".join(each for each in left if each in right and each in needed)
    inner = "".join(each for each in left if each in right and each not in needed)
    rows = "".join(each for each in left if each not in right)
    columns = "".join(each for each in right if each not in left)
    terms.append(batch + rows + columns)
    outer = [sizes[letter] for letter in batch]
    return _Product(
        (first, second),
        ([*map(left.index, batch + rows + inner)], [*map(right.index, batch + inner + columns)]),
        ([*outer, size(rows), size(inner)], [*outer, size(inner), size(columns)]),
        bool(inner),
        [sizes[letter] for letter in terms[-1]],
    )


@functools.lru_cache(256)
def _plan(equation: str, shapes: _Shapes) -> _Plan:
    terms, result = _spell_out(equation, shapes)
    sizes = _sizes_by_letter(terms, shapes)
    sums_alone = any(sum(each in term for term in terms) == 1 for each in sizes if each not in result)
    # An axis of size 1 is dropped, so that it broadcasts, and a letter that comes twice is one axis.
    distinct = [
        "".join(dict.fromkeys(letter for letter, size in zip(term, shape, strict=True) if size != 1))
        for term, shape in zip(terms, shapes, strict=True)
    ]
    kept = "".join(each for each in sizes if each in result or sum(each in own for own in distinct) > 1)
    operands = [_plan_operand(term, own, kept, sizes) for term, own in zip(terms, distinct, strict=True)]
    terms = ["".join(letter for letter in own if letter in kept) for own in distinct]
    products = [_plan_product(terms, result, sizes) for _ in shapes[1:]]
    order = [terms[0].index(letter) for letter in result if letter in terms[0]]
    return _Plan(operands, products, order, [sizes[letter] for letter in result], sums_alone)


def _prepare(tensor: Tensor, plan: _Operand) -> Tensor:
    if plan.tied_axes is not None:
        tensor = tensor.contiguous()  # `as_strided` takes no negative strides
        tensor = tensor.as_strided(plan.sizes, [sum(map(tensor.stride, axes)) for axes in plan.tied_axes])
    return tensor.sum(plan.summed) if plan.summed else tensor


@overload
def einsum(equation: str, operands: Sequence[Tensor], /) -> Tensor: ...
@overload
def einsum(equation: str, *operands: Tensor) -> Tensor: ...
def einsum(equation: str, *operands: Tensor | Sequence[Tensor]) -> Tensor:
    """Sums of products in Einstein's notation: "ij,jk->ik" is a matrix product."""
    if not isinstance(equation, str):
        raise TypeError("the equation must be text, not " + type_of(equation))
    given = operands[0] if len(operands) == 1 and isinstance(operands[0], (list, tuple)) else operands
    tensors = [read_tensor(each, "an operand") for each in given]
    plan = _plan(equation, tuple([tuple(each.shape) for each in tensors]))
    common = functools.reduce(promote_types, [each.dtype for each in tensors])
    if plan.sums_alone and not common.is_floating_point:
        common = int64  # as for `sum`
    tensors = [
        _prepare(widened(tensor.to(common)) if common.is_floating_point else tensor.long(), each)
        for tensor, each in zip(tensors, plan.operands, strict=True)
    ]
    for places, orders, shapes, contracts, sizes in plan.products:
        right = tensors.pop(places[1]).permute(orders[1]).reshape(shapes[1])
        left = tensors.pop(places[0]).permute(orders[0]).reshape(shapes[0])
        tensors.append((left.matmul(right) if contracts else left * right).reshape(sizes))
    result = tensors[0].permute(plan.order).reshape(plan.sizes).to(common)
    return result.contiguous() if plan.products else result.contiguous().clone()


def diag(input: Tensor, diagonal: int = 0, *, out: Tensor | None = None) -> Tensor:
    """A square matrix with this vector on a diagonal, or a copy of a diagonal of this matrix."""
    input, offset = read_tensor(input, "input"), read_integer(diagonal, "diagonal")
    if input.ndim == 2:
        return deliver(input.diagonal(offset).clone(), out)
    if input.ndim != 1:
        raise ShapeError(function("diag") + f" needs one or two axes, not shape {tuple(input.shape)}")
    matrix = input.new_zeros([len(input) + abs(offset)] * 2)
    matrix.diagonal(offset).copy_(input)
    return deliver(matrix, out)
