"""What `audit verify` checks of rule sets and versions. A draft decides nothing, so it is left out."""

from collections.abc import Iterator

from django.db.models import Q

from audit.models import Entry
from audit.paging import scan
from audit.states import Part, Tracked, miscount
from decisions.models import RuleSet, Submission, Version, digest_of


def _rulesets_against_log() -> Iterator[str]:
    yield from miscount(RuleSet.objects.all(), "ruleset.created")
    for ruleset in scan(RuleSet.objects.all()):
        entries = Entry.objects.filter(subject=ruleset.subject).order_by("id")
        moved = entries.filter(action__in=["version.published", "ruleset.retired"]).last()
        switched = entries.filter(action="ruleset.two_people").last()
        live = ruleset.live and (ruleset.live.ruleset_id, ruleset.live.number)
        if not entries.filter(action="ruleset.created").exists():
            yield f"The log tells of no rule set {ruleset.slug}."
        if live != ((ruleset.pk, moved.after["version"]) if moved and "version" in moved.after else None):
            yield f"The log and the rule set {ruleset.slug} differed in its live version."
        if ruleset.two_people != bool(switched and switched.after["two_people"]):
            yield f"The log and the rule set {ruleset.slug} differed in whether it needs two people."
        for submission in ruleset.open_submissions:
            created = entries.filter(action="submission.created", after__contains=str(submission.pk)).first()
            if not created or {submission.digest, digest_of(submission.content)} != {created.after["digest"]}:
                yield f"The log and the submission {submission.pk} differed in its content."


def _versions_against_log() -> Iterator[str]:
    yield from miscount(Version.objects.all(), "version.published")
    published = Entry.objects.filter(action="version.published").order_by("id")
    for ruleset in scan(RuleSet.objects.all()):
        entries = published.filter(subject=ruleset.subject).values_list("actor", "after")
        logged = {after["version"]: (actor, after["digest"], after["digest"]) for actor, after in entries}
        for each in scan(ruleset.versions.select_related("published_by"), VERSIONS.page):
            if logged.get(each.number) != (each.published_by.username, each.digest, digest_of(each.content)):
                yield f"The log and version {each.number} of {ruleset.slug} differed in its content."


_SUBMISSION = ["id", "status", "submitted_by", "editors", "restores", "reviewed_by", "base", "publish_at", "digest"]

RULESETS = Tracked(
    RuleSet,
    ["slug", "tool", "live", "retired_at", "two_people", "lift_asked_by", "sensitive"],
    parts=[Part(Submission, "ruleset", [*_SUBMISSION, "content"], Q(status__in=Submission.OPEN))],
    page=10,
    discrepancies=_rulesets_against_log,
)
VERSIONS = Tracked(
    Version,
    ["ruleset", "number", "digest", "note", "published_at", "published_by", "restores", "signature", "content"],
    page=10,
    discrepancies=_versions_against_log,
)
