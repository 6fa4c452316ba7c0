from collections.abc import Sequence
from typing import Literal

from ctensor._typing import Data, Dims, Tensor

def batch_images(
    images: Sequence[Data],
    size: Dims,
    *,
    mean: float | Sequence[float] | None = None,
    std: float | Sequence[float] | None = None,
    layout: Literal["NCHW", "NHWC"] = "NCHW",
    out: Tensor | None = None,
    fit: Literal["stretch", "crop", "pad"] = "stretch",
    resize: int | None = None,
    interpolation: Literal["bilinear", "bicubic"] = "bilinear",
    input_layout: Literal["HWC", "CHW"] | None = None,
    channels: Literal["RGB", "BGR", "L"] | None = None,
    pad_value: int | Sequence[int] = 0,
    background: int | Sequence[int] = 255,
) -> Tensor: ...
