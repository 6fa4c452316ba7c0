from typing import Any

from numpy.typing import NDArray

from ctensor._typing import Tensor

def from_numpy(ndarray: NDArray[Any], /) -> Tensor: ...
def to_numpy(input: Tensor, *, force: bool = False) -> NDArray[Any]: ...
