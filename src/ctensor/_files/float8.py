"""The 8-bit floats of .safetensors files. Each of their values is a bfloat16."""

from __future__ import annotations

from math import inf, nan

from ctensor._ops.creation.create import empty
from ctensor._pack.sources import tensor
from ctensor._runtime.dtypes import BY_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._typing import Tensor

CODES_AT_ONCE = 1 << 20  # as indices they take eight times their room


def _values(mantissa_bits: int, bias: int, special: dict[int, float]) -> list[float]:
    """By code: a sign, an exponent and a mantissa, with subnormals."""
    one, sizes = 1 << mantissa_bits, []
    for exponent, mantissa in (divmod(code, one) for code in range(128)):
        sizes.append(((exponent > 0) + mantissa / one) * 2.0 ** (max(exponent, 1) - bias))
    return [special.get(code, sizes[code] if code < 128 else -sizes[code - 128]) for code in range(256)]


VALUES = {
    "F8_E4M3": _values(3, 7, {0x7F: nan, 0xFF: nan}),
    "F8_E5M2": _values(2, 15, {0x7C: inf, 0xFC: -inf} | dict.fromkeys(b"\x7d\x7e\x7f\xfd\xfe\xff", nan)),
    "F8_E4M3FNUZ": _values(3, 8, {0x80: nan}),
    "F8_E5M2FNUZ": _values(2, 16, {0x80: nan}),
    "F8_E8M0": [2.0 ** (code - 127) for code in range(255)] + [nan],
}


def widen(codes: Tensor, name: str) -> Tensor:
    table = tensor(VALUES[name], BY_NAME["bfloat16"])
    widened = empty(codes.shape, dtype=table.dtype)
    source, target = codes.view(-1), widened.view(-1)
    for start in range(0, len(source), CODES_AT_ONCE):
        part = slice(start, start + CODES_AT_ONCE)
        target[part] = table[source[part].long()]
    return widened
