"""All that a publisher must see about some content. The pages, the API and the actions read it from here alone."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import dmn
from decisions import checks
from decisions.authorship import Authorship, editors_of, frozen_at, saves_between
from decisions.breaking_changes import breaking_changes
from decisions.compiled import draft_model, signature_of, version_model
from decisions.models import RuleSet, Version, digest_of
from decisions.proving.impact import impact_of
from decisions.proving.known_warnings import known_warnings
from decisions.proving.soundness import Soundness, can_run, examine, flaws
from dmn import analysis
from dmn.analysis import Impact
from dmn.compare import Comparison, compare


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
        return [*self.faults, *(flaws(self.model, self.soundness) if self.can_run else ())]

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
        return impact_of(version_model(self.base), self.model) if self.base else None

    @property
    def errors(self) -> list[dmn.Problem]:
        """These block publishing."""
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def warnings(self) -> list[dmn.Problem]:
        return [problem for problem in self.problems if problem.severity == "warning"]

    @cached_property
    def old_warnings(self) -> list[dmn.Problem]:
        """Those that the base has too."""
        if self.base is None or not self.warnings:
            return []
        return known_warnings(self.warnings, version_model(self.base), self.model, self.comparison.old_ids)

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
        """These must be confirmed."""
        return checks.lost_safeguards(self._before, self.model.definitions) if self._before else []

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


def between(ruleset: RuleSet, old: str = "", new: str = "") -> PublishReport:
    """Two contents, as a query names them. With no `new` it is the draft, and with no `old` what came before."""
    later = None if new in ("", "draft") else ruleset.version(new)
    before = ruleset.version_before(later.number) if later else ruleset.latest
    base = ruleset.version(old) if old else before
    return PublishReport.of_version(later, base) if later else PublishReport(ruleset, draft_model(ruleset), base)
