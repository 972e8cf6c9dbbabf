"""Making a figure's SVG part of the page, so that it follows the light and dark themes."""

import re
from html import escape

from iclbook.display.palette import COLOURS

_NAMES = {light: name for name, (light, _) in COLOURS.items()} | {"#000000": "ink"}
_COLOUR = re.compile(rf"(?:(?<=: )|(?<=[:,]))(?:{'|'.join(_NAMES)})\b")
_CLUTTER = re.compile(
    r"""<metadata>.*?</metadata> | <style\ type="text/css">\*.*?</style> | <!--.*?-->
      | (?<=<g)\ id="[a-zA-Z.\d]+_\d+" | font-family:\ 'DejaVu\ Sans'[^;"]*;?""",
    re.VERBOSE | re.DOTALL,
)
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+")
_PIXELS_PER_POINT = 1.55
"""Sets matplotlib's 11-point type as large as the page's text."""


def inline(svg: str, alt: str, prefix: str) -> str:
    """The drawing with the palette's colours as CSS variables, and its ids made unique by `prefix`."""
    themed = _COLOUR.sub(lambda found: f"var(--icl-{_NAMES[found[0]]})", svg)
    opening = re.search(r"<svg\b[^>]*>", themed)
    assert opening, "matplotlib and Mermaid both write an svg element"
    attributes = dict(re.findall(r'([\w-]+)="([^"]*)"', opening[0]))
    body = re.sub(r'(\sid="|href="#|url\(#)', rf"\g<1>{prefix}", _tidy(themed[opening.end() :]))
    in_points = attributes.get("width", "").endswith("pt")
    width = float(attributes["viewBox"].replace(",", " ").split()[2]) * (
        _PIXELS_PER_POINT if in_points else 1.1
    )
    kept = " ".join(f'{name}="{attributes[name]}"' for name in ("viewBox", "font-size") if name in attributes)
    style = f"{attributes.get('style', '')};flex-basis:{0.7 * width:.0f}px;max-width:{width:.0f}px"
    name = escape(" ".join(alt.split()))
    return f'<svg {kept} style="{style.lstrip(";")}" role="img" aria-label="{name}">{body}'


def _tidy(body: str) -> str:
    """Without the spare digits, spaces and global style that matplotlib writes."""
    body = re.sub(r' (d|x|y)="[^"]*"', lambda path: _SPARE_DIGITS.sub("", path[0]), body)
    return re.sub(r"\s+", " ", re.sub(r">\s*\n\s*<", "><", _CLUTTER.sub("", body)))
