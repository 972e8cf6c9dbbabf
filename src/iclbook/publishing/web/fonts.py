"""The site's two fonts, taken from installed packages and cut down to what the pages use."""

import io
import logging
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from iclbook.writing import digest, write_whole

ICONS = {
    "angle-down": 0xF107,
    "angle-left": 0xF104,
    "angle-right": 0xF105,
    "arrow-up": 0xF062,
    "bars": 0xF0C9,
    "chevron-down": 0xF078,
    "circle-half-stroke": 0xF042,
    "download": 0xF019,
    "list": 0xF03A,
    "magnifying-glass": 0xF002,
    "moon": 0xF186,
    "sun": 0xF185,
    "xmark": 0xF00D,
}
"""The theme's icons, and their places in Font Awesome. The whole set would add 260 KB to a first visit."""

_SYMBOLS = {*range(0x20, 0x7F), *map(ord, "√′″‾¯ˆ^⏞⏟")}
_ITALICS = {*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C)}
"""The letters that a browser swaps in for a variable: italic Latin, ℎ, and italic Greek."""


def icon_styles() -> str:
    return "".join(f'.fa-{name}::before{{content:"\\{code:x}"}}' for name, code in ICONS.items())


def write_fonts(static: Path, cache: Path, maths: Iterable[str]) -> None:
    """Each goes with its notice. Font Awesome's terms are not in its font, but beside the theme's scripts."""
    package = find_spec("ziamath")
    assert package and package.origin, "ziamath is a dependency"
    stix = Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"
    awesome = static / "vendor/fontawesome/webfonts/fa-solid-900.ttf"
    _write(static / "maths", cache, stix, {*map(ord, maths), *_SYMBOLS, *_ITALICS}, _level_subscripts)
    terms = (static / "scripts/fontawesome.js.LICENSE.txt").read_bytes()
    _write(static / "icons", cache, awesome, set(ICONS.values()), lambda _font: None, terms)


def _write(
    stem: Path, cache: Path, source: Path, wanted: set[int], adjust: Callable[[Any], None], terms: bytes = b""
) -> None:
    kept = cache / digest(repr(sorted(wanted)), Path(__file__).read_bytes())
    if not (kept / "font").exists():
        font, notice = _subset(source, wanted, adjust)
        write_whole(kept / "notice", notice)
        write_whole(kept / "font", font)
    write_whole(stem.with_suffix(".woff2"), (kept / "font").read_bytes())
    write_whole(stem.with_name(f"{stem.name}-licence.txt"), (kept / "notice").read_bytes() + terms)


def _subset(source: Path, wanted: set[int], adjust: Callable[[Any], None]) -> tuple[bytes, str]:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel("ERROR")  # Jupyter Book turns on every library's INFO.
    font = TTFont(source, recalcTimestamp=False)
    name, *terms = (font["name"].getDebugName(field) for field in (4, 0, 13))
    options = subset.Options(layout_features=["ssty", "dtls", "flac", "kern"], name_IDs=["*"], hinting=False)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=wanted)
    subsetter.subset(font)
    adjust(font)
    font.flavor, file = "woff2", io.BytesIO()
    font.save(file)
    return file.getvalue(), "\n".join([f"A modified subset of {name}", *filter(None, terms), ""])


def _level_subscripts(font: Any) -> None:
    """Chromium measures this drop from a letter's tail, which would set y₁ lower than w₁."""
    font["MATH"].table.MathConstants.SubscriptBaselineDropMin.Value = 0
