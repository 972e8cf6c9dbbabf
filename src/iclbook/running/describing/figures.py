"""A matplotlib figure's data and labels.

Limits, automatic ticks and the outlines of contours are left out: a last bit can change them by a whole step.
"""

from collections.abc import Iterator, Sequence
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import Collection, LineCollection, PathCollection, QuadMesh
from matplotlib.colors import LogNorm, to_hex, to_rgba_array
from matplotlib.container import BarContainer
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Transform

from iclbook.display.figures import TOLERANCES
from iclbook.display.palette import COLOURS
from iclbook.running.describing.series import LISTED, Scale, overview, series

_COLOUR_NAMES = {light: name for name, (light, _) in COLOURS.items()}
_STYLES = {"-": "line", "--": "dashed line", ":": "dotted line", "-.": "chain line"}
_SIDES: tuple[Any, ...] = ("left", "center", "right")
_FIELDS: WeakKeyDictionary[ContourSet, tuple[Any, bool]] = WeakKeyDictionary()
"""The arguments that drew some contours, and whether the author chose their levels."""


def keep_contour_data() -> None:
    """A contour set forgets the values that it was drawn from, so they are noted as they go in."""

    def noting(method: Any) -> Any:
        @wraps(method)
        def draw(ax: Axes, *arguments: Any, **options: Any) -> ContourSet:
            drawn = method(ax, *arguments, **options)
            chosen = arguments[-1] if len(arguments) in (2, 4) else options.get("levels")
            _FIELDS[drawn] = arguments, np.ndim(chosen) == 1  # type: ignore[arg-type]
            return drawn

        return draw

    for name in ("contour", "contourf"):
        setattr(Axes, name, noting(getattr(Axes, name)))


def describe(figure: Figure) -> dict[str, list[str]]:
    """The figure's lines for the expectation, and its faults."""
    every = [inner for ax in figure.axes for inner in (ax, *ax.child_axes) if inner.get_visible()]
    panels = [_Panel(ax) for ax in every if isinstance(ax, Axes)]
    lines = [line for panel in panels for line in panel.lines()]
    lines += [f"  text {text.get_text()!r}" for text in figure.texts]
    lines += [_legend(legend) for legend in figure.legends]
    return {"lines": lines, "faults": [fault for panel in panels for fault in panel.faults]}


class _Panel:
    """One pair of axes."""

    def __init__(self, ax: Axes) -> None:
        self.ax, self.faults = ax, list[str]()
        self.x = Scale("x", *ax.get_xlim(), ax.get_xscale() == "log")
        self.y = Scale("y", *ax.get_ylim(), ax.get_yscale() == "log")
        self.bars = {bar: bars for bars in ax.containers if isinstance(bars, BarContainer) for bar in bars}

    def lines(self) -> Iterator[str]:
        ax = self.ax
        titles = "".join(f", titled {title!r}" for side in _SIDES if (title := ax.get_title(side)))
        yield f"Figure: {_axis(ax.yaxis)} against {_axis(ax.xaxis)}{titles}"
        if ax.get_label() == "<colorbar>":
            return
        yield from (*_named_ticks("x", ax.xaxis), *_named_ticks("y", ax.yaxis))
        for artist in (*ax.images, *ax.patches, *ax.collections, *ax.lines):
            if artist.get_visible():
                yield from self._mark(artist)
        for text in sorted(ax.texts, key=Text.get_text):
            if text.get_visible() and text.get_text():
                yield from self._label(text)
        for table in ax.tables:
            yield f"  table {[cell.get_text().get_text() for cell in table.get_celld().values()]}"
        if legend := ax.get_legend():
            yield _legend(legend)

    def _mark(self, artist: Any) -> Iterator[str]:
        if isinstance(artist, Line2D):
            yield from self._line(artist)
        elif artist in self.bars:
            yield from self._bars(self.bars[artist]) if artist is self.bars[artist][0] else ()
        elif isinstance(artist, Patch):
            yield from self._shape(artist)
        elif isinstance(artist, AxesImage | QuadMesh):
            yield from self._field("image", artist, artist.get_array())
        elif artist in _FIELDS:
            yield from self._contours(artist)
        else:
            yield from self._collection(artist)
        if isinstance(artist, Line2D | LineCollection):
            yield from self._width(artist)

    def _points(
        self,
        title: str,
        artist: Any,
        points: Any,
        transform: Any,
        joined: bool = True,
        extras: Sequence[tuple[Scale, Any]] = (),
        *,
        clipped: bool = True,
    ) -> Iterator[str]:
        """A level spans its axes, so only one of its coordinates is data."""
        ax, points = self.ax, _filled(points).reshape(-1, 2)
        shares = (ax.transAxes, ax.get_yaxis_transform()), (ax.transAxes, ax.get_xaxis_transform())
        columns = [
            (scale, values)
            for scale, values, not_data in zip(self._scales(artist), points.T, shares, strict=True)
            if isinstance(transform, Transform) and all(transform is not share for share in not_data)
        ]
        if clipped and artist.get_clip_on() and (len(columns) == 1 or transform is ax.transData):
            drawn = ~np.isnan(points).any(axis=1)
            complaints = filter(None, (scale.outside(values[drawn]) for scale, values in columns))
            self.faults += [f"the figure's {title} is cut off: {complaint}" for complaint in complaints]
        if not columns and not isinstance(artist, Text):
            return iter(())  # A key or a frame.
        return series(title, [*columns, *extras], joined=joined)

    def _line(self, line: Line2D) -> Iterator[str]:
        style, marker, transform = str(line.get_linestyle()), line.get_marker(), line.get_transform()
        title = f"{_STYLES.get(style, 'dots')} {_colour(line.get_color())}"
        marked = f" ({marker})" * (isinstance(marker, str) and marker.strip().lower() not in {"", "none"})
        if isinstance(line, AxLine):
            start: Any = line.get_xy1()
            ends = start, line.get_xy2() or np.add(start, (1, line.get_slope()))
            return self._points(f"endless {title}", line, ends, self.ax.transData, clipped=False)
        return self._points(title + marked, line, line.get_xydata(), transform, style in _STYLES)

    def _width(self, strokes: Line2D | LineCollection) -> Iterator[str]:
        if (width := float(np.max(strokes.get_linewidth()))) != rcParams["lines.linewidth"]:
            scale = Scale("width", 0, max(width, 1), False, self._tolerances(strokes)[2])
            yield from series("  drawn", [(scale, np.array([width]))], joined=True)

    def _bars(self, bars: BarContainer) -> Iterator[str]:
        """Each bar as the middle of its far end."""
        across, up = (1, 0.5) if bars.orientation == "horizontal" else (0.5, 1)
        ends = [(bar.get_x() + across * bar.get_width(), bar.get_y() + up * bar.get_height()) for bar in bars]
        title = f"bars {_colour([bar.get_facecolor() for bar in bars])}"
        return self._points(title, bars[0], ends, self.ax.transData)

    def _shape(self, patch: Patch) -> Iterator[str]:
        title = f"{type(patch).__name__.lower()} {_colour(patch.get_facecolor())}"
        corners = patch.get_patch_transform().transform(patch.get_path().vertices)
        if isinstance(patch, FancyArrowPatch):
            corners = np.asarray(corners)[:1]  # The rest depends on the size of the figure.
        return self._points(title, patch, corners, patch.get_data_transform())

    def _collection(self, marks: Collection) -> Iterator[str]:
        faces, edges, shades = marks.get_facecolor(), marks.get_edgecolor(), marks.get_array()
        colour = _colour(faces if len(faces) else edges) if shades is None else "shaded"
        sizes = marks.get_sizes() if isinstance(marks, PathCollection) else ()
        more: dict[str, Any] = {"shade": shades, "size": sizes if len(sizes) > 1 else None}
        more |= {"u": marks.U, "v": marks.V} if isinstance(marks, Quiver) else {}
        extras = [
            (self._own_scale(name, marks, data), _filled(data))
            for name, data in more.items()
            if data is not None
        ]
        if isinstance(marks, PathCollection | Quiver):
            title = f"{'arrows' if isinstance(marks, Quiver) else 'dots'} {colour}"
            return self._points(
                title, marks, marks.get_offsets(), marks.get_offset_transform(), False, extras
            )
        title = f"{'strokes' if isinstance(marks, LineCollection) else 'area'} {colour}"
        corners = [point for path in marks.get_paths() for point in np.asarray(path.vertices)]
        return self._points(title, marks, corners, marks.get_transform(), True, extras)

    def _contours(self, contours: ContourSet) -> Iterator[str]:
        arguments, chosen = _FIELDS[contours]
        yield from self._field("contours", contours, arguments[2 if len(arguments) > 2 else 0])
        if chosen:
            levels = _filled(contours.levels)
            yield from series("  at", [(self._own_scale("z", contours, levels), levels)], joined=True)
        if len(arguments) > 2:
            corners = np.transpose([np.ravel(values)[[0, -1]] for values in arguments[:2]])
            yield from self._points("  over", contours, corners, self.ax.transData, clipped=False)

    def _field(self, title: str, artist: Any, values: Any) -> Iterator[str]:
        """A grid of values, averaged in blocks if it is large."""
        grid = np.atleast_2d(_filled(values))
        grid = grid.reshape(len(grid), -1)
        scale = self._own_scale("z", artist, grid)
        places, blocks = scale.along(grid), LISTED if max(grid.shape) <= LISTED else 6
        yield f"  {title}, {len(grid)} by {grid.shape[1]}: {scale.heading} {overview(scale, places)}"
        for rows in np.array_split(np.ma.masked_invalid(places), min(blocks, len(grid))):
            means = [block.mean() for block in np.array_split(rows, min(blocks, grid.shape[1]), axis=1)]
            yield f"    {scale.write([np.nan if mean is np.ma.masked else mean for mean in means])}"

    def _label(self, text: Text) -> Iterator[str]:
        point, system = text.get_position(), text.get_transform()
        if isinstance(text, Annotation):
            point, system = text.xy, self.ax.transData if text.xycoords == "data" else text.xycoords  # type: ignore[assignment]
        point = self.ax.convert_xunits(point[0]), self.ax.convert_yunits(point[1])
        title = f"label {text.get_text()!r} {_colour(text.get_color())}"
        if isinstance(text, Annotation) and text.anncoords == "offset points" and any(text.xyann):
            title += ", moved {:.3g} {:.3g}".format(*text.xyann)
        return self._points(title, text, point, system, clipped=False)

    def _tolerances(self, artist: Any) -> list[float]:
        """Along x, along y, and of any other value. A label takes the largest of any mark."""
        sources = self.ax.get_children() if isinstance(artist, Text) else [artist]
        given = [np.ravel(TOLERANCES.get(source, TOLERANCES.get(self.ax, 0))) for source in sources]
        triples = [(0, *one, *one) if len(one) == 1 else (*one[:2], one[-1]) for one in given]
        return np.max(triples, axis=0).tolist()

    def _scales(self, artist: Any) -> tuple[Scale, Scale]:
        across, up, _ = self._tolerances(artist)
        return self.x.allowing(across), self.y.allowing(up)

    def _own_scale(self, name: str, artist: Any, values: Any) -> Scale:
        """For values that no axis shows."""
        log, values = isinstance(artist.norm, LogNorm) and name != "size", _filled(values)
        seen = values[np.isfinite(values) & ((values > 0) | (not log))]
        low, high = (seen.min(), seen.max()) if seen.size else (1, 1)
        return Scale(name, low, high, log, self._tolerances(artist)[2])


def _filled(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)


def _axis(axis: Any) -> str:
    notes = [axis.get_scale()] * (axis.get_scale() != "linear") + ["reversed"] * bool(axis.get_inverted())
    return repr(axis.get_label_text()) + f" ({', '.join(notes)})" * bool(notes)


def _named_ticks(name: str, axis: Any) -> Iterator[str]:
    """Ticks that the author placed, and that say something other than where they are."""
    if isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator):
        places = axis.get_majorticklocs()
        texts = list(map(str, axis.get_major_formatter().format_ticks(places)))
        if not all(map(_names_its_place, texts, places)):
            yield f"  {name} ticks: {', '.join(map(repr, texts))}"


def _names_its_place(text: str, place: float) -> bool:
    try:
        return bool(np.isclose(float(text.replace("−", "-").replace(",", "")), place, rtol=0.01, atol=1e-9))
    except ValueError:
        return not text


def _legend(legend: Any) -> str:
    return f"  legend: {', '.join(repr(text.get_text()) for text in legend.get_texts())}"


def _colour(colours: Any) -> str:
    """Those of the palette by name. Any other may come from a colour map, and so from a rounding."""
    names = (_COLOUR_NAMES.get(to_hex(colour), "other") for colour in to_rgba_array(colours))
    return "/".join(dict.fromkeys(names)) or "clear"
