"""Telling a caller which facts still matter."""

from typing import Any

from django.utils import timezone

import dmn
from access.models import Account
from decisions.actions import deciding
from decisions.models import Record
from dmn import analysis


def ask_missing(rules: deciding.Live, raw: Any, *, actor: Account) -> Record:
    """The committed record. Its result holds the keys of the facts."""
    now = timezone.now()
    keys = deciding.taking_facts(lambda known: analysis.missing(rules.model, known), raw)
    names = {spelling: fact.name for fact in rules.model.signature().facts for spelling in (fact.key, fact.name)}
    return Record.objects.create(
        at=now,
        caller=actor,
        ruleset=rules.ruleset,
        version=rules.number,
        status=Record.Status.INQUIRY,
        facts={names[key]: dmn.to_json(value) for key, value in raw.items()},
        result={"missing": keys},
    )
