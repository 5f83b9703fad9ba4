"""Records as CSV."""

from collections.abc import Iterator
from typing import Any

from decisions.records.final_outcome import FinalOutcome, Standing
from decisions.records.search import Search
from decisions.records.signatures import signatures
from dmn import key_of

_BEFORE = ["id", "time", "rule set", "version", "caller", "reference", "status", "approval", "rules", "error"]
_AFTER = ["standing", "repeat of", "changed by", "review", "holds", "queues"]
_AFTER += ["proposed result", "first facts", "first result"]


def rows(search: Search) -> Iterator[list[Any]]:
    """Within one rule set, each fact and each output has a column. Across rule sets they are JSON."""
    facts, outputs = _columns(search)
    heads = [f"fact: {key}" for key in facts] or ["facts"]
    yield [*_BEFORE, *heads, *(f"result: {name}" if name else "result" for name in outputs), *_AFTER]
    for some in search.everything():
        for each in map(FinalOutcome.listed, some):
            yield [*_before(each), *_facts(each, facts), *_outputs(each, outputs), *_after(each)]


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


def _before(final: FinalOutcome) -> list[Any]:
    record = final.record
    return [
        record.id,
        record.at.isoformat(),
        record.ruleset.slug,
        record.version,
        record.caller.username,
        final.reference,
        record.status,
        record.approval and record.approval.state,
        ", ".join(rule["id"] for rule in final.last.rules if rule["id"]),
        " ".join(error["detail"] for error in final.last.errors),
    ]


def _facts(final: FinalOutcome, keys: list[str]) -> list[Any]:
    given = {key_of(name): value for name, value in final.last.facts.items()}
    return [given.get(key) for key in keys] or [final.last.facts]


def _outputs(final: FinalOutcome, names: list[str]) -> list[Any]:
    """Each outcome that stands is in one row only, so that a column adds up to what was granted."""
    result = None if final.repeat_of or final.standing == Standing.PROPOSED else final.last.result
    parts = result if isinstance(result, dict) else {}
    whole = None if isinstance(result, dict) and parts.keys() <= set(names) else result
    return [parts.get(name) if name else whole for name in names]


def _after(final: FinalOutcome) -> list[Any]:
    return [
        final.standing,
        final.repeat_of,
        final.changed_by,
        final.reviews[-1].state if final.reviews else None,
        "; ".join(hold.reason for hold in final.holds),
        ", ".join(dict.fromkeys(hold.queue for hold in final.holds)),
        final.last.result if final.standing == Standing.PROPOSED else None,
        final.first.facts if final.facts_changed else None,
        final.first.result if final.result_changed else None,
    ]
