"""Telling a caller which facts still matter."""

from typing import Any

from django.utils import timezone

import dmn
from access.models import Account
from decisions.actions import deciding
from decisions.models import Record
from decisions.recording import NewRecord
from dmn import analysis


def evaluate(rules: deciding.LiveVersion, raw: Any, *, actor: Account) -> deciding.Evaluation:
    """To commit like any other call. Its record's result holds the keys of the facts."""
    now = timezone.now()
    keys = deciding.checked_facts(lambda known: analysis.missing(rules.model, known), raw)
    names = rules.model.signature().names
    record = NewRecord(
        at=now,
        caller=actor,
        ruleset=rules.ruleset,
        version=rules.number,
        status=Record.Status.INQUIRY.value,
        facts={names[dmn.normal_name(key)]: dmn.to_json(value) for key, value in raw.items()},
        result={"missing": keys},
    )
    return deciding.Evaluation(record, rules.model, raw)


def still_required(model: dmn.Model, facts: dict[str, Any]) -> list[str]:
    """The keys of the facts that a call must carry, and that the inquiry lacks in whole or in part."""
    signature = model.signature()
    known = analysis.known_facts(signature, facts)
    return [fact.key for fact in signature.facts if fact.name not in known and (fact.required or fact.name in facts)]
