"""An explorer for the static site: every view drawn in advance, for `explorer.js` to look up."""

import json
import math
import re
from html import escape
from itertools import product

from iclbook.display.explorer import Explorer, View
from iclbook.errors import InputError

MAX_STATES = 10_000


def all_views(explorer: Explorer) -> dict[tuple[int, ...], View]:
    """The view at each combination of the controls' positions."""
    sizes = [len(control.values) for control in explorer.controls.values()]
    if (count := math.prod(sizes)) > MAX_STATES:
        raise InputError(f"an explorer on the site can have {MAX_STATES:,} states, got {count:,}")
    return {positions: explorer.view(positions) for positions in product(*map(range, sizes))}


def static_html(explorer: Explorer, views: dict[tuple[int, ...], View]) -> str:
    """The controls, the first view, and all views as lists of shared pieces of markup."""
    controls = list(explorer.controls.values())
    pieces: dict[str, int] = {}
    parts: dict[tuple[int, ...], int] = {}

    def store(part: list[str]) -> int:
        return parts.setdefault(tuple(pieces.setdefault(piece, len(pieces)) for piece in part), len(parts))

    data = {
        "states": [(store(view.chart_pieces), store(view.readout_pieces)) for view in views.values()],
        "parts": list(parts),
        "pieces": list(pieces),
        "controls": [control.data for control in controls],
    }
    script = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    script = re.sub(r"(?i)<(?=!|/?script)", r"\\u003c", script)  # Only these can disturb a script element.
    first, title = views[tuple(explorer.start)], escape(explorer.title)
    return (
        f'<div class="icl-explorer" role="group" aria-label="Explorer: {title}">'
        f'<p class="icl-explorer-title">{title}</p>'
        f'<div class="icl-controls">{"".join(control.html for control in controls)}</div>'
        f'<div class="icl-charts">{"".join(first.chart_pieces)}</div>'
        f'<div class="icl-readout" role="status">{"".join(first.readout_pieces)}</div>'
        "<noscript><p>The controls need JavaScript. This is the first state.</p></noscript>"
        f'<script type="application/json">{script}</script></div>'
    )
