"""How rows are shown: their share of padding, and a picture for notebooks."""

from html import escape

MOST_ROWS = 32
WIDTH, ROW_HEIGHT = 480, 8  # in pixels
# Neighbours in a line take turns. All three show on a light and on a dark page.
COLOURS, PADDING_COLOUR = ("#3b82c4", "#e8a33d"), "#8884"


def share_of_padding(real: int, size: int) -> str:
    return f"{1 - real / size if size else 0:.0%}"


def _bar(line: int, left: float, width: float, colour: str) -> str:
    place = f'x="{left:.1f}" y="{line * ROW_HEIGHT}" width="{width:.1f}" height="{ROW_HEIGHT - 1}"'
    return f'<rect {place} fill="{colour}"/>'


def picture(
    caption: str, lines: list[list[tuple[int, int]]], rows: int, length: int, shows_padding: bool = True
) -> str:
    """HTML for the first of `rows` rows. A line has the start and the length of each run of data in it."""
    scale = WIDTH / max(length, 1)
    bars = []
    for line, runs in enumerate(lines):
        if shows_padding:
            bars.append(_bar(line, 0, WIDTH, PADDING_COLOUR))
        for turn, (start, count) in enumerate(runs):
            bars.append(_bar(line, start * scale, count * scale, COLOURS[turn % 2]))
    rest = f"<div>and {rows - len(lines):,} more rows</div>" if rows > len(lines) else ""
    drawing = f'<svg role="img" width="{WIDTH}" height="{len(lines) * ROW_HEIGHT}">{"".join(bars)}</svg>'
    return f"<div><pre>{escape(caption)}</pre>{drawing}{rest}</div>"
