"""A task's table, as people save it, and the questions that are drawn from it."""

import csv
import json
import tracemalloc
from collections import Counter

import openpyxl
import pytest

from iclbook.audits.task import prepare
from iclbook.audits.task.plan import Design
from iclbook.errors import InputError

ROWS = [(f'Café {n}, "so" they\nsay', str(n % 3)) for n in range(24)]


def plan_of(data, text=None, label=None, encoding="utf-8", **design):
    return prepare(data, Design(**design), text, label, encoding).plan


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def test_every_kind_of_file_gives_the_same_questions(tmp_path):
    book, header = openpyxl.Workbook(), ("text", "label")
    for row in [("My task",), (), ("Sentence", "Class"), *((text, int(label)) for text, label in ROWS)]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    records = "\n".join(json.dumps({"id": 1, "label": int(label), "text": text}) for text, label in ROWS)
    marked = {name: tmp_path / f"{name}.jsonl" for name in ("utf-8", "utf-16-le", "utf-16-be")}
    for encoding, path in marked.items():
        path.write_text(f"\N{BYTE ORDER MARK}{records}\n\n", encoding=encoding)
    padded = [(n, f" {label} ", text.replace("\n", "\r\n")) for n, (text, label) in enumerate(ROWS)]
    files = [
        tmp_path / "t.xlsx",
        *marked.values(),
        save(tmp_path / "t.csv", [header, *ROWS[:9], header, (), *ROWS[9:]]),
        save(tmp_path / "t.tsv", [header, *ROWS], "utf-16", delimiter="\t"),
        save(tmp_path / "excel.csv", [("", " LABEL", "Review"), *padded], "utf-8-sig", delimiter=";"),
    ]
    assert [plan_of(file) for file in files] == [plan_of(ROWS)] * len(files)
    named = save(tmp_path / "named.csv", [("Frage", "Art", "text"), *((*row, "x") for row in ROWS)], "cp1252")
    assert plan_of(named, "frage", "Art", "cp1252") == plan_of(ROWS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,c\n1,2,3", "unclear which column holds the texts, of 'a', 'b', 'c': name it with --text"),
        ("review,comment,label\n1,2,3", "holds the texts, of 'review', 'comment'"),
        ("text,label,label\n1,2,3", "holds the labels, of 'label', 'label'"),
        ("hello,greeting\nwhy,question\nwho,question", "a first row with the headings"),
        ("text,label\n" + "a,x\nb,x\nc,x", "only one class, 'x'"),
        ("text,label\n" + "a,x\nb,x\nc,x\nd,rare", "too few rows have the label 'rare'"),
        ("text,label\n" + "a,x\nb,y\nc,X", r"'x' \(line 2\) and 'X' \(line 4\) differ only in case"),
        ("text,label\n" + "a,10\nb,1\nc,1.0", r"'1' \(line 3\) and '1.0' .* only in decimal places"),
        ("text,label\n" + "".join(f"a,{n}\n" for n in range(1001)), "over 1,000 different labels"),
        ("text,label\n" + "".join(f"{n},x\nsame,y\n" for n in range(9)), "too few different texts .* 'y'"),
        ("text,label\na,b,c", "line 2 has more cells"),
        ("text,label\n", "no row has both"),
    ],
    ids=range(12),
)
def test_a_table_that_cannot_be_audited_is_refused_with_its_cause(tmp_path, content, cause):
    (path := tmp_path / "t.csv").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=f"t.csv: .*{cause}"):
        plan_of(path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("[1]", "line 2 is not a whole JSON"), ('{"text": "a", "label": [1]}', "line 2 has a list")],
)
def test_a_bad_json_line_is_named(tmp_path, line, cause):
    (path := tmp_path / "t.jsonl").write_text('{"text": "a", "label": "b"}\n' + line, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        plan_of(path)


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"shots": [18]}, "for 17 shots at most"),
        ({"shots": []}, "values of shots"),
        ({"shots": [-1]}, "whole number"),
        ({"queries": 5}, "at least 6 queries"),
        ({"queries": 30}, "too few rows"),
        ({"orders": 1}, "at least 2"),
        ({"sets": 10**9}, "at most 1,000,000"),
    ],
)
def test_a_design_that_does_not_fit_is_refused(design, cause):
    with pytest.raises(InputError, match=cause):
        plan_of(ROWS, **design)


def test_a_small_table_gives_up_queries_for_shots_that_are_asked_for():
    assert (plan_of(ROWS).shots, len(plan_of(ROWS).queries)) == ((0, 4), 12)
    assert len(plan_of(ROWS, shots=[16]).queries) == 7


def test_blank_rows_are_counted():
    [note] = plan_of([*ROWS, ("unlabelled", None), (float("nan"), "1")]).notes
    assert "left out: 2, the first on line 25" in note


@pytest.mark.parametrize("seed", range(5))
def test_no_query_is_ever_shown_even_if_its_row_is_repeated(seed):
    plan = plan_of(ROWS * 3, shots=[2, 8], seed=seed)
    held = {text for text, _ in plan.queries}
    assert len(held) == len(plan.queries)
    for few, many in zip(plan.draws[2], plan.draws[8], strict=True):
        assert held.isdisjoint([many.next_text, *(text for text, _ in many.orders[0])])
        assert all(Counter(order) == Counter(many.orders[0]) for order in many.orders)
        assert Counter(few.orders[0]) <= Counter(many.orders[0])
    assert plan == plan_of(ROWS * 3, shots=[2, 8], seed=seed) != plan_of(ROWS * 3, shots=[2, 8], seed=9)


def test_a_table_of_two_words_is_audited_on_those_words():
    plan = plan_of([("plip", "blue"), ("plap", "red")] * 30)
    assert (len(plan.queries), len(plan.pool)) == (30, 30)
    assert "queries recur as examples" in plan.notes[0]


def test_a_rare_class_is_asked_about_and_weighted_as_rare():
    plan = plan_of((str(n), "rare" if n % 5000 == 0 else "common") for n in range(15_000))
    assert plan.truths.sum(axis=0).tolist() == [30, 2]
    assert plan.weights @ plan.truths / 32 == pytest.approx([1 - 3 / 15_000, 3 / 15_000])


def test_memory_is_flat_in_the_rows(tmp_path):
    def peak(rows):
        path = save(tmp_path / "t.csv", [("text", "label"), *((f"{n} " * 30, n % 3) for n in range(rows))])
        tracemalloc.start()
        plan_of(path)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(25_000) < 1.5 * peak(2_500)
