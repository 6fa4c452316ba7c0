"""What a viewer shows of a Pillow image, whatever its mode. Pillow itself is never imported here."""

from contextlib import suppress
from struct import error as struct_error
from typing import Any

import numpy as np

_16_BIT_FORMATS = ("PNG", "PPM")  # whose deep greys Pillow may open in mode "I"
_ORIENTATION = 0x0112
# For each orientation of EXIF, the member of `Image.Transpose` that sets the image upright.
_TURNS = {2: 0, 3: 3, 4: 1, 5: 5, 6: 4, 7: 6, 8: 2}


def is_grey(image: Any) -> bool:
    """Whether it has a single channel, and that holds no indices of colours."""
    return image.mode in ("1", "L", "I", "F") or bool(image.mode.startswith("I;16"))


def _upright(image: Any) -> Any:
    image.load()  # which turns a TIFF, and drops its tag
    turn = None
    with suppress(SyntaxError, ValueError, struct_error):  # a viewer ignores EXIF that it cannot read
        turn = _TURNS.get(image.getexif().get(_ORIENTATION))
    return image if turn is None else image.transpose(turn)


def _deep_greys(image: Any, has_16_bits: bool) -> Any:
    levels = np.asarray(image)
    if has_16_bits:
        grey = ((levels.astype(np.uint32) + 128) // 257).astype(np.uint8)
    elif (unclear := levels[~((levels >= 0) & (levels <= 255))]).size:
        raise ValueError(
            f"mode {image.mode!r} shows the levels 0 to 255, and this image holds {unclear[0]}; "
            "scale it, or convert 16-bit levels to mode 'I;16'"
        )
    else:
        grey = levels.astype(np.uint8)
    clear = image.info.get("transparency")
    return grey if clear is None else np.dstack([grey, (levels != clear) * np.uint8(255)])


def shown_levels(image: Any) -> Any:
    """An array of bytes: grey, RGB, or one of them with alpha."""
    has_16_bits = image.mode.startswith("I;16") or image.format in _16_BIT_FORMATS
    image = _upright(image)
    if image.mode[0] in "IF":
        return _deep_greys(image, has_16_bits)
    if image.mode == "La":  # Pillow converts it to nothing else
        image = image.convert("LA")
    mode = "RGBA" if image.has_transparency_data else "L" if is_grey(image) else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))
