import random
from fractions import Fraction

import pytest

from iclbook.gate.literals import literals
from iclbook.gate.prose import scan
from iclbook.gate.visible import Visible
from iclbook.pages.cells import Page


def untied(text):
    return [
        problem.message.removesuffix(" is not tied to a recorded value")
        for problem in scan(Page("p", text)).problems
    ]


@pytest.mark.parametrize(
    ("written", "right", "wrong"),
    [
        ("0.8636", 19 / 22, 0.86366),
        (".864", 19 / 22, 0.8634),
        ("86.4%", 19 / 22, 86.4),
        (r"86.4\%", 19 / 22, 0.865),
        ("86 per cent", 19 / 22, 86),
        ("19/22", 19 / 22, 0.8636),
        (r"\frac{19}{22}", 19 / 22, 0.8636),
        (r"-\tfrac12", -0.5, 0.5),
        ("−8064/296875", -8064 / 296875, -8064 / 296876),
        ("½", 0.5, 0.51),
        ("200,000", 200_000, 200_001),
        ("200{,}000", 200_000, 200),
        ("2.83 million", 2_834_000, 2.83),
        (r"4 \times 10^{-6}", 4.2e-6, 4e-5),
        ("1e-6", 1e-6, 2e-6),
        ("−0.80", -0.799, 0.8),
        ("0.38", 0.375, 0.385),
        ("0.0000", -1e-17, 0.0001),
        ("Four", 4, 4.2),
        ("twenty-five", 25, 5),
        ("two hundred and six", 206, 6),
        ("two thirds", 2 / 3, 2),
        ("five and a half", 5.5, 5),
        ("two point five", 2.5, 5),
        ("five per cent", 0.05, 5),
        ("minus five", -5, 5),
        ("2 1/2", 2.5, 0.5),
        ("1½", 1.5, 0.5),
        ("1.7B", 1.7e9, 1.7),
        ("4 percentage points", 0.04, 4),
        ("3 × 10⁻⁴", 3e-4, 3),
        ("0.5", 0.5, float("nan")),
    ],
)
def test_a_literal_states_its_value_and_no_neighbour(written, right, wrong):
    (literal,) = literals(Visible(written))
    assert literal.text == written
    assert literal.states(right)
    assert not literal.states(wrong)


def test_a_value_has_exactly_one_spelling_at_each_precision():
    rng = random.Random(0)
    for _ in range(500):
        value, places = rng.uniform(-50, 50), rng.randint(0, 6)
        for shift in (-1, 0, 1):
            (literal,) = literals(
                Visible(f"{float(round(Fraction(value), places) + Fraction(shift, 10**places)):.{places}f}")
            )
            assert literal.states(value) == (shift == 0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is 0.5, or 12, or 5%, or 1/2, and 7.", ["0.5", "12", "5%", "1/2"]),
        ("a word\n0.5 on the next line", ["0.5"]),
        ("we counted\n12. That is all", ["12"]),
        ("2000 documents in 2000 steps", ["2000", "2000"]),
        ("a 12-layer net, 10x as fast, from 10-20", ["12", "10", "10", "20"]),
        ("On page 4, 12 examples give the figure 0.86.", ["12", "0.86"]),
        (r"$a - 0.1 = -0.2 \approx-0.3$ and $x10$", ["0.1", "−0.2", "−0.3", "10"]),
        ("`0.86` but not `--depth 12`", ["0.86"]),
        ("# The 26 exercises\n\n| a |\n|-|\n| 0.5 |", ["26", "0.5"]),
        ("[0.5 of it](a-12.md) ![alt 0.25](p12.png)", ["0.5", "0.25"]),
        (":::{note} Title 0.1\nBody 0.2\n:::", ["0.1", "0.2"]),
        (
            "```{code-cell}\n---\ntags: [x10]\ncaption: >-\n  It is 0.1\nalt: And 0.2\n---\nx = 0.3\n```",
            ["0.1", "0.2"],
        ),
        ("Xie et al. (2022), pages 10 to 13, L3.2, GPT-3.5, SmolLM2-135M, float32", []),
        ("the table 89 times beats it. Table 89 times beats it", ["89", "89"]),
        ("In this section 40 prompts fail, and on the next page 12 do", ["40", "12"]),
        ("in tables 40 prompts fail, and in part 12 pass. In Python 40 lines do", ["40", "12", "40"]),
        (
            "the context is long (2048), for GPT 2000, or for Bayes (2000). It stops in 2000.",
            ["2048", *["2000"] * 3],
        ),
        ("$[1-p](0.99)$ and [a](b) (0.98)", ["0.99", "0.98"]),
        (
            "See [this page 12](a.md), their Figure 12, section 3.2, Xie and Min (2022), (Xie et al., 2022)",
            [],
        ),
        ("commit 7e41234567", []),
        ("1&#50; and 3**4** and 0\\.5", ["12", "34", "0.5"]),
        ('<p id="a 12" title="0.1">0.2</p>\n\n[a][12]\n\n[12]: b-13.md "0.3"', ["0.1", "0.2", "0.3"]),
        ("a[^12]\n\n[^12]: It is 0.5", ["0.5"]),
        ("::::{note}\n:::{figure} 12.png\n:width: 50%\n:alt: It is 0.1\nAnd 0.2\n:::\n::::", ["0.1", "0.2"]),
        (":::{glossary}\nTerm\n    It is 0.1\n:::\n\n```{math}\nx = 0.2\n```", ["0.1", "0.2"]),
        ("{math}`0.1` {cite:t}`a-12` {ref}`0.2 <b-12>`\n\n% 0.3", ["0.1", "0.2"]),
        ("Write `<!--` for 0.5, then `-->`.\n\n<!-- 12\n\n`13` -->", ["0.5"]),
        ("```\n<!--\n```\n0.5<!--c up-->", ["0.5"]),
        ("1. a\n2. b\n\ntext\n\n89. That is all", ["89"]),
        ("<!--if screen-->It is $[a](0.5)$ `12 + 1`", ["0.5"]),
        ("```python\nx = 0.5\n```\n<!-- 0.5 --> https://example.org/0.5", []),
    ],
)
def test_finds_untied_numbers(text, expected):
    assert untied(text) == expected


def test_ties_pair_names_with_literals_in_order():
    text = "**0.1**<!--n a--> $k = 5$<!--n b-->\n\n$$\n2 \\times 0.2 = 0.4\n$$\n"
    text += "<!--n c d--> up<!--c e--> 9%<!--q f-->"
    prose = scan(Page("p", text))
    assert not prose.problems
    assert [(tie.name, tie.literal and tie.literal.text, tie.line) for tie in prose.ties] == [
        ("a", "0.1", 1),
        ("b", "5", 1),
        ("c", "0.2", 4),
        ("d", "0.4", 4),
        ("e", None, 6),
        ("f", "9%", 6),
    ]


@pytest.mark.parametrize("text", ["0.1 and words<!--n a-->", "$0.1 + 0.2$<!--n a-->", "0.1<!--n a b-->"])
def test_a_comment_that_does_not_fit_is_a_problem(text):
    assert "name(s) for" in scan(Page("p", text)).problems[0].message


VALUES = {"p": 19 / 22, "n": 2.8, "g": 0.5, "k": 5, "minus": -0.5, "big": 2.8e6, "score": 25}


def passes(text):
    prose = scan(Page("p", text))
    return not prose.problems and all(tie.literal.states(VALUES[tie.name]) for tie in prose.ties)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("0.86<!--n p-->%", "86<!--n p-->%"),
        ("**0.86**<!--n p--> per cent", "**86**<!--n p-->\nper cent"),
        ("$0.86$<!--n p-->%", "$86$<!--n p-->%"),
        (r"$0.86 \; \%$<!--n p-->", r"$86 \; \%$<!--n p-->"),
        ("0.86<!--n p-->&#37;", "86<!--n p-->&nbsp;&#37;"),
        ("2.8<!--n n--> million", "2.8<!--n big--> million"),
        ("2.8<!--n n--> *million*", "| 2.8<!--n n--> | million |\n|-|-|"),
        (r"$2.8 \text{ million}$<!--n n-->", "$2.8 k$<!--n n-->"),
        ("2.8<!--n n-->M", "2.8<!--n big-->M"),
        ("2.8<!--n n--> × 10<sup>6</sup>", "2.8<!--n big--> × 10<sup>6</sup>"),
        ("2{superscript}`5`<!--n score-->", "2.8<!--n big--> × 10{superscript}`6`"),
        ("2{subscript}`5`<!--n score-->", "2.8<!--n big--> × 10{sup}`6`"),
        ("5<!--n k-->²", "5<!--n k--> squares"),
        ("0.8<!--n n-->6", "0.8<!--n p-->6"),
        ("$d = - 0.5$<!--n g-->", "$d = - 0.5$<!--n minus-->"),
        (r"$d \approx -\,\mathbf{0.5}$<!--n g-->", "$d - 0.5$<!--n g-->"),
        ("$d = {-}0.5$<!--n g-->", r"$\frac{a}{b}-0.5$<!--n g-->"),
        ("−$0.5$<!--n g-->", "−$0.5$<!--n minus-->"),
        ("$-$0.5<!--n g-->", "$d$ − $0.5$<!--n g-->"),
        ("it is -**0.5**<!--n g-->", "a gap - 0.5<!--n g--> - is left"),
        ("it is &minus;0.5<!--n g-->", "- 0.5<!--n g--> in a list"),
        ("it is –0.5<!--n g-->", "from 0–0.5<!--n g-->"),
        ("d = − 0.5<!--n g-->", "d = ±0.5<!--n g-->"),
        ("it is minus 0.5<!--n g-->", "plus or minus 0.5<!--n g-->"),
        ("twenty-five<!--n k-->", "twenty-five<!--n score-->"),
        ("twenty<!--n k-->-five", "Twenty\nfive<!--n score-->"),
        ("a hundred and five<!--n k-->", "four and five<!--n k-->"),
        ("five<!--n k--> thousand", "five<!--n k--> times"),
        ("5/0<!--n k-->", "10/2<!--n k-->"),
    ],
)
def test_a_sign_or_unit_counts_wherever_the_comment_and_the_markup_fall(wrong, right):
    assert not passes(wrong)
    assert passes(right)


@pytest.mark.parametrize(
    "text",
    [
        "7e41234567 1e999999999 $10^{999999999}$ 10⁹⁹⁹⁹⁹⁹⁹⁹⁹",
        "9" * 50_000 + "<!--n k-->",
        "1" + ",000" * 20_000 + "<!--n k-->",
        "1/" + "3" * 50_000,
        "1e999<!--n k--> trillion",
        "<!-- " * 2_000,
        "pages " + "1, " * 5_000 + "A-a" * 5_000 + "12",
        "twenty " * 5_000,
        "$" + "{ " * 10_000 + "12$",
        "".join(f"{':' * (n + 3)}{{note}}\n" for n in range(200, 0, -1)) + "12",
    ],
    ids=range(10),
)
def test_no_text_hangs_or_crashes_the_scan(text):
    assert not passes(f"0.1<!--n k-->\n\n{text}")


def test_random_markup_never_crashes_the_scan_and_keeps_its_places_in_order():
    pieces = [
        *"$*_`[]()<>|\\{}-%#:!^ \n\n",
        "12",
        "0.5",
        "<!--n a-->",
        "<!--x b-->",
        "```",
        ":::{note}",
        "<b>",
        "five",
    ]
    rng = random.Random(0)
    for _ in range(1500):
        seen = scan(Page("p", "".join(rng.choices(pieces, k=25)))).seen
        assert len(seen.offsets) == len(seen.text)
        assert list(seen.offsets) == sorted(seen.offsets)


def test_a_mark_takes_the_numbers_that_no_tie_does():
    text = r"PSYC 310<!--x course number-->, $0.5 \times 0.3$<!--n _ p--><!--x half: by definition-->"
    prose = scan(Page("p", text))
    assert not prose.problems
    assert {(tie.kind, tie.literal.text, tie.name) for tie in prose.ties} == {
        ("x", "310", "course number"),
        ("x", "0.5", "half: by definition"),
        ("n", "0.3", "p"),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("310<!--x-->", "must give a reason"),
        ("310 students<!--x a class-->", "310 is not tied"),
        ("a word<!--x why-->", "follows no number"),
        ("0.5<!--n p--><!--x why-->", "follows no number"),
        (r"$0.5 \times 0.3$<!--n _ p-->", "0.5 is not tied"),
    ],
)
def test_a_mark_that_does_not_fit_is_a_problem(text, message):
    assert message in " ".join(problem.message for problem in scan(Page("p", text)).problems)
