"""Figures and explorers: a change to the data fails, and what another processor would do does not."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.transforms import offset_copy

from iclbook.display import figure, label, level, line, tolerate
from iclbook.display.charts import Axis, Chart
from iclbook.display.controls import slider
from iclbook.display.explorer import Explorer, View
from iclbook.display.grid import all_views
from iclbook.display.tables import Trained
from iclbook.gate.expected import agree
from iclbook.running.describing import explorers, figures

X = np.linspace(0, 1, 201)
P = 0.1 + 0.8 * X**2
RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _pyplot(monkeypatch):
    for name in ("contour", "contourf"):  # So that they are put back.
        monkeypatch.setattr(plt.Axes, name, getattr(plt.Axes, name))
    figures.keep_contour_data()
    with plt.rc_context({"backend": "agg"}):
        yield
    plt.close("all")


def drawn(draw, p=P, **settings):
    draw(ax := figure("x", "y", **settings), p)
    return figures.describe(ax.figure)


def same(first, second):
    return agree("\n".join(first["lines"]), "\n".join(second["lines"]))


MARKS = {
    "short line": lambda ax, p: line(ax, X[::50], p[::50], "bayes", "a name"),
    "long line": lambda ax, p: line(ax, X, p, "bayes"),
    "level": lambda ax, p: level(ax, p[0], "floor"),
    "label": lambda ax, p: label(ax, 0.5, p[0], "here"),
    "text": lambda ax, p: ax.text(0.5, p[0], "here"),
    "scatter": lambda ax, p: ax.scatter(X, p),
    "sizes": lambda ax, p: ax.scatter(X, X, s=p),
    "shades": lambda ax, p: ax.scatter(X, X, c=p),
    "width": lambda ax, p: line(ax, X, X, "bayes", linewidth=p[0]),
    "width of strokes": lambda ax, p: ax.hlines([0, 1], 0, 1, linewidth=p[0]),
    "offset of a label": lambda ax, p: label(ax, 0.5, 0.5, "here", dy=round(10 * p[0])),
    "bars": lambda ax, p: ax.bar(["a", "b"], p[:2]),
    "bars sideways": lambda ax, p: ax.barh(["a", "b"], p[:2]),
    "error bars": lambda ax, p: ax.errorbar([0, 1], [1, 1], p[:2]),
    "band": lambda ax, p: ax.fill_between(X, p, 1),
    "span": lambda ax, p: ax.axvspan(0, p[0]),
    "strokes": lambda ax, p: ax.hlines([0, 1], 0, p[:2]),
    "steps": lambda ax, p: ax.stairs(p),
    "arrows": lambda ax, p: ax.quiver(X, X, p, p),
    "image": lambda ax, p: ax.figure.colorbar(ax.imshow(np.outer(p, X))),
    "mesh": lambda ax, p: ax.pcolormesh(np.outer(p[::40], X[::40])),
    "contours": lambda ax, p: ax.contour(X, X, np.outer(p / p.max(), X)),
    "contour levels": lambda ax, p: ax.contour(np.outer(X, X), [p[0], 0.95]),
    "filled contours": lambda ax, p: ax.contourf(np.outer(p / p.max(), X)),
    "contours on triangles": lambda ax, p: ax.tricontour([0, 1, 0, 1], [0, 0, 1, 1], [0, p[0], 1, 1], [0.5]),
    "twin axes": lambda ax, p: ax.twinx().plot(X, p),
    "inset": lambda ax, p: ax.inset_axes((0, 0, 0.5, 0.5)).plot(X, p),
    "endless line": lambda ax, p: ax.axline((0, 0), slope=p[0]),
    "shifted line": lambda ax, p: ax.plot(X, p, transform=offset_copy(ax.transData, x=3, units="dots")),
    "log axis": lambda ax, p: ax.semilogy(X, p**12),
}


@pytest.mark.parametrize("name", MARKS)
def test_a_figure_of_other_data_fails_and_one_with_other_roundings_passes(name):
    expected = drawn(MARKS[name])
    assert not expected["faults"]
    assert not same(expected, drawn(MARKS[name], 1 - P))
    assert same(expected, drawn(MARKS[name], P * (1 + RANDOM.uniform(-1e-6, 1e-6, len(P)))))


@pytest.mark.parametrize(
    "change",
    [
        lambda ax: ax.set(xlabel="z"),
        lambda ax: ax.set(title="z"),
        lambda ax: ax.set(yscale="log"),
        lambda ax: ax.set_xticks([0, 1], ["no", "yes"]),
        lambda ax: ax.invert_yaxis(),
        lambda ax: ax.legend(["z"]),
        lambda ax: ax.figure.suptitle("z"),
        lambda ax: ax.texts[0].set_text("z"),
        lambda ax: ax.lines[0].set(color="red"),
        lambda ax: ax.lines[0].set(linestyle="--"),
        lambda ax: ax.lines[0].set(visible=False),
    ],
)
def test_labels_and_what_tells_lines_apart_are_compared(change):
    draw = MARKS["short line"]
    assert not same(drawn(draw), drawn(lambda ax, p: (draw(ax, p), change(ax))))


def test_limits_ticks_and_the_order_of_dots_are_not():
    order = RANDOM.permutation(len(X))
    other = drawn(lambda ax, p: ax.scatter(X[order], p[order]), ylim=(0, 2), xticks=[0, 0.5])
    assert same(drawn(MARKS["scatter"]), other)


@pytest.mark.parametrize(("name", "error"), [("long line", 0.003), ("scatter", 0.02)])
def test_one_wrong_point_among_many_fails(name, error):
    for place in (3, 77, 198):
        assert not same(drawn(MARKS[name]), drawn(MARKS[name], P + error * (np.arange(len(P)) == place)))


def test_dots_that_slope_the_other_way_fail():
    assert not same(drawn(MARKS["scatter"], X), drawn(MARKS["scatter"], 1 - X))


def test_a_value_on_a_rounding_boundary_passes_on_either_side():
    for edge in (0.12345, 0.5, 0.99995, 0):
        assert same(*(drawn(MARKS["level"], [edge + error], ylim=(-1, 1)) for error in (-1e-9, 1e-9)))


@pytest.mark.parametrize("name", ["short line", "long line", "scatter", "bars", "band", "level"])
def test_trained_values_may_move_by_their_tolerance_and_no_more(name):
    expected = drawn(MARKS[name], within=0.02)
    for noise in (RANDOM.uniform(-0.02, 0.02, len(P)), 0.02, 0.02 * np.sign(X - 0.5)):
        assert same(expected, drawn(MARKS[name], P + noise, within=0.02))
    assert not same(expected, drawn(MARKS[name], P + 0.03, within=0.02))
    assert not same(expected, drawn(MARKS[name], within=0.2))


def test_a_tolerance_covers_only_its_own_mark_and_is_a_share_on_a_log_axis():
    def draw(ax, p):
        line(ax, [0, 1], [p[0], 1], "bayes")
        line(ax, [0, 1], [p[1], 1], "transformer", within=0.3)
        tolerate(ax.bar([0], [p[1]]), 0.3)

    expected = drawn(draw, [1e-4, 1e-4], yscale="log")
    verdicts = [
        same(expected, drawn(draw, p, yscale="log"))
        for p in ([1e-4, 1.25e-4], [1e-4, 1.5e-4], [1.05e-4, 1e-4])
    ]
    assert verdicts == [True, False, False]


@pytest.mark.parametrize("name", ["short line", "long line", "level", "scatter", "bars", "band"])
def test_data_outside_the_axes_is_a_fault(name):
    assert (
        "y = 0.1 is outside the axis, from 0.2 to 1"
        in drawn(MARKS[name], np.full(201, 0.1), ylim=(0.2, 1))["faults"][0]
    )


def test_zero_on_a_log_axis_is_outside_and_a_gap_is_not():
    assert drawn(MARKS["long line"], X, yscale="log")["faults"]
    assert not drawn(MARKS["long line"], np.where(X > 0.5, np.nan, P))["faults"]


def explored(value=lambda a, b: a * b, words=lambda a, b: "here", within=0, stops=30):
    def draw(a, b):
        chart = Chart(Axis("x", 0, 1, (0, 1)), Axis("y", -0.1, 1.1, (0, 1)), "Alt text")
        chart.line([0, 1], [a, value(a, b)], "bayes", within=within).label(0, 0, words(a, b))
        return View([chart], {"Value": Trained(a, within) if within else a})

    values = np.linspace(0, 1, stops).tolist()
    explorer = Explorer("Title", draw, a=slider("A", values, 0), b=slider("B", values, 0))
    return explorers.describe(explorer, all_views(explorer))


def test_every_state_of_an_explorer_is_checked_in_a_few_lines():
    expected, stops = explored(), np.linspace(0, 1, 30)
    assert len(expected["lines"]) < 20
    assert not same(expected, explored(lambda a, _: a * 0.5))
    assert not same(expected, explored(lambda a, b: a * (1 - b)))
    for state in RANDOM.choice(stops[1:-1], (5, 2)).tolist():
        assert not same(expected, explored(lambda a, b, state=state: a * b + 0.004 * ([a, b] == state)))
        assert not same(
            expected, explored(words=lambda a, b, state=state: "there" if [a, b] == state else "here")
        )


def test_an_explorer_passes_with_other_roundings_even_in_its_words():
    def on_a_processor(error):
        return explored(
            lambda a, b: a * b * (1 + error), lambda a, b: f"{0.125 + error:.0%}, {0.25 + error:.1f}"
        )

    assert same(on_a_processor(-2e-6), on_a_processor(2e-6))
    assert not same(*(explored(words=lambda a, b, k=k: f"{k * b:.2f}") for k in (1, 1.5)))


def test_a_trained_explorer_may_move_by_its_tolerance_in_every_state_but_not_far_in_one():
    def trained(error):
        return explored(lambda a, b: a * b + error(a, b), within=0.01, stops=7)

    expected = trained(lambda a, b: 0)
    for error in (lambda a, b: 0.0099, lambda a, b: RANDOM.uniform(-0.01, 0.01)):
        assert same(expected, trained(error))
    assert not same(expected, trained(lambda a, b: 0.03 * (a == b == 0.5)))


def test_data_outside_a_chart_names_the_state():
    (fault,) = explored(lambda a, b: 2 * (a == b == 1))["faults"]
    assert "A at 1; B at 1: y = 2 is outside" in fault


def test_a_chart_by_itself_is_checked_to_its_last_mark():
    def charted(last):
        chart = Chart(Axis("x", 0, 9, ()), Axis("y", 0, 1, ()), "Alt text")
        for x, top in enumerate([*[0.5] * 8, last]):
            chart.bars([x], [top], "bayes")
        return explorers.describe_chart(chart)

    assert same(charted(0.25), charted(0.25 + 1e-7))
    assert not same(charted(0.25), charted(0.26))
    assert charted(2)["faults"] == ["chart 1's bayes bars is cut off: y = 2 is outside the axis, from 0 to 1"]


@pytest.mark.parametrize(
    "change",
    [
        {"high": 1.1},
        {"ticks": (0, 0.55, 1)},
        {"ticks": (0, 1)},
        {"width": 29},
        {"size": 9},
        {"dy": 1},
        {"anchor": "end"},
    ],
    ids=str,
)
def test_a_charts_layout_is_checked(change):
    def charted(high=1, ticks=(0, 0.5, 1), width=28, size=8, **place):
        chart = Chart(Axis("x", 0, 2, ()), Axis("y", 0, high, ticks), "Alt text").label(1, 1, "top", **place)
        chart.bars([1], [0.5], "bayes", width=width).dots([1], [0.2], "ink", size=size)
        return explorers.describe_chart(chart)

    assert same(charted(), charted(high=1 + 1e-7))
    assert not same(charted(), charted(**change))


def test_a_page_fails_when_its_figure_or_its_explorer_changes_and_accept_does_not_excuse_a_fault(draft):
    def lesson(plotted, slip):
        draft.lesson(
            "",
            f"p = 0.66\nline(figure('k', 'p', ylim=(0, 1)), [0, 1], [{plotted}, 0.9], 'bayes')",
            "from iclbook.display.controls import slider\n"
            "from iclbook.display.explorer import Explorer, View\n"
            "control = slider('Slip', (0.1, 0.3), 0.1)\n"
            f"Explorer('E', lambda slip: View([], dict(p=1 - {slip})), slip=control)",
        )

    lesson("p", "slip")
    assert draft.judge(accept=True) == []
    lesson("1 - p", "0.1")
    problems = "\n".join(draft.judge())
    assert "draws 'line blue (o): x 0 1; y 0.34 0.9', but assets/expected/lesson.txt:2 expects" in problems
    assert "draws 'p: 0.9 0.9'" in problems
    lesson("1 + p", "slip")
    assert draft.judge(accept=True) == [
        "the figure's line blue (o) is cut off: y = 1.66 is outside the axis, from 0 to 1"
    ]


def test_a_page_fails_when_a_chart_that_it_shows_changes(draft):
    axis = "from iclbook.display.charts import Axis, Chart\naxis = Axis('p', 0, 1, ())\n"
    draft.lesson("", f"{axis}Chart(axis, axis, 'Alt text').bars([0.5], [0.25], 'bayes')")
    assert draft.judge(accept=True) == []
    assert "<svg" in draft.outputs[0][0]["text/html"]
    draft.lesson("", f"{axis}Chart(axis, axis, 'Alt text').bars([0.5], [0.75], 'bayes')")
    assert "draws 'bars bayes: x 0.5; y 0.75'" in draft.judge()[0]
