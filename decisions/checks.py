"""What blocks publishing."""

from collections.abc import Callable

import dmn
from approvals.models import Queue
from decisions import staffing
from decisions.models import RuleSet
from dmn import analysis
from dmn.analysis import CaseRun

type Check = Callable[[RuleSet, dmn.Model], list[dmn.Problem]]

_registered: list[Check] = []


def register(check: Check) -> None:
    """For the apps above this one that rely on a rule set. A check also runs under its lock, so it must be quick."""
    _registered.append(check)


def conflicts(ruleset: RuleSet, model: dmn.Model) -> list[dmn.Problem]:
    """Where this content, as the rule set's live version, would not fit the people and the tools of this server."""
    relying = [problem for check in _registered for problem in check(ruleset, model)] if model.entry else []
    return [*staffing.problems(model), *relying]


def problems(model: dmn.Model, cases: CaseRun | None = None) -> list[dmn.Problem]:
    """The model's own problems, and holds that name no known queue. Any error blocks publishing."""
    queues = set(Queue.objects.values_list("name", flat=True))
    return analysis.problems(model, cases) + [
        dmn.Problem(
            code="unknown_queue",
            message=f"There is no queue `{hold.queue}`.",
            hint="An administrator can add it. With no queue, the hold goes to all approvers.",
            place=dmn.Place(hold=index, field="queue"),
            where=f"Hold {index + 1}",
        )
        for index, hold in enumerate(model.definitions.holds)
        if hold.queue and hold.queue not in queues
    ]
