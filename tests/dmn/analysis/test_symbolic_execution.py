"""On real files, the outcome that the analysis works out for a region is the one that the evaluator gives in it."""

import random
from itertools import islice

import dmn
from dmn.analysis.deadline import Deadline
from dmn.analysis.examples import as_example, facts_in
from dmn.analysis.search import Evaluation, why_cannot_run
from dmn.analysis.symbolic.axes import is_exact
from dmn.analysis.symbolic.executor import SymbolicExecutor
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import is_constant


def test_each_region_has_its_real_outcome(shared_data):
    checked, chance = 0, random.Random(0)
    tck = [path for path in (shared_data / "tck").rglob("*.dmn") if b"decisionTable" in path.read_bytes()]
    for path in sorted([*(shared_data / "dmn-files").glob("*.dmn"), *tck]):
        model = dmn.load(path)
        if why_cannot_run(model):
            continue
        space = Space([model], model.signature().facts)
        for leaf in islice(SymbolicExecutor(model, space, Deadline(60)).leaves({}, dict(space.terms)), 60):
            if is_exact(leaf.box) and is_constant(leaf.result):
                example = as_example(space, facts_in(space, leaf.box, chance))
                assert Evaluation.of(model, example).outcome == leaf.outcome, (path.name, example)
                checked += 1
    assert checked > 200
