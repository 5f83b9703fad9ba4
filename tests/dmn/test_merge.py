import copy
import random

import pytest

import dmn
from dmn import document as doc
from dmn.compare import compare
from dmn.merge import merge
from dmn.rename import rename


def fees():
    rules = [
        doc.Rule(id="R1", when=['"EU"', "<= 2"], then=["4"]),
        doc.Rule(id="R2", when=['"EU"', "> 2"], then=["9"]),
        doc.Rule(id="R3", when=['"US"', "-"], then=["20"], reason="By air"),
    ]
    inputs = [doc.Input(id="input1", expression="zone"), doc.Input(id="input2", expression="weight")]
    table = doc.Table(id="table", inputs=inputs, outputs=[doc.Output(id="output1", name="fee")], rules=rules)
    return doc.Definitions(
        facts=[doc.Fact(id="fact1", name="zone", type="string"), doc.Fact(id="fact2", name="weight", type="number")],
        decisions=[doc.Decision(id="decision1", name="Fee", logic=table)],
        holds=[doc.Hold(when="weight > 50")],
    )


def table(model):
    return model.decisions[0].logic


def rows(model):
    return [[*rule.when, *rule.then] for rule in table(model).rules]


def merged(mine, theirs, side=None):
    clashes = []
    model = merge(fees(), mine, theirs, lambda clash: clashes.append(clash) or side)
    assert side or not clashes
    return (model, clashes) if side else model


def add_column(model, id, name, cells):
    model.facts.append(doc.Fact(id=f"fact of {id}", name=name, type="string"))
    table(model).inputs.append(doc.Input(id=id, expression=name))
    for rule, text in zip(table(model).rules, cells, strict=True):
        rule.when.append(text)


def drop_weight(model):
    del model.facts[1], table(model).inputs[1]
    for rule in table(model).rules:
        del rule.when[1]


def test_cells_of_one_rule_merge_while_rules_and_columns_move():
    mine, theirs = fees(), fees()
    table(mine).rules[1].then = ["10"]
    table(theirs).rules[1].when[1] = "> 3"
    table(theirs).rules.reverse()
    table(theirs).inputs.reverse()
    for rule in table(theirs).rules:
        rule.when.reverse()
    assert rows(merged(mine, theirs)) == [["-", '"US"', "20"], ["> 3", '"EU"', "10"], ["<= 2", '"EU"', "4"]]


@pytest.mark.parametrize(("side", "fee"), [("mine", "10"), ("theirs", "11")])
def test_one_cell_changed_twice_is_a_clash_in_words(side, fee):
    mine, theirs = fees(), fees()
    table(mine).rules[1].then, table(theirs).rules[1].then = ["10"], ["11"]
    model, [clash] = merged(mine, theirs, side)
    assert table(model).rules[1].then == [fee]
    assert (clash.base, clash.mine, clash.theirs) == ("9", "10", "11")
    assert clash.place == "Decision “Fee”, rule 2 (zone: “EU”; weight: more than 2), fee"


def test_new_parts_with_one_id_stay_apart_and_those_with_one_name_become_one():
    mine, theirs = fees(), fees()
    add_column(mine, "input3", "speed", ['"slow"', "-", "-"])
    add_column(theirs, "input3", "payment", ["-", "-", '"card"'])
    add_column(theirs, "input4", "speed", ["-", '"fast"', "-"])
    table(mine).rules.append(doc.Rule(id="R4", when=['"UK"', "-", "-"], then=["6"]))
    table(theirs).rules.insert(0, doc.Rule(id="R4", when=['"CH"', "-", "-", "-"], then=["7"]))
    model = merged(mine, theirs)
    assert [fact.name for fact in model.facts] == ["zone", "weight", "payment", "speed"]
    assert [rule.id for rule in table(model).rules] == ["R4", "R1", "R2", "R3", "R5"]
    assert [row[2:] for row in rows(model)] == [
        ["-", "-", "7"],
        ["-", '"slow"', "4"],
        ["-", '"fast"', "9"],
        ['"card"', "-", "20"],
        ["-", "-", "6"],
    ]


def test_a_rule_that_both_added_comes_once_and_its_results_may_clash():
    mine, theirs = fees(), fees()
    table(mine).rules.append(doc.Rule(id="mine", when=['"UK"', "-"], then=["6"]))
    table(theirs).rules.append(doc.Rule(id="theirs", when=['"UK"', "-"], then=["7"]))
    model, [clash] = merged(mine, theirs, "mine")
    assert (rows(model)[3:], clash.base) == ([['"UK"', "-", "6"]], "")


@pytest.mark.parametrize(("side", "count"), [("mine", 2), ("theirs", 3)])
def test_removing_a_rule_that_the_other_changed_is_a_clash(side, count):
    mine, theirs = fees(), fees()
    del table(mine).rules[1]
    table(theirs).rules[1].then = ["11"]
    model, [clash] = merged(mine, theirs, side)
    assert (len(rows(model)), clash.mine, clash.theirs) == (count, "removed", "kept, with fee: 11")


def test_removing_a_column_that_the_other_filled_is_one_clash_and_its_fact_follows():
    mine, theirs = fees(), fees()
    drop_weight(mine)
    table(theirs).rules[0].when[1], table(theirs).rules[1].when[1] = "<= 3", "> 3"
    model, [_] = merged(mine, theirs, "theirs")
    assert not compare(theirs, model)
    model, [_] = merged(mine, theirs, "mine")
    assert not compare(mine, model)


def test_two_orders_of_the_rules_clash():
    mine, theirs = fees(), fees()
    table(mine).rules.reverse()
    table(theirs).rules.append(table(theirs).rules.pop(0))
    model, [clash] = merged(mine, theirs, "theirs")
    assert (rows(model), clash.mine, clash.theirs) == (rows(theirs), "R3, R2, R1", "R2, R3, R1")


def test_a_hit_policy_is_one_thing():
    mine, theirs = fees(), fees()
    table(mine).hit_policy = "FIRST"
    table(theirs).hit_policy, table(theirs).aggregation = "COLLECT", "SUM"
    model, [_] = merged(mine, theirs, "mine")
    assert (table(model).hit_policy, table(model).aggregation) == ("FIRST", None)


def test_two_edits_of_one_hold_give_one_hold():
    mine, theirs = fees(), fees()
    mine.holds[0].when, theirs.holds[0].approvals = "weight > 40", 2
    theirs.cases.append(doc.Case(name="Light", result="4"))
    model = merged(mine, theirs)
    assert (model.holds, model.cases) == ([doc.Hold(when="weight > 40", approvals=2)], theirs.cases)


def test_a_new_use_of_a_fact_follows_the_others_rename():
    mine, theirs = fees(), rename(fees(), "fact2", "mass")
    table(mine).rules[2].then = ["weight * 5"]
    model = merged(mine, theirs)
    assert dmn.Model(model).evaluate({"zone": "US", "mass": 3}).result == 15


def test_a_draft_whose_rules_were_numbered_afresh_keeps_its_ids():
    mine, theirs = fees(), fees()
    table(mine).rules[0].then = ["5"]
    table(theirs).rules.insert(0, doc.Rule(id="", when=['"CH"', "-"], then=["7"]))
    for number, rule in enumerate(table(theirs).rules, 1):
        rule.id = f"R{number}"
    model = merged(mine, theirs)
    assert [(rule.id, *rule.then) for rule in table(model).rules] == [
        ("R1", "7"),
        ("R2", "5"),
        ("R3", "9"),
        ("R4", "20"),
    ]


@pytest.mark.parametrize("seed", range(60))
def test_no_entry_is_lost_unasked_or_lands_in_another_rule(seed):
    """Each rule tests its own number, and each entry is a number that nobody else writes."""
    chance, entries = random.Random(seed), iter(range(1000, 2000))
    base = fees()
    table(base).rules = [doc.Rule(id=f"R{n}", when=["-", str(n)], then=[str(next(entries))]) for n in range(1, 9)]
    sides = [copy.deepcopy(base), copy.deepcopy(base)]
    for side in sides:
        rules = table(side).rules
        for step in range(chance.randint(1, 5)):
            at = chance.randrange(len(rules))
            match chance.choice(["set", "set", "add", "remove", "move"]):
                case "set":
                    rules[at].then = [str(next(entries))]
                case "add":
                    rules.insert(at, doc.Rule(id=f"R{10 + step}", when=["-", str(next(entries))], then=["0"]))
                case "remove":
                    del rules[at]
                case "move":
                    rules.insert(chance.randrange(len(rules)), rules.pop(at))
    clashes = []
    model = merge(base, *sides, lambda clash: clashes.append(clash.place) or "mine")
    old, mine, theirs, new = ({row[1]: row[2] for row in rows(one)} for one in (base, *sides, model))
    assert len({rule.id for rule in table(model).rules}) == len(new) == len(rows(model))
    for key in {*old, *mine, *theirs, *new}:
        assert new.get(key) == (theirs if mine.get(key) == old.get(key) else mine).get(key)
        is_clash = len({side.get(key) for side in (old, mine, theirs)}) == 3
        assert is_clash == any(f"(weight: {key})" in place for place in clashes)
