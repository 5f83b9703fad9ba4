import random
from itertools import product

import pytest

import dmn
from dmn.analysis.sorting import sort_rules
from tests.dmn.analysis.written import model_of, table


def in_order(cells, **options):
    logic = table("T", ["x"], *([cell, "0"] for cell in cells)).logic
    return [cells[row] for row in sort_rules(logic, "T-0", **options).full]


@pytest.mark.parametrize(
    "cells",
    [
        ["< -5", "-5", "[2..9)", "[2..9]", ">= 2", "(2..3)", "10", "100"],
        ['"apple"', '"Banana"', '"zoo", "cherry"', '"école"', '"Fig"'],
        ['< date("2026-12-31")', 'date("2027-02-01")', '@"2027-10-01"'],
        ['duration("PT2H")', 'duration("P1D")', 'duration("P10D")'],
        ["false", "true"],
    ],
)
def test_cells_go_by_their_values_with_formulas_and_blanks_last(cells):
    mixed = ["-", "> limit", *cells[1:], cells[0]]
    assert in_order(mixed) == [*cells, "> limit", "-"]
    assert in_order(mixed, descending=True) == [*reversed(cells), "> limit", "-"]


def test_equal_cells_keep_their_order_and_results_and_reasons_sort_too():
    logic = table("T", ["x"], ["1", "20"], ["2", "3"], ["1", ""], ["2", "-4"]).logic
    assert sort_rules(logic, "T-0", descending=True).full == [1, 3, 0, 2]
    assert sort_rules(logic, "T-result").full == [3, 1, 0, 2]
    logic.rules[1].reason, logic.rules[3].reason = "b", "A"
    assert sort_rules(logic, None).full == [3, 1, 0, 2]
    with pytest.raises(dmn.Error, match="no such column"):
        sort_rules(logic, "other")


def test_an_exception_stays_above_the_rules_that_it_overlaps():
    rows = [['"silver"', "-", "1"], ["-", "< 0", "2"], ['"gold"', "-", "3"], ['"bronze"', "-", "4"], ["-", "-", "5"]]
    sorting = sort_rules(table("T", ["tier", "x"], *rows, policy="FIRST").logic, "T-0")
    assert sorting == ([3, 2, 0, 1, 4], [0, 1, 3, 2, 4], (1, 3))


def test_bands_in_two_columns_are_known_to_lie_apart():
    rows = [[">= 10", "< 20", "1"], [">= 0", "< 10", "2"]]
    assert sort_rules(table("T", ["x", "x"], *rows, policy="FIRST").logic, "T-0").safe == [1, 0]


def test_no_order_is_called_safe_once_the_time_is_up():
    logic = table("T", ["x"], ["2", "1"], ["1", "2"], policy="FIRST").logic
    assert sort_rules(logic, "T-0", seconds=0) == ([1, 0], None, None)


@pytest.mark.parametrize("policy", ["FIRST", "RULE ORDER", "COLLECT", "PRIORITY", "OUTPUT ORDER"])
def test_the_safe_order_changes_no_answer(policy):
    chance, moved = random.Random(policy), 0
    numbers = ["-", "1", "2", "0, 3", "< 2", ">= 2", "(1..3]", "not(1)", "null", "> y"]
    words = ["-", '"a"', '"b"', '"a", "c"', 'not("a")', "null"]
    facts = {"x": "number", "y": "number", "word": "string"}
    calls = [dict(zip(facts, values, strict=True)) for values in product([None, 0, 1, 2, 3], [1], [None, *"abc"])]

    def answers(decision):
        model = model_of(facts, decision)
        return [(one.result, [rule.id for rule in one.rules]) for one in map(model.evaluate, calls)]

    for _ in range(25):
        rows = [[*chance.choices(numbers, k=2), chance.choice(words), chance.choice("12")] for _ in range(8)]
        decision = table("T", ["x", "x", "word"], *rows, policy=policy, allowed="2, 1")
        before, logic = answers(decision), decision.logic
        safe = sort_rules(logic, chance.choice(["T-0", "T-2", "T-result"]), descending=chance.random() < 0.5).safe
        logic.rules = [logic.rules[row] for row in safe]
        assert (sorted(safe), answers(decision)) == (list(range(8)), before), rows
        moved += safe != sorted(safe)
    assert moved > 15
