"""No call that the API accepts, at any time, contradicts a proof, and each example does what is said of it.

`RULEWRIGHT_TEST_SEEDS` is the number of models. With `-s`, the verdicts are counted at the end.
"""

import itertools
import os
from collections import Counter
from contextlib import suppress

import pytest

import dmn
from dmn import feel
from dmn.analysis import analyze, diff, missing, prove_guarantees
from dmn.analysis.impact import changes as impact
from dmn.analysis.search import facts_read
from dmn.analysis.wording import as_condition
from tests.dmn.analysis.awkward import CLOCKS, Awkward, reply
from tests.dmn.analysis.small import sound

SECONDS = 60
# In these, a field becomes required for other values of a field beside it.
RARE = (1337, 3696, 4033)


@pytest.fixture(scope="module")
def tally():
    counts = Counter()
    yield counts
    print("", *(f"{what}: {count:,}" for what, count in sorted(counts.items())), sep="\n")


def value(model, text, variables, now):
    with suppress(dmn.Error):
        return feel.evaluate(text, variables, now=model.clock(now))
    return None


def breaks(model, guarantee, called, now):
    variables = {**called.facts, "result": called.outcome.result, "held": bool(called.holds)}
    when, then = (value(model, text, variables, now) for text in (guarantee.when, guarantee.then))
    lacks_result = called.outcome.errors and "result" in guarantee.when
    return (when is True if lacks_result else when is not False) and then is not True


def check_guarantees(model, replies, tally):
    for guarantee, verdict in zip(model.definitions.guarantees, prove_guarantees(model, seconds=SECONDS), strict=True):
        tally[f"guarantees {verdict.status}"] += 1
        if verdict.status == "proved":
            assert not [one for one, now in replies if breaks(model, guarantee, one, now)], guarantee
        elif verdict.status == "refuted":
            assert breaks(model, guarantee, reply(model, verdict.example, verdict.now), verdict.now), verdict


def check_findings(model, replies, tally):
    findings = analyze(model, seconds=SECONDS)
    tally.update(f"findings {finding.kind}" for finding in findings)
    assert not [one.message for one in findings if one.needs_confirming]
    for decision in model.tables:
        own = [one for one in findings if one.decision == decision]
        kinds = {one.kind for one in own if "several types" not in one.message}
        tally["tables not proved" if "not_proved" in kinds else "tables settled"] += 1
        outcomes = [model.evaluate(one.facts, decision, now) for one, now in replies]
        errors = [error for one in outcomes for error in one.errors if error.place.decision == decision]
        assert kinds & {"overlap", "not_proved"} or "hit_policy" not in [error.code for error in errors]
        assert kinds & {"gap", "not_proved"} or all(one.matched for one in outcomes)
        losers = {id for one in own if one.kind == "unreachable" for id in one.rules}
        assert not losers & {rule.id for one in outcomes if not one.errors for rule in one.rules}
        for finding in (one for one in own if one.kind in ("gap", "overlap")):
            shown = model.evaluate(model.signature().read(finding.example), decision, finding.now)
            assert shown.errors if finding.kind == "overlap" else not shown.matched, finding
    idle = {one.hold for one in findings if one.kind == "idle_hold"}
    assert not idle & {hold.index for one, _ in replies for hold in one.holds}


def is_listed(comparison, changes, model, raw, now):
    """Whether a call lies in one of the boxes, or among the calls that one of these further changes speaks of."""
    facts = model.signature().read(raw)
    for box, _ in comparison._shown:
        as_sent = {axis: mask for axis, mask in box.items() if axis.term.text in raw and raw[axis.term.text] is None}
        rest = {axis: mask for axis, mask in box.items() if axis not in as_sent}
        by_default = all(mask & (axis.null | axis.locate(facts[axis.term.text])) for axis, mask in as_sent.items())
        if by_default and value(model, as_condition(rest), facts, now) is True:
            return True
    space = comparison.space
    mixed = space.mixed(set().union(*map(facts_read, comparison.models)))
    unusual = [one.text for one in mixed if feel.family(facts[one.text]) not in ("null", space.axis(one).family)]
    starts = [start for name in unusual for start in (f"{name} has ", f"{name} is not a")] or [
        "a calculation",
        "a condition",
    ]
    return any(change.where.startswith(tuple(starts)) for change in changes)


def check_diff(old, new, calls, tally, monkeypatch):
    comparisons, changes = [], impact._Comparison.changes
    monkeypatch.setattr(impact._Comparison, "changes", lambda self: comparisons.append(self) or changes(self))
    found = diff(old, new, seconds=SECONDS)
    tally[f"diffs {'complete' if found.complete else 'incomplete'}, {'some' if found.changes else 'no'} changes"] += 1
    for change in found.changes:
        before, after = (reply(model, change.example, change.now) for model in (old, new))
        assert after is None if "refused" in change.message else before.ending != after.ending, change
    for raw, now in itertools.product(calls if found.complete else (), CLOCKS):
        before, after = reply(old, raw, now), reply(new, raw, now)
        if before and not after:
            assert any("refused" in change.message for change in found.changes), raw
        elif before and before.ending != after.ending:
            failing = before.ending == "error", after.ending == "error"
            alike = [one for one in found.changes if (bool(one.error_before), bool(one.error_after)) == failing]
            assert is_listed(comparisons[0], alike, new, raw, now), (raw, now)


def check_missing(model, awkward, tally):
    endings = [(raw, called.ending) for raw in awkward.calls if (called := reply(model, raw, None))]
    known, other = awkward.rng.sample(sorted(awkward.topics), 2)
    given = awkward.rng.choice(endings)[0][known]
    listed = missing(model, {known: given}, seconds=SECONDS)
    tally["missing: a fact listed" if listed else "missing: a fact proved idle"] += 1
    assert listed == [other] or len({ending for raw, ending in endings if repr(raw[known]) == repr(given)}) == 1, given


@pytest.mark.parametrize("seed", sorted({*range(int(os.environ.get("RULEWRIGHT_TEST_SEEDS", 12))), *RARE}))
def test_proofs_cover_every_call(seed, tally, monkeypatch, caplog):
    awkward = Awkward(seed)
    model, edited = sound(awkward.definitions), sound(awkward.edited())
    replies = [(one, now) for raw in awkward.calls for now in CLOCKS if (one := reply(model, raw, now))]
    tally.update({"calls": len(replies), "calls that fail": sum(bool(one.outcome.errors) for one, _ in replies)})
    check_guarantees(model, replies, tally)
    check_findings(model, replies, tally)
    check_diff(model, edited, awkward.calls, tally, monkeypatch)
    check_missing(model, awkward, tally)
    assert not caplog.records
