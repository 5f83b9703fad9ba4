"""On small domains the prover must agree with trying everything: nothing missed, no false alarm, and no shrug."""

import os
from random import Random

import pytest

import dmn
from dmn import feel
from dmn.analysis import prove_guarantees
from dmn.analysis.proofs import claims as p
from dmn.analysis.proofs.counterexamples import Candidate, is_true
from dmn.analysis.proofs.prover import Prover
from tests.dmn.proofs.models import DOMAIN, random_model, run

SEEDS = range(int(os.environ.get("RULEWRIGHT_TEST_SEEDS", 25)))


def breaks(model, guarantee, example):
    facts, outcome, held = run(model, example)

    def value(text):
        try:
            return feel.evaluate(text, {**facts, "result": outcome.result, "held": held})
        except dmn.Error:
            return "failed"

    when = value(guarantee.when)
    is_about_it = when is True if outcome.errors and "result" in guarantee.when else when is not False
    return is_about_it and value(guarantee.then) is not True


@pytest.mark.parametrize("seed", SEEDS)
def test_guarantees(seed):
    model = random_model(Random(seed))
    if [problem for problem in model.problems if problem.severity == "error"]:
        assert {verdict.status for verdict in prove_guarantees(model)} == {"not_proved"}
        return
    for guarantee, verdict in zip(model.definitions.guarantees, prove_guarantees(model), strict=True):
        broken = any(breaks(model, guarantee, example) for example in DOMAIN)
        assert verdict.status == ("refuted" if broken else "proved"), (guarantee, verdict)
        assert not broken or breaks(model, guarantee, verdict.example)


@pytest.mark.parametrize("seed", SEEDS)
def test_claims_about_tables(seed):
    model = random_model(Random(1000 + seed))
    calls = [Candidate(model, example, None) for example in DOMAIN]
    claims = [p.Fails(), p.Held(), ~p.Held() & ~p.Fails()]
    for name, table in model.tables.items():
        ids = [rule.id for rule in table.table.rules]
        claims += [p.NoMatch(name), p.Fails(name), p.Disagree(name, ids[0], ids[-1])]
        claims += [p.RuledOut(name, id) for id in ids]
        claims += [claim for id in ids for claim in (p.Fires(name, id), p.BadOutput(name, id, f"{name}-out"))]
        claims.append(p.Matches(name, ids[0]) & ~p.Matches(name, ids[-1], f"{name}-0"))
    with Prover(model, seconds=30) as prover:
        for claim in claims:
            expected = "found" if any(is_true(claim, [call]) for call in calls) else "none"
            assert prover.find(claim).status == expected, claim


@pytest.mark.parametrize("seed", SEEDS)
def test_pairs(seed):
    random = Random(2000 + seed)
    old = random_model(random)
    changed = dmn.decode(dmn.encode(old.definitions))
    random.shuffle(random.choice(changed.decisions).logic.rules)
    new = dmn.Model(changed)

    def outcome(model, example):
        _, outcome, held = run(model, example)
        return bool(outcome.errors), outcome.result, held, held or outcome.matched

    with Prover(old, new, seconds=30) as prover:
        differs = any(outcome(old, example) != outcome(new, example) for example in DOMAIN)
        assert prover.find(p.Differs()).status == ("found" if differs else "none")
    with Prover(old, old, seconds=30) as prover:
        known = [example for example in DOMAIN if example["kind"] == "x"]
        matters = any(outcome(old, one) != outcome(old, {**one, "a": 0}) for one in known)
        assert prover.find(p.Differs(), fixed={"kind": "x"}, apart=["a"]).status == ("found" if matters else "none")
