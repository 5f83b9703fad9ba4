"""Judging a caller's own plan. Free of Django."""

from datetime import datetime

import dmn
from optimizer.job_requests import JobRequest, refusal
from optimizer.kinds import KINDS, Checked, Faulty
from optimizer.rule_constraints import Steering

type Judged = tuple[Checked, list[dmn.FiredHold]]


def judge(order: JobRequest, rules: dmn.Model | str | None, now: datetime) -> Judged:
    """`rules` may be a version's content, since a model cannot be handed to another process."""
    kind, holds = KINDS[order.kind], []
    problem = kind.restore(order.problem)
    if rules is not None:
        try:
            steering = Steering(kind, dmn.Model(dmn.decode(rules)) if isinstance(rules, str) else rules, now)
            problem, holds = steering.apply(problem), list(steering.holds.values())
        except Faulty as faulty:
            raise refusal(faulty.faults) from None
    return kind.check(problem, kind.restore_plan(order.plan)), holds
