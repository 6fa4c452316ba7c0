"""`einsum`, whose equation is checked here and summed by NumPy, and `diag`."""

from __future__ import annotations

import functools
import re
import string
from typing import TYPE_CHECKING, overload

import numpy as np

from ctensor._ops._composing import array_of, deliver, int64, read_integer, read_tensor, widened
from ctensor._ops.reductions._blas import call_lapack
from ctensor._runtime.dtypes import promote_types
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, type_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ctensor._typing import Tensor

_TERM = re.compile(r"[a-zA-Z]*(\.\.\.[a-zA-Z]*)?")
_ANY_ORDER = ("greedy", 1 << 62)  # NumPy's own bound on partial results leaves it slow loops


def _spell_out(equation: str, operands: list[Tensor]) -> tuple[list[str], str]:
    """A letter for each axis of each operand, and of the result."""
    left, arrow, result = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    for term in (*terms, result):
        if not _TERM.fullmatch(term):
            raise ValueError(f'"{term}" in the equation must be letters, with at most one "..."')
    if len(terms) != len(operands):
        raise ValueError(f"the equation names {len(terms)} operands, but there are {len(operands)}")
    unnamed = [each.ndim - len(term.replace("...", "")) for term, each in zip(terms, operands, strict=True)]
    for place, (term, count) in enumerate(zip(terms, unnamed, strict=True)):
        if count < 0 or (count and "..." not in term):
            raise ShapeError(f'"{term}" does not fit operand {place} of shape {tuple(operands[place].shape)}')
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


def _sizes_by_letter(terms: list[str], operands: list[Tensor]) -> dict[str, int]:
    """A size of 1 broadcasts between operands, but not within one."""
    sizes: dict[str, int] = {}
    for place, (term, operand) in enumerate(zip(terms, operands, strict=True)):
        for axis, (letter, size) in enumerate(zip(term, operand.shape, strict=True)):
            known = sizes[letter] = size if sizes.get(letter, 1) == 1 else sizes[letter]
            if size not in (1, known) or size != operand.size(term.index(letter)):
                raise ShapeError(
                    f"axis {axis} of operand {place}, of shape {tuple(operand.shape)}, "
                    "differs in size from an earlier axis that the equation ties it to"
                )
    return sizes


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
    terms, letters = _spell_out(equation, tensors)
    sizes = _sizes_by_letter(terms, tensors)
    common = functools.reduce(promote_types, (each.dtype for each in tensors))
    sums_alone = any(sum(each in term for term in terms) == 1 for each in sizes if each not in letters)
    if sums_alone and not common.is_floating_point:
        common = int64  # as for `sum`
    tensors = [widened(each.to(common)) for each in tensors]
    result = tensors[0].new_zeros([sizes[letter] for letter in letters])
    if all(sizes.values()):
        with np.errstate(all="ignore"):
            spelled = ",".join(terms) + "->" + letters
            summing = functools.partial(np.einsum, out=array_of(result), optimize=_ANY_ORDER)
            call_lapack(summing, spelled, *map(array_of, tensors))
    return result.to(common)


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
