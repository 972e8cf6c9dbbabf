"""Small wrong edits to Python: flip a sign, swap arguments, nudge a constant."""

import ast
from collections import defaultdict
from copy import copy
from itertools import accumulate
from typing import NamedTuple

OPPOSITES = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult},
    **{
        ast.Lt: ast.Gt,
        ast.Gt: ast.Lt,
        ast.LtE: ast.GtE,
        ast.GtE: ast.LtE,
        ast.Eq: ast.NotEq,
        ast.NotEq: ast.Eq,
    },
}

# Where a number says how a drawing looks, and not what it shows. The gate compares only some of these.
LAYOUT_KEYWORDS = {
    *("dx", "dy", "xytext", "rotation", "height", "width", "size", "s", "alpha", "zorder", "levels"),
    *("fontsize", "linewidth", "markersize", "markeredgewidth", "markevery", "dashes", "arrowprops"),
    *("xlim", "ylim", "xticks", "yticks"),
}
LAYOUT_CALLS = {
    "Axis",
    "set_xlim",
    "set_ylim",
    "set_xticks",
    "set_yticks",
    "tick_params",
    "margins",
    "legend",
}


class Mutant(NamedTuple):
    line: int
    old: str
    new: str
    source: str
    """The whole of the changed code, in which every line is still in its place."""
    layout: bool


def mutants(source, first_line=1):
    data = source.encode()
    starts = [0, *accumulate(map(len, data.splitlines(keepends=True)))]
    tree = ast.parse(source)
    for node, layout in _nodes(tree, False, _layout_values(tree)):
        for changed in _changes(node):
            start, end = (
                starts[node.lineno - 1] + node.col_offset,
                starts[node.end_lineno - 1] + node.end_col_offset,
            )
            old, new, padding = (
                ast.unparse(node),
                ast.unparse(changed),
                "\n" * (node.end_lineno - node.lineno),
            )
            text = new + padding if isinstance(node, ast.stmt) else f"({new}{padding})"
            if new != old:
                whole = (data[:start] + text.encode() + data[end:]).decode()
                yield Mutant(first_line + node.lineno - 1, old, new, whole, layout)


def _layout_values(tree):
    """The values that are given to names which serve only a layout."""
    uses = defaultdict(list)
    for node, layout in _nodes(tree, False, ()):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            uses[node.id].append(layout)
    assignments = [(node.targets[0], node.value) for node in ast.walk(tree) if isinstance(node, ast.Assign)]
    for target, value in assignments:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            assignments += zip(target.elts, value.elts, strict=False)
    return {value for target, value in assignments if set(uses[getattr(target, "id", "")]) == {True}}


def _nodes(node, layout, layout_values):
    """Each node that is computed, and whether it is part of a drawing's layout."""
    layout |= node in layout_values
    yield node, layout
    if isinstance(node, ast.Call):
        layout |= ast.unparse(node.func).rpartition(".")[2] in LAYOUT_CALLS
    layout |= isinstance(node, ast.keyword) and node.arg in LAYOUT_KEYWORDS
    annotations = [getattr(node, name, None) for name in ("annotation", "returns")]
    for child in ast.iter_child_nodes(node):
        if child not in annotations and not isinstance(child, ast.JoinedStr | ast.Raise | ast.pattern):
            yield from _nodes(child, layout, layout_values)


def _changes(node):
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in OPPOSITES:
            yield _with(node, op=OPPOSITES[type(op)]())
            if isinstance(node, ast.BinOp) and isinstance(op, ast.Sub | ast.Div):
                yield _with(node, left=node.right, right=node.left)
        case ast.UnaryOp(op=ast.USub()):
            yield node.operand
        case ast.Compare(ops=[op]) if type(op) in OPPOSITES:
            yield _with(node, ops=[OPPOSITES[type(op)]()])
        case ast.Call(args=[_, _, *_] as args):
            for place in range(len(args) - 1):
                first, second = args[place : place + 2]
                if _sort(first) == _sort(second):
                    yield _with(node, args=[*args[:place], second, first, *args[place + 2 :]])
        case ast.Constant(value=value) if type(value) in (int, float):
            yield ast.Constant(value + 1 if type(value) is int else float(f"{value * 1.1 or 0.1:.6g}"))


def _sort(node):
    """To swap arguments that are plainly of different sorts would only raise, and so flatter the count."""
    if isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str):
        return "text"
    if isinstance(node, ast.Lambda | ast.Tuple | ast.Dict | ast.Starred):
        return type(node)
    return "axes" if ast.unparse(node) == "ax" else "value"


def _with(node, **fields):
    vars(changed := copy(node)).update(fields)
    return changed
