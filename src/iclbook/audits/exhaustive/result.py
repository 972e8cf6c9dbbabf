"""What an audit found."""

from dataclasses import asdict, dataclass
from typing import Any

from iclbook.audits.verdicts import Verdict, places_for
from iclbook.worlds.vocabulary import Example, spell


@dataclass(frozen=True)
class Finding:
    """One test's largest gap, where it occurred, and the size that would have been forgiven."""

    test: str
    gap: float
    threshold: float
    examples: tuple[Example, ...]
    query: str
    answer: str
    values: tuple[float, float]
    """The two probabilities whose difference is the gap. The first is the learner's, after `examples`."""
    verdict: Verdict
    caveat: str
    """Why the verdict is neither a pass nor a failure."""
    reordered: tuple[Example, ...] | None = None
    """In the order test, the arrangement that gave the second value."""

    @property
    def passed(self) -> bool:
        """True only for a pass. Where it is false, `verdict` says whether the learner is at fault."""
        return self.verdict == Verdict.PASSES

    @property
    def size(self) -> str:
        """The gap, with enough places to be seen if it is past the threshold."""
        return f"{self.gap:.{self._places}f}"

    @property
    def is_visible(self) -> bool:
        return float(self.size) > 0

    @property
    def _places(self) -> int:
        return places_for(self.gap, 4) if self.gap > self.threshold else 4

    @property
    def worst_case(self) -> str:
        first, second = (f"{value:.{self._places}f}" for value in self.values)
        other = {
            "martingale": f"its expected next prediction is {second}",
            "order": f"after {spell(self.reordered or ())} it is {second}",
            "Bayes distance": f"exact Bayes gives {second}",
        }[self.test]
        return f"P({self.answer} | {self.query}) after {spell(self.examples)} is {first}; {other}"

    def __str__(self) -> str:
        lines = [f"{self.test:<15}{self.size}  {self.verdict.shown} (threshold {self.threshold:.2g})"]
        lines += [f"  worst: {self.worst_case}"] * self.is_visible + [f"  {self.caveat}"] * bool(self.caveat)
        return "\n".join(lines)


@dataclass(frozen=True)
class AuditResult:
    """The three tests, over all prompts of at most `depth` examples, all queries and all answers."""

    depth: int
    prompts: int
    skipped: int
    """Prompts left out because the world cannot write them."""
    threshold_reason: str
    martingale: Finding
    order: Finding
    bayes: Finding

    @property
    def findings(self) -> tuple[Finding, Finding, Finding]:
        return self.martingale, self.order, self.bayes

    @property
    def in_reading_order(self) -> tuple[Finding, Finding, Finding]:
        """The order test comes first, since it assumes least."""
        return self.order, self.martingale, self.bayes

    @property
    def martingale_gap(self) -> float:
        return self.martingale.gap

    @property
    def order_gap(self) -> float:
        return self.order.gap

    @property
    def bayes_distance(self) -> float:
        return self.bayes.gap

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `iclbook audit --json` prints it."""
        data = asdict(self)
        for name in ("martingale", "order", "bayes"):
            data[name]["passed"] = getattr(self, name).passed
        return {
            name: getattr(self, name) for name in ("martingale_gap", "order_gap", "bayes_distance")
        } | data

    def __repr__(self) -> str:
        skipped = f" ({self.skipped:,} impossible ones skipped)" if self.skipped else ""
        lines = [
            f"Depth {self.depth}: {self.prompts:,} prompts{skipped}. "
            f"Thresholds allow for {self.threshold_reason}."
        ]
        return "\n".join([*lines, *map(str, self.in_reading_order)])
