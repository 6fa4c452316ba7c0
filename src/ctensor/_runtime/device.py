"""Devices. Tensors live on the CPU; other devices are reached through `to_torch`."""

from __future__ import annotations


class device:
    """A device by PyTorch's spelling, such as `device("cpu")` or `device("cuda:0")`."""

    __module__ = "ctensor"
    __slots__ = ("_index", "_type")

    def __init__(self, type: str | device, index: int | None = None) -> None:
        self._type, colon, number = str(type).partition(":")
        if not self._type.isalpha() or (colon and (not number.isdecimal() or index is not None)):
            raise ValueError(f"{type!r} is no device; write one such as 'cpu' or 'cuda:0'")
        if index is not None and (not isinstance(index, int) or index < 0):
            raise ValueError(f"the index of a device is an integer from 0 on, not {index!r}")
        self._index = int(number) if colon else index

    @property
    def type(self) -> str:
        return self._type

    @property
    def index(self) -> int | None:
        return self._index

    def __str__(self) -> str:
        return self._type if self._index is None else f"{self._type}:{self._index}"

    def __repr__(self) -> str:
        index = "" if self._index is None else f", index={self._index}"
        return f"device(type={self._type!r}{index})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return device, (str(self),)


CPU = device("cpu")


def require_cpu(asked: object) -> None:
    if asked is not None and device(str(asked)).type != "cpu":
        raise RuntimeError(
            f'ctensor keeps tensors on the CPU; to reach {asked}, use to_torch(device="{asked}")'
        )
