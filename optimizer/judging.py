"""Checking a caller's own plan. Free of Django."""

from datetime import datetime

import dmn
from optimizer.job_requests import JobRequest, refusal
from optimizer.kinds import KINDS, CheckResult, InvalidInput
from optimizer.rule_constraints import PairEvaluator

type Findings = tuple[CheckResult, list[dmn.FiredHold]]


def check_plan(request: JobRequest, rules: dmn.Model | str | None, now: datetime) -> Findings:
    """`rules` may be a version's content, since a model cannot be handed to another process."""
    kind, holds = KINDS[request.kind], []
    problem = kind.restore(request.problem)
    if rules is not None:
        try:
            evaluator = PairEvaluator(kind, dmn.Model(dmn.decode(rules)) if isinstance(rules, str) else rules, now)
            problem, holds = evaluator.apply(problem), list(evaluator.holds.values())
        except InvalidInput as invalid:
            raise refusal(invalid.faults) from None
    return kind.check(problem, kind.restore_plan(request.plan)), holds
