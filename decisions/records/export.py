"""Records as CSV."""

from collections.abc import Callable, Iterator
from typing import Any

from decisions.records.final_outcome import FinalOutcome, Standing
from decisions.records.search import Search
from decisions.records.signatures import signatures
from dmn import key_of

# The columns before and after those of the facts and the outputs.
_BEFORE: dict[str, Callable[[FinalOutcome], object]] = {
    "id": lambda call: call.record.id,
    "time": lambda call: call.record.at.isoformat(),
    "rule set": lambda call: call.record.ruleset.slug,
    "version": lambda call: call.record.version,
    "caller": lambda call: call.record.caller.username,
    "reference": lambda call: call.reference,
    "status": lambda call: call.record.status,
    "approval": lambda call: call.record.approval and call.record.approval.state,
    "rules": lambda call: ", ".join(rule["id"] for rule in call.last.rules if rule["id"]),
    "error": lambda call: " ".join(error["detail"] for error in call.last.errors),
}
_AFTER: dict[str, Callable[[FinalOutcome], object]] = {
    "standing": lambda call: call.standing,
    "repeat of": lambda call: call.repeat_of,
    "changed by": lambda call: call.changed_by,
    "review": lambda call: call.reviews[-1].state if call.reviews else None,
    "holds": lambda call: "; ".join(hold.reason for hold in call.holds),
    "queues": lambda call: ", ".join(dict.fromkeys(hold.queue for hold in call.holds)),
    "proposed result": lambda call: call.last.result if call.standing == Standing.PROPOSED else None,
    "first facts": lambda call: call.first.facts if call.facts_changed else None,
    "first result": lambda call: call.first.result if call.result_changed else None,
}


def rows(search: Search) -> Iterator[list[Any]]:
    """Within one rule set, each fact and each output has a column. Across rule sets they are JSON."""
    facts, outputs = _columns(search)
    heads = [f"fact: {key}" for key in facts] or ["facts"]
    yield [*_BEFORE, *heads, *(f"result: {name}" if name else "result" for name in outputs), *_AFTER]
    for some in search.everything():
        for each in map(FinalOutcome.listed, some):
            before, after = ([cell(each) for cell in columns.values()] for columns in (_BEFORE, _AFTER))
            yield [*before, *_facts(each, facts), *_outputs(each, outputs), *after]


def _columns(search: Search) -> tuple[list[str], list[str]]:
    """An output with no name is the whole result."""
    if search.ruleset is None:
        return [], [""]
    facts: dict[str, Any] = {}
    outputs: dict[str, Any] = {}
    for signature in signatures(search.ruleset.versions.all()):
        facts |= signature["facts"]["properties"]
        outputs |= signature["result"].get("properties") or {"": None}
    return list(facts), list(outputs)


def _facts(final: FinalOutcome, keys: list[str]) -> list[Any]:
    given = {key_of(name): value for name, value in final.last.facts.items()}
    return [given.get(key) for key in keys] or [final.last.facts]


def _outputs(final: FinalOutcome, names: list[str]) -> list[Any]:
    """Each outcome that stands is in one row only, so that a column adds up to what was granted."""
    result = None if final.repeat_of or final.standing == Standing.PROPOSED else final.last.result
    parts = result if isinstance(result, dict) else {}
    whole = None if isinstance(result, dict) and parts.keys() <= set(names) else result
    return [parts.get(name) if name else whole for name in names]
