"""Writing a new value in the form of an old literal."""

import math
import re
import unicodedata
from fractions import Fraction

from iclbook.display.records import Record
from iclbook.gate import words
from iclbook.gate.literals import SEPARATOR, SUPERSCRIPTS, Literal, fraction_parts, plain, rounded

Edit = tuple[int, int, str]
"""A stretch of the visible text, and what replaces it."""

_ZERO = re.compile(r"[0.]+|[Zz]ero")
_VULGAR = {Fraction(unicodedata.numeric(sign)).limit_denominator(10): sign for sign in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}


def respell(literal: Literal, record: Record) -> list[Edit] | None:
    """The edits that make a literal state a recorded value, or None if its form cannot hold that value."""
    if record.value is None or literal.value is None or not math.isfinite(record.value):
        return None
    is_bound = record.holds is not None
    value = Fraction(record.value) if literal.step and not is_bound else _exactly(record)
    text = None if value is None else _spell(literal, abs(value) / literal.unit, exactly=is_bound)
    if text is None:
        return None
    negative = record.value < 0 and not _ZERO.fullmatch(text)
    if negative and not literal.sign:
        text = ("minus " if literal.number["word"] else "-" if literal.in_maths else "−") + text
    unsigning = [(*literal.sign, "")] if literal.sign and not negative else []
    return [*unsigning, (*literal.number.span(), text)]


def _exactly(record: Record) -> Fraction | None:
    """The fraction that a float stands for. Any float is near some fraction, but seldom this near."""
    if record.ratio:
        return Fraction(record.ratio)
    value = Fraction(record.value or 0)
    if record.holds is not None and len(short := repr(record.value)) < 12:
        return Fraction(short)
    simple = value.limit_denominator(10**7)
    error = abs(simple - value)
    near = error <= max(abs(value), Fraction(1)) / 10**13 and error * simple.denominator**2 < 1e-3
    return simple if near else None


def _spell(literal: Literal, size: Fraction, *, exactly: bool) -> str | None:
    number = literal.number
    if number["word"]:
        text = words.spell(size)
        return text and (text.capitalize() if number["word"][0].isupper() else text)
    if not literal.step:
        return _fraction(number, size)
    group = next((name for name in ("exponent", "power", "power1", "raised") if number[name]), None)
    return _scientific(number, group, size, exactly) if group else _decimal(number["plain"], size, exactly)


def _decimal(old: str, size: Fraction, exactly: bool) -> str | None:
    """As many places as before, or as many more as a bound needs."""
    places = len(old.partition(".")[2])
    while exactly and (size * 10**places).denominator > 1:
        if (places := places + 1) > 20:
            return None
    whole, part = divmod(int(rounded(size, Fraction(1, 10**places)) * 10**places), 10**places)
    before_point = "" if old.startswith(".") and not whole else _grouped(old, whole)
    return f"{before_point}.{part:0{places}}" if places else before_point


def _grouped(old: str, whole: int) -> str:
    separator = re.search(SEPARATOR, old)
    return f"{whole:,}".replace(",", separator[0] if separator else "")


def _scientific(number: re.Match[str], group: str, size: Fraction, exactly: bool) -> str | None:
    old = number["plain"] or number["mantissa"]
    power = math.floor(math.log10(size) + 1e-12) if size else int(plain(number[group]))
    if not (mantissa := _decimal(old or "1", size / Fraction(10) ** power, exactly)):
        return None
    if mantissa.startswith("10"):
        mantissa, power = "1" + mantissa[2:], power + 1
    if group == "exponent":
        return f"{mantissa}{number[0][len(old)]}{power}"
    raised = str(power).translate(str.maketrans("0123456789-", SUPERSCRIPTS))
    times = " × " if group == "raised" else r" \times "
    if old:
        times = number[0][len(old) : number[0].index("10", len(old))]
    factor = f"{mantissa}{times}" if old or mantissa != "1" else ""
    return factor + (f"10{raised}" if group == "raised" else f"10^{{{power}}}")


def _fraction(number: re.Match[str], size: Fraction) -> str:
    units, size = divmod(size, 1) if number["units"] else (0, size)
    if number["vulgar"] and size in _VULGAR:
        return f"{units or ''}{_VULGAR[size]}"
    old_top, bottom = fraction_parts(number) or (1, 1)
    keeps_its_total = math.gcd(old_top, bottom) > 1 and (size * bottom).denominator == 1
    if not keeps_its_total:
        bottom = size.denominator
    if bottom == 1:
        return str(units + size)
    top, under = _grouped(number[0], int(size * bottom)), _grouped(number[0], bottom)
    if not number["frac"]:
        return f"{units} " * bool(units) + f"{top}{number['slash'] or '/'}{under}"
    bare = number["top1"] and len(top + under) == 2
    return number["frac"] + (top + under if bare else f"{{{top}}}{{{under}}}")
