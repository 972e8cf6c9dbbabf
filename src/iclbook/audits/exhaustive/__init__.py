"""The order, martingale and distance tests, over every short prompt."""

from iclbook.audits.exhaustive.distance import distance_test
from iclbook.audits.exhaustive.martingale import Balance, balance, martingale_test
from iclbook.audits.exhaustive.order import order_test
from iclbook.audits.exhaustive.result import AuditResult
from iclbook.audits.exhaustive.survey import Survey
from iclbook.audits.verdicts import Verdict
from iclbook.learners.function import PredictFunction
from iclbook.worlds.concepts import PLIP_PLAP, World
from iclbook.worlds.learner import Learner

__all__ = ["AuditResult", "Balance", "audit", "balance", "judge"]


def audit(
    learner: Learner | PredictFunction,
    world: World = PLIP_PLAP,
    depth: int | None = None,
    *,
    threshold: float | None = None,
) -> AuditResult:
    """Judge a learner on every prompt of at most `depth` examples that the world can write.

    Args:
        learner: a `Learner`, or a function from (examples, query) to a distribution over the answers.
        world: supplies the words, the answers and the exact Bayesian to compare with.
        depth: by default 3, or less if the learner cannot hold so long a prompt and one example more.
        threshold: the gap to forgive, in place of the learner's `tolerance` and any allowance for rounding.
    """
    return judge(Survey(learner, world, depth, threshold))


def judge(survey: Survey) -> AuditResult:
    order = order_test(survey)
    martingale = martingale_test(survey, exchangeable=order.verdict != Verdict.FAILS)
    return AuditResult(
        survey.depth,
        len(survey.prompts),
        survey.skipped,
        survey.tolerance_reason,
        martingale,
        order,
        distance_test(survey),
    )
