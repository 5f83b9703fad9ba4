"""Knowing a retry under a reference, although today's rules read its facts in another way, or refuse them."""

from datetime import UTC, datetime

import dmn
from access.models import Account
from decisions.compiled import version_model
from decisions.models import Record, RuleSet
from decisions.recording import NewRecord
from dmn import jsontext


def repeated(ruleset: RuleSet, raw: object, caller: Account, reference: str) -> NewRecord | None:
    """A copy of the record of the held call that has this reference, if its own version reads the two calls alike."""
    if not (reference and isinstance(raw, dict)):
        return None
    calls = Record.objects.filter(approval__requester=caller, approval__reference=reference, reference=reference)
    first = calls.select_related("approval").order_by("at", "id").first()
    if first is None or first.ruleset_id != ruleset.pk:
        return None
    signature = version_model(ruleset.version(first.version)).signature()
    known = {spelling for fact in signature.facts for spelling in (fact.key, fact.name)}
    now, then = (jsontext.canonical(dmn.to_json(signature.restore(facts))) for facts in (raw, first.facts))
    if now != then or not known.issuperset(map(dmn.normal_name, raw)):
        return None
    return NewRecord(
        at=datetime.now(UTC),
        caller=caller,
        ruleset=ruleset,
        version=first.version,
        status=first.status,
        reference=reference,
        facts=first.facts,
        result=first.result,
        rules=first.rules,
        errors=first.errors,
        approval=first.approval,
    )
