"""A column of strings, kept as their UTF-8 bytes, so that a mapped file need not be read to be opened."""

from __future__ import annotations

from collections.abc import Sequence

from ctensor._rows.batching import ragged
from ctensor._rows.ragged import Ragged
from ctensor._runtime.dtypes import BY_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


class Texts(Sequence[str]):
    """Reads as a list of strings does. A slice, row numbers or a mask give such a list."""

    def __init__(self, encoded: Ragged) -> None:
        self.encoded = encoded

    @classmethod
    def of(cls, texts: Iterable[str]) -> Texts:
        return cls(ragged([text.encode() for text in texts], BY_NAME["uint8"]))

    def __len__(self) -> int:
        return len(self.encoded)

    def __getitem__(self, rows: Any) -> Any:
        chosen = self.encoded[rows]
        return list(Texts(chosen)) if isinstance(chosen, Ragged) else str(memoryview(chosen), "utf-8")

    def __iter__(self) -> Iterator[str]:
        raw, offsets = memoryview(self.encoded.values), memoryview(self.encoded.offsets)
        return (str(raw[offsets[row] : offsets[row + 1]], "utf-8") for row in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, Texts)) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"Texts(rows={len(self)}, first={self[:3]})"

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)
