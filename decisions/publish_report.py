"""All that a publisher must see about some content. The pages, the API and the actions read it from here alone."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial

import dmn
from decisions import checks
from decisions.authorship import Authorship, editors_of, frozen_at, saves_between
from decisions.breaking_changes import breaking_changes
from decisions.compiled import draft_model, signature_of, version_model
from decisions.models import RuleSet, Version, digest_of
from decisions.proving.cache import ResultCache
from decisions.proving.soundness import TYPING_SECONDS, AnalysisProblem, Soundness, analysis_problems, can_run, examine
from dmn import analysis
from dmn.analysis import Impact
from dmn.compare import Comparison, compare

IMPACT_SECONDS = 10
_NUMBERED = re.compile(r"\b(rules?|hold) \d+(, \d+)*( and \d+)?", re.IGNORECASE)

_impacts: ResultCache[Impact] = ResultCache(lambda impact: impact.complete)


@dataclass
class PublishReport:
    """templates/decisions/publish_report.html shows it.

    `base` is the version that the content would follow, and `frozen` the time when the content left the draft. It is
    that of the draft at `revision`, or of the version that publishing it `restores`.
    """

    ruleset: RuleSet
    model: dmn.Model
    base: Version | None
    frozen: datetime | None = None
    revision: int | None = None
    restores: int | None = None

    @staticmethod
    def of_version(version: Version, base: Version | None) -> "PublishReport":
        return PublishReport(version.ruleset, version_model(version), base, frozen_at(version), restores=version.number)

    def against(self, base: Version | None) -> "PublishReport":
        """With another base. It keeps the analysis, which is too slow to repeat under a lock."""
        other = replace(self, base=base)
        other.soundness = self.soundness
        return other

    @property
    def base_number(self) -> int:
        return self.base.number if self.base else 0

    @cached_property
    def faults(self) -> list[dmn.Problem]:
        found = checks.problems(self.model)
        own = analysis.unfinished_as_warnings(found) if self.frozen else found
        return [*own, *checks.conflicts(self.ruleset, self.model)]

    @cached_property
    def soundness(self) -> Soundness:
        return examine(self.model)

    @cached_property
    def problems(self) -> list[dmn.Problem]:
        return [*self.faults, *(analysis_problems(self.model, self.soundness) if self.can_run else ())]

    @property
    def can_run(self) -> bool:
        return can_run(self.model)

    @cached_property
    def content(self) -> str:
        return dmn.encode(self.model.definitions).decode()

    @property
    def digest(self) -> str:
        return digest_of(self.content)

    @cached_property
    def impact(self) -> Impact | None:
        """Whose outcome differs from the base's."""
        if self.base is None:
            return None
        work = partial(analysis.diff, version_model(self.base), self.model, seconds=IMPACT_SECONDS)
        return _impacts.get((self.base.digest, self.digest), IMPACT_SECONDS, work)

    @property
    def errors(self) -> list[dmn.Problem]:
        """These block publishing."""
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def warnings(self) -> list[dmn.Problem]:
        return [problem for problem in self.problems if problem.severity == "warning"]

    @cached_property
    def old_warnings(self) -> list[dmn.Problem]:
        """Those that the base has too, although its rules may bear other numbers and its facts other names."""
        if self.base is None or not self.warnings:
            return []
        old = analysis.RenamedVersion(version_model(self.base), self.model).model
        found = analysis_problems(old, examine(old, TYPING_SECONDS)) if can_run(old) else []
        known = {_identity(problem, old, {}) for problem in (*checks.problems(old), *found)}
        return [each for each in self.warnings if _identity(each, self.model, self.comparison.old_ids) in known]

    @cached_property
    def new_warnings(self) -> list[dmn.Problem]:
        old = set(map(id, self.old_warnings))
        return [warning for warning in self.warnings if id(warning) not in old]

    @cached_property
    def breaking(self) -> list[str]:
        if self.base is None or self.model.entry is None:
            return []
        return breaking_changes(signature_of(version_model(self.base)), signature_of(self.model))

    @cached_property
    def lost_safeguards(self) -> list[str]:
        """The holds, guarantees and sensitive marks that it removes or changes. These must be confirmed."""
        old, new = self._before or dmn.Definitions(), self.model.definitions
        guarantees = [each for each in old.guarantees if each not in new.guarantees]
        unmarked = {fact.name for fact in new.facts if not fact.sensitive}
        exposed = [fact.name for fact in old.facts if fact.sensitive and fact.name in unmarked]
        return [
            *(f"The hold when {hold.when}" for hold in old.holds if hold not in new.holds),
            *(f"The guarantee that when {each.when}, then {each.then}" for each in guarantees),
            *(f"The mark of {name} as sensitive" for name in exposed),
        ]

    @property
    def unfinished_checks(self) -> list[str]:
        """The tables whose rules may overlap, for all that the analysis had time to see. These must be confirmed."""
        findings = self.soundness.findings if self.can_run else []
        return [finding.message for finding in findings if finding.needs_confirming]

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self._before, self.model.definitions)

    @cached_property
    def editors(self) -> list[str]:
        return editors_of(saves_between(self.ruleset, self.base, self.frozen))

    @cached_property
    def authorship(self) -> Authorship:
        return Authorship(saves_between(self.ruleset, self.base, self.frozen))

    @property
    def _before(self) -> dmn.Definitions | None:
        return version_model(self.base).definitions if self.base else None


def _identity(problem: dmn.Problem, model: dmn.Model, old_ids: Mapping[str, str]) -> Hashable:
    place = problem.place
    rules = problem.rules if isinstance(problem, AnalysisProblem) else [place.rule] if place.rule else []
    hold = None if place.hold is None else model.definitions.holds[place.hold].when
    return problem.code, _NUMBERED.sub("", str(problem)), frozenset(old_ids.get(id, id) for id in rules), hold


def between(ruleset: RuleSet, old: str = "", new: str = "") -> PublishReport:
    """Two contents, as a query names them. With no `new` it is the draft, and with no `old` what came before."""
    later = None if new in ("", "draft") else ruleset.version(new)
    before = ruleset.version_before(later.number) if later else ruleset.latest
    base = ruleset.version(old) if old else before
    return PublishReport.of_version(later, base) if later else PublishReport(ruleset, draft_model(ruleset), base)
