"""Numbers as people type them, and as the course writes them.

`static/numerals.js` reads by the same rules. One table of cases tests both.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from iclbook.errors import InputError

SCRIPT = Path(__file__).parent / "static" / "numerals.js"

Real = Fraction | float

MAX_LENGTH = 100
"""The most characters in a typed answer."""

_WORDS = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"
)
_SPELLED = {word: str(value) for value, word in enumerate(_WORDS.split())}
_SCALES = {"": 1.0, "%": 0.01, "percent": 0.01, "thousand": 1e3, "million": 1e6}
_DECIMAL = r"((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)"
_NUMBER = re.compile(rf"([+-]?) ?{_DECIMAL}(?: ?(?:/|:|to) ?{_DECIMAL})? ?({'|'.join(_SCALES)})", re.ASCII)
_PLAIN = re.compile(r"-?\d{1,20}((\.\d{1,20})?(e[+-]?\d\d?)?|/[1-9]\d{0,20})", re.ASCII)
"""Most answers, which need no tidying."""
_AS_PRINTED = re.compile(r"-?\d{2,3},\d{3}")
_FRACTION = re.compile(r"[+-]? ?\d+ ?/ ?\d+")
_HEDGE = re.compile(r"\bor\b|^[\d.+-].*([,;] |\band\b)|[<>!]$")
"""Before an equals sign, what shows a second answer or an inequality."""


def read(typed: str) -> float:
    """The number that a typed answer means. A comma marks thousands where `show` would print one."""
    values = readings(typed)
    if not values:
        raise InputError("That cannot be read as one number. Type it like 0.375, 3/8 or 37.5%.")
    if len(values) > 1 and not _AS_PRINTED.fullmatch(last := _steps(typed)[-1]):
        raise InputError(f"Do you mean {' or '.join(_meanings(last))}? Type it without the comma.")
    return values[0]


def readings(typed: str) -> list[float]:
    """Every number that a typed answer may mean: two if a comma may mark thousands or decimals."""
    if _PLAIN.fullmatch(typed):
        return [_value(typed)]
    chains = zip(*map(_meanings, _steps(typed)), strict=True)
    values = list(filter(math.isfinite, map(_chain_value, chains)))
    return values[:1] if values and math.isclose(values[0], values[-1]) else values


def _steps(typed: str) -> list[str]:
    """What stands between the equals signs, as in `p = 19/22 ≈ 0.864`."""
    # Normalising alone would turn 2² into 22, and 1½ into 11/2.
    text = re.sub("[²³¹⁰-⁻]+", r"^\g<0>", re.sub("[¼-¾⅐-⅞]", r" \g<0>", typed * (len(typed) <= MAX_LENGTH)))
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    return [_tidy(step.strip()) for step in re.split("[=≈~]", re.sub(r"\([^()]*\)", "()", text))]


def _tidy(text: str) -> str:
    for pattern, replacement in (
        ("[−‐-―ー]", "-"),
        ("[⁄÷]", "/"),
        ("。", "."),
        (r"^(?:about|±|\+/-) ?", ""),
        (r" ?\.{2,}(?!\.*\d)", ""),
        (r"(?:[ -]?(?:nats?|shots?|examples?|documents?))?\.?$", ""),
        (r" ?[x×*] ?10 ?(?:\^|\*\*) ?", "e"),
    ):
        text = re.sub(pattern, replacement, text)
    return _SPELLED.get(text) or _ungroup(_ungroup(text, " "), ".", least=2)


def _meanings(text: str) -> tuple[str, str]:
    return _ungroup(text, ","), re.sub(r",(?=\d)", ".", text)


def _chain_value(steps: Sequence[str]) -> float:
    """Names and working are passed over. The numbers must agree, and then an exact fraction is preferred."""
    numbers = [step for step in steps if math.isfinite(_value(step))]
    if steps[-1] not in numbers or any(map(_HEDGE.search, steps[:-1])):
        return math.nan
    if not all(_agree(step, steps[-1]) for step in numbers):
        return math.nan
    return _value(next(filter(_FRACTION.fullmatch, numbers), steps[-1]))


def _agree(*texts: str) -> bool:
    """Whether the rougher of two numbers may be the other, cut short."""
    low, high = sorted(map(_value, texts))
    size = max(-low, high)
    return low == high or high - low < 10 ** (math.floor(math.log10(size)) + 1 - min(map(_figures, texts)))


def _figures(text: str) -> int:
    """How many figures are given, up to the three that count."""
    digits = re.sub(r"e.*|\D", "", text).lstrip("0")
    return 3 if "/" in text else max(1, min(3, len(digits)))


def _ungroup(text: str, separator: str, least: int = 1) -> str:
    """Remove a separator wherever it marks off thousands."""
    pattern = rf"(^|[^\d.,])([1-9]\d{{0,2}}(?:[{separator}]\d{{3}}){{{least},}})(?!\d)"
    return re.sub(pattern, lambda match: match[1] + match[2].replace(separator, ""), text)


def _value(text: str) -> float:
    if not (match := _NUMBER.fullmatch(text)):
        return math.nan
    sign, top, bottom, scale = match.groups("1")
    return float(sign + top) / float(bottom) * _SCALES[scale] if float(bottom) else math.nan


def show(value: Real) -> str:
    """A whole number in full, and any other to five significant figures."""
    return _shown(as_float(value) + 0.0)  # Which turns −0 into 0.


def as_float(value: Real) -> float:
    """As `float`, which takes a long way round for a fraction."""
    return value.numerator / value.denominator if type(value) is Fraction else float(value)


@lru_cache(2**16)
def _shown(number: float) -> str:
    places = _places(number)
    text = f"{number:,.{places}f}" if abs(number) >= 10_000 else f"{number:.{places}f}"
    return (text.rstrip("0").rstrip(".") if places else text).replace("-", "−")


def as_shown(value: Real) -> float:
    """The number that `show` prints."""
    number = as_float(value)
    return round(number, _places(number))


def _places(number: float) -> int:
    return 0 if number.is_integer() else max(0, 4 - math.floor(math.log10(abs(number))))


def show_exactly(value: Real) -> str:
    """As `show`, after the fraction if that is short and says more."""
    if isinstance(value, Fraction) and 100 % value.denominator and len(str(value)) <= 12:
        sign = "=" if value == Fraction(f"{float(value):.5g}") else "≈"
        return f"{value} {sign} {show(value)}".replace("-", "−")
    return show(value)
