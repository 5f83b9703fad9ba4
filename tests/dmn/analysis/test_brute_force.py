"""Findings, `diff`, `missing` and `why_not` agree with trying every case: nothing is missed, and nothing made up."""

import itertools
import os

import pytest

import dmn
from dmn import feel
from dmn.analysis import analyze, diff, missing, why_not
from dmn.analysis.impact import changes
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.wording import as_condition
from dmn.document import Rule
from tests.dmn.analysis.small import Calculating, Small, matching, outcome, sound

MODELS = int(os.environ.get("RULEWRIGHT_TEST_MODELS", "120"))


@pytest.fixture
def plain(monkeypatch):
    monkeypatch.setattr(Prover, "find", lambda *_, **__: pytest.fail("A plain table must not need the prover."))
    return [(seed, Small(seed)) for seed in range(MODELS)]


@pytest.fixture(params=["plain", "calculating"])
def models(request):
    if request.param == "plain":
        return request.getfixturevalue("plain")
    return [(seed, Calculating(seed)) for seed in range(MODELS // 10)]


def disagreeing(model, decision, raw):
    ids = matching(model, decision, raw) or []
    values = model.signature().read(raw)
    values |= {part.key: model.evaluate(values, part.id).result for part in model.plan(decision).order[:-1]}
    results = {rule.id: feel.evaluate(rule.then[0], values) for rule in model.tables[decision].table.rules}
    ids = [id for id in ids if model.tables[decision].outputs[0].type.conforms(results[id])]
    return [(one, other) for one, other in itertools.combinations(ids, 2) if results[one] != results[other]]


def expected(model, decision, cases):
    """Whether there is a gap, the pairs that clash, and the rules that never win."""
    table = model.tables[decision].table
    results = {rule.id: rule.then[0] for rule in table.rules}
    matches = [ids for raw in cases if (ids := matching(model, decision, raw)) is not None]
    pairs = {pair for ids in matches for pair in itertools.combinations(ids, 2)}
    if table.hit_policy != "UNIQUE":
        pairs = {pair for raw in cases if table.hit_policy == "ANY" for pair in disagreeing(model, decision, raw)}
    if table.hit_policy == "PRIORITY":
        matches = [sorted(ids, key=lambda id: "312".index(results[id])) for ids in matches]
    winners = {id for ids in matches for id in (ids[:1] if table.hit_policy in ("FIRST", "PRIORITY") else ids)}
    return [] in matches and not table.outputs[0].default.strip(), pairs, results.keys() - winners


def test_findings(models):
    for seed, small in models:
        model, cases = sound(small.definitions), small.all_facts()
        findings = analyze(model, seconds=60)
        assert [one.message for one in findings if one.kind == "not_proved"] == [], seed
        for decision in model.tables:
            own = [one for one in findings if one.decision == decision]
            gap, pairs, losers = expected(model, decision, cases)
            assert any(one.kind == "gap" for one in own) == gap, seed
            assert {tuple(one.rules) for one in own if one.kind == "overlap"} == pairs, seed
            assert {id for one in own if one.kind == "unreachable" for id in one.rules} == losers, seed
            for finding in own:
                assert finding.example.keys() == small.domain.keys(), seed
                ids = matching(model, decision, finding.example)
                assert finding.kind != "gap" or ids == [], seed
                assert finding.kind != "overlap" or set(finding.rules) <= set(ids), seed
        runs = [(facts, model.evaluate(facts)) for facts in map(model.signature().read, cases)]
        fired = {hold.index for facts, run in runs if not run.errors for hold in model.holds(facts, run.result)}
        idle = set(range(len(small.definitions.holds))) - fired
        assert {one.hold for one in findings if one.kind == "idle_hold"} == idle, seed


def test_the_missing_rules_fill_the_gaps_exactly(plain):
    for seed, small in plain:
        model, cases = sound(small.definitions), small.all_facts()
        gaps = [one for one in analyze(model) if one.kind == "gap" and one.decision == "top"]
        before = [matching(model, "top", raw) for raw in cases]
        rules = small.definitions.decisions[-1].logic.rules
        rules += [Rule(id=f"new{n}", when=gap.cells, then=["1"]) for n, gap in enumerate(gaps)]
        mended = sound(small.definitions)
        for raw, ids in zip(cases, before, strict=True):
            after = matching(mended, "top", raw)
            assert len(after) == 1 if gaps and ids == [] else after == ids, (seed, raw)


def test_merging_as_advised_changes_no_outcome(plain):
    merged = 0
    for seed, small in plain:
        model = sound(small.definitions)
        for finding in [one for one in analyze(model) if one.kind == "mergeable"][:1]:
            before = [outcome(model, raw) for raw in small.all_facts()]
            table = model.tables[finding.decision].table
            first, *others = [rule for rule in table.rules if rule.id in finding.rules]
            _, text, title = finding.message.split("`")
            columns = [n for n, one in enumerate(table.inputs) if title == f" for {one.expression}."]
            first.when = [text if n in columns else cell for n, cell in enumerate(first.when)]
            table.rules = [rule for rule in table.rules if rule not in others]
            model = sound(small.definitions)
            assert [outcome(model, raw) for raw in small.all_facts()] == before, seed
            merged += 1
    assert merged


def test_diff(models, monkeypatch):
    regions = []
    where = changes._Comparison._where
    monkeypatch.setattr(changes._Comparison, "_where", lambda self, box: regions.append(box) or where(self, box))
    for seed, small in models:
        old, new = sound(small.definitions), sound(small.edited())
        regions.clear()
        found = diff(old, new, seconds=60)
        assert found.complete, seed
        assert len(regions) == len(found.changes)
        for raw in small.all_facts():
            facts = new.signature().read(raw)
            inside = sum(feel.evaluate(as_condition(box), facts) is True for box in regions)
            differs = outcome(old, raw) != outcome(new, raw)
            # Two formulas may give the same value at some points of their region.
            assert inside == differs if type(small) is Small else inside >= differs, (seed, raw)
        for change in found.changes:
            assert outcome(old, change.example) != outcome(new, change.example), seed
            results = [dmn.to_json(model.evaluate(change.example).result) for model in (old, new)]
            assert [change.before, change.after] == results, seed


def telling(cases, outcomes, given, counts):
    """The facts that alone turn one outcome into another, for the pairs that count."""
    found = set()
    for name in cases[0].keys() - given.keys():
        seen = {}
        for raw, result in zip(cases, outcomes, strict=True):
            if given.items() <= raw.items():
                seen.setdefault(repr(raw | {name: None}), set()).add(result)
        found |= {name for some in seen.values() for pair in itertools.combinations(some, 2) if counts(*pair)}
    return found


def is_held(result):
    return result != "error" and bool(result[-1])


def unanswered(*results):
    return all(result == "error" or is_held(result) for result in results)


def test_missing(models):
    for seed, small in models:
        model, cases = sound(small.definitions), small.all_facts()
        outcomes = [outcome(model, raw) for raw in cases]
        hidden = telling(cases, outcomes, {}, unanswered)
        for _ in range(3):
            given = {name: value for name, value in small.rng.choice(cases).items() if small.rng.random() < 0.4}
            wanted = telling(cases, outcomes, given, lambda *pair: not unanswered(*pair))
            if any(is_held(one) for raw, one in zip(cases, outcomes, strict=True) if given.items() <= raw.items()):
                wanted |= hidden - given.keys()
            assert sorted(missing(model, given, seconds=60)) == sorted(wanted), (seed, given)


def test_why_not(plain):
    for seed, small in plain:
        model, cases = sound(small.definitions), small.all_facts()
        actual = small.rng.choice(cases)
        read = model.signature().read
        fewest = {}
        for raw in cases:
            count = sum(value != read(actual)[name] for name, value in read(raw).items())
            fewest[outcome(model, raw)] = min(count, fewest.get(outcome(model, raw), count))
        fewest.pop("error", None)
        fewest.pop(outcome(model, actual), None)
        found = why_not(model, actual, seconds=60)
        assert bool(found) == bool(fewest), seed
        assert all(len(one.changes) == fewest[outcome(model, one.example)] for one in found), seed
        if len(found) < 8:
            nearest = {result for result, count in fewest.items() if count == min(fewest.values())}
            assert nearest <= {outcome(model, one.example) for one in found}, seed
