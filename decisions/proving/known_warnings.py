"""Which warnings an earlier version has too, although its rules bear other numbers and its facts other names."""

import re
from collections.abc import Hashable, Mapping, Sequence

import dmn
from decisions import checks
from decisions.proving.soundness import TYPING_SECONDS, Flaw, can_run, examine, flaws
from dmn.analysis import RenamedVersion

_NUMBERED = re.compile(r"\b(rules?|hold) \d+(, \d+)*( and \d+)?", re.IGNORECASE)


def known_warnings(
    warnings: Sequence[dmn.Problem], old: dmn.Model, new: dmn.Model, old_ids: Mapping[str, str]
) -> list[dmn.Problem]:
    """`old_ids` are as a comparison gives them. A warning that is not known again counts as new."""
    old = RenamedVersion(old, new).model
    earlier = [*checks.problems(old), *(flaws(old, examine(old, TYPING_SECONDS)) if can_run(old) else ())]
    known = {_identity(problem, old, {}) for problem in earlier}
    return [warning for warning in warnings if _identity(warning, new, old_ids) in known]


def _identity(problem: dmn.Problem, model: dmn.Model, old_ids: Mapping[str, str]) -> Hashable:
    place = problem.place
    rules = problem.rules if isinstance(problem, Flaw) else [place.rule] if place.rule else []
    hold = None if place.hold is None else model.definitions.holds[place.hold].when
    return problem.code, _NUMBERED.sub("", str(problem)), frozenset(old_ids.get(id, id) for id in rules), hold
