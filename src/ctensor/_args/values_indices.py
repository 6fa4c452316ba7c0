"""The result of the operations that say where their values came from."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._api.tensor import Tensor


class ValuesIndices(tuple["Tensor", "Tensor"]):
    """What `max`, `min`, `topk` and `sort` give: a pair whose two tensors also have names."""

    __module__ = "ctensor"
    __slots__ = ()
    __match_args__ = ("values", "indices")

    @property
    def values(self) -> "Tensor":
        return self[0]

    @property
    def indices(self) -> "Tensor":
        """The int64 positions of the values on the axis that they were taken from."""
        return self[1]

    def __repr__(self) -> str:
        return f"ctensor.ValuesIndices(\nvalues={self.values!r},\nindices={self.indices!r})"
