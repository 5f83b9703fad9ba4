"""Freezing a draft as a version, and moving the pointer to it."""

from django.db import transaction
from django.db.models import Max
from msgspec.structs import replace

import dmn
from access.models import Account
from access.refusals import Invalid
from access.roles import Role
from audit.actions import log
from decisions import checks
from decisions.actions.drafts import locked
from decisions.compiled import draft_model, signature_of
from decisions.models import RuleSet, Version, digest_of

MAX_NOTE = 2000


def fault(problem: dmn.Problem) -> dict[str, object]:
    """An engine's problem as an entry of a reply's `errors`. It lies in the rules, not in the request."""
    return {"pointer": "", "detail": str(problem), "code": problem.code, "place": problem.place}


def _with_entry(model: dmn.Model, entry: str) -> dmn.Model:
    chosen = next((each.id for each in model.definitions.decisions if entry in (each.id, each.name)), None)
    if chosen is None:
        raise Invalid.at("/decision", "unknown_decision", f"The draft has no decision `{entry}`.")
    return dmn.Model(replace(model.definitions, entry=chosen))


def publish(
    ruleset: RuleSet,
    *,
    actor: Account,
    note: str = "",
    confirm_holds: bool = False,
    decision: str = "",
    revision: int | None = None,
) -> Version:
    """Publish the draft. `revision` is the one that the publisher reviewed; `decision` chooses the entry decision."""
    actor.require(Role.PUBLISHER)
    # Checking may take seconds, so it comes before the lock; the revision then shows that this is what was checked.
    ruleset = RuleSet.objects.defer(None).get(pk=ruleset.pk)
    revision = ruleset.revision if revision is None else revision
    model = _with_entry(draft_model(ruleset), decision) if decision else draft_model(ruleset)
    if errors := [problem for problem in checks.problems(model) if problem.severity == "error"]:
        detail = f"The draft cannot be published. {errors[0]}" + (
            f" ({len(errors)} problems in all.)" if errors[1:] else ""
        )
        raise Invalid("draft_has_errors", detail, errors=[fault(error) for error in errors])
    content = dmn.encode(model.definitions).decode()

    with transaction.atomic():
        ruleset = locked(ruleset, revision)
        lost = checks.lost_safeguards(ruleset, model.definitions)
        if lost and not confirm_holds:
            detail = f'This removes or changes a safeguard. {". ".join(lost)}. Confirm it with "confirm_holds": true.'
            raise Invalid.at("/confirm_holds", "confirm_holds", detail)
        before = {"version": ruleset.live.number} if ruleset.live else None
        ruleset.live = version = Version.objects.create(
            ruleset=ruleset,
            number=(ruleset.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
            content=content,
            digest=digest_of(content),
            signature=signature_of(model),
            note=note,
            published_by=actor,
        )
        if ruleset.draft_digest != version.digest:
            ruleset.draft, ruleset.draft_digest = content, version.digest
            ruleset.revision += 1
        ruleset.save()
        after = {"version": version.number, "digest": version.digest, "note": note, "safeguards_changed": lost}
        log("version.published", ruleset.subject, f"Published {version}", actor=actor, before=before, after=after)
    return version
