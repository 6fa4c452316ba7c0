"""The colours that a Pillow image shows, whatever its mode. Pillow itself is never imported here."""

from typing import Any

import numpy as np

_GREY = ("1", "L")
# Pillow's own way to RGB would warn of a palette's transparency, or leave colours multiplied by alpha.
_BY_WAY_OF = {"P": "RGBA", "RGBa": "RGBA", "La": "LA"}
_16_BIT_FORMATS = ("PNG", "PPM")  # whose deep greys Pillow may open in mode "I"


def shown_levels(image: Any) -> Any:
    """An array of grey levels: (height, width) for a grey image without alpha, else RGB."""
    mode = image.mode
    if mode.startswith("I;16") or (mode == "I" and image.format in _16_BIT_FORMATS):
        return ((np.asarray(image, np.uint32) + 128) // 257).astype(np.uint8)
    if mode in ("I", "F"):
        levels = np.asarray(image)
        unclear = levels[~((levels >= 0) & (levels <= 255))]
        if unclear.size:
            raise ValueError(
                f"mode {mode!r} shows the levels 0 to 255, and this image holds {unclear[0]}; "
                "scale it, or convert 16-bit levels to mode 'I;16'"
            )
        return levels.astype(np.uint8)
    for step in (_BY_WAY_OF.get(mode, mode), "L" if mode in _GREY else "RGB"):
        if image.mode != step:
            image = image.convert(step)
    return np.asarray(image)
