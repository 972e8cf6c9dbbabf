"""The verdicts of a task's order and martingale tests, from the tables of `score`."""

import math

from iclbook.arguments import Floats
from iclbook.audits.task.clustered import TAIL, Clustered
from iclbook.audits.task.plan import Plan
from iclbook.audits.verdicts import NOTHING_TO_REORDER, Judgement, Verdict, within

WITHIN_NOISE = "its own noise could make or hide a gap; more sets or queries may settle that"
WITHIN_ROUNDING = "the rounding of its replies could explain the gap"
UNSEEN = "labels that the server hid, or that were too unlikely to try as the next example, could hide a gap"
READS_TEXTS = "there is a gap, since a Bayesian who takes the texts themselves as evidence has one too"


def judge_order(
    tables: dict[str, Floats], plan: Plan, shots: int, threshold: float, is_moved: bool
) -> Judgement:
    """Unless some pair `is_moved` by more than rounding could do, there is no failure."""
    if not any(draw.reordered for draw in plan.draws[shots]):
        return Judgement(Verdict.POWERLESS, NOTHING_TO_REORDER)
    judgement = _judge("order_effect", tables, plan, threshold)
    if judgement.verdict == Verdict.FAILS and not is_moved:
        return Judgement(Verdict.INCONCLUSIVE, WITHIN_ROUNDING)
    return judgement


def judge_martingale(tables: dict[str, Floats], plan: Plan, threshold: float) -> Judgement:
    judgement = _judge("martingale_gap", tables, plan, threshold)
    if judgement.verdict == Verdict.FAILS:
        return Judgement(Verdict.INCONCLUSIVE, READS_TEXTS)
    if judgement.verdict == Verdict.PASSES and tables["most_martingale_gap"].mean() > threshold:
        return Judgement(Verdict.INCONCLUSIVE, UNSEEN)
    return judgement


def maybe_noise(order: Judgement, martingale: Judgement) -> list[str]:
    """Those of a noisy learner's gaps that may truly be 0."""
    is_shown = {
        "order_effect": order.verdict == Verdict.FAILS,
        "martingale_gap": martingale.caveat == READS_TEXTS,
    }
    return ["label_changes", *(name for name, shown in is_shown.items() if not shown)]


def _judge(name: str, tables: dict[str, Floats], plan: Plan, threshold: float) -> Judgement:
    """A gap in exact replies is a fact. One in noisy replies must stand out, allowing for the shots tried."""
    gap, noisy = Clustered.of(tables[name]), "noise" in tables
    if gap.mean - (_luck(tables[name], tables["noise"], TAIL / len(plan.shots)) if noisy else 0) > threshold:
        return Judgement(Verdict.FAILS)
    if gap.mean + noisy * gap.reach() > threshold:
        return Judgement(Verdict.INCONCLUSIVE, WITHIN_NOISE)
    return within(gap.mean, float(tables["doubt"].mean()), threshold)


def _luck(gaps: Floats, noise: Floats, tail: float) -> float:
    """How high noise alone could take the mean gap: the lower of two limits, each passed with chance `tail`.

    The gaps' own spread overstates it when a real effect differs between sets. Without one, a gap is the
    difference of two noises, and to that we add a kind of noise too rare for the repeats to have met.
    """
    unseen = -math.log(tail) / gaps.size * float(gaps.max())
    return min(Clustered.of(gaps).reach(tail), 2**0.5 * Clustered.of(noise).reach(tail) + unseen)
