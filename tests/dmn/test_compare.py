import copy
import random

import pytest
from msgspec.structs import fields, replace

from dmn.compare import compare
from dmn.compare.parts import _LISTS
from dmn.document import (
    Case,
    Context,
    Decision,
    Definitions,
    Entry,
    Fact,
    Guarantee,
    Hold,
    Input,
    ItemDefinition,
    LiteralExpression,
    Output,
    Rule,
    Table,
)


def model(count=5):
    table = Table(
        id="t",
        inputs=[Input(id="a", expression="amount"), Input(id="b", expression="tier")],
        outputs=[Output(id="o", name="rate")],
        rules=[Rule(id=f"R{n}", when=[f"> {n}", f'"t {n}"'], then=[str(n)]) for n in range(1, count + 1)],
    )
    facts = [Fact(id="f1", name="amount"), Fact(id="f2", name="tier")]
    return Definitions(facts=facts, decisions=[Decision(id="d", name="Rate", logic=table)])


def table(definitions):
    return definitions.decisions[0].logic


def renumber(definitions, prefix):
    for number, rule in enumerate(table(definitions).rules, 1):
        rule.id = f"{prefix}{number}"


def flat(old, new):
    return [(each.label, each.before, each.after) for each in compare(old, new).differences()]


@pytest.mark.parametrize("prefix", [None, "R", "row"])
def test_rules_are_known_again_whatever_became_of_their_ids(prefix):
    new = model(8)
    rules = table(new).rules
    rules[2].when[0] = "> 30"
    rules[3].then = ["40"]
    del rules[5]
    rules.insert(0, rules.pop())
    rules.insert(2, Rule(id="new", when=["< 0", "-"], then=["0"]))
    if prefix:
        renumber(new, prefix)
    assert flat(model(8), new) == [
        ("Rate, rule 1, position", "8", "1"),
        ("Rate, rule 3 (added)", "", "< 0 | - | 0 | "),
        ("Rate, rule 5, amount", "> 3", "> 30"),
        ("Rate, rule 6, rate", "4", "40"),
        ("Rate, rule 6 (removed)", '> 6 | "t 6" | 6 | ', ""),
    ]
    assert compare(model(8), new).summary == "1 rule moved, 1 rule added, 2 rules changed, 1 rule removed"


def test_ids_and_spacing_are_no_differences_but_spaces_in_a_text_are():
    new = model()
    renumber(new, "x")
    table(new).inputs[0].id = new.facts[0].id = new.decisions[0].id = "other"
    table(new).rules[0].when[0] = " >1"
    assert not compare(model(), new)
    table(new).rules[0].when[1] = '"t  1"'
    assert compare(model(), new).summary == "1 rule changed"


def test_columns_are_followed_when_they_move_or_are_added():
    new = model()
    table(new).inputs = [*reversed(table(new).inputs), Input(id="c", expression="age")]
    for rule in table(new).rules:
        rule.when = [*reversed(rule.when), "-"]
    table(new).rules[1].when[2] = "> 18"
    assert compare(model(), new).summary == "1 rule changed, 1 column moved, 1 column added"
    assert flat(model(), new)[-1] == ("Rate, rule 2, age", "", "> 18")


def test_everything_beside_the_rules():
    old = replace(model(), holds=[Hold(when="amount > 5", reason="Large")], cases=[Case(name="One", held=True)])
    new = replace(model(), holds=[Hold(when="amount > 9", reason="Large")], cases=[Case(name="One", held=False)])
    new.guarantees = [Guarantee(name="Safe", when="true", then="held")]
    new.facts[1].optional = True
    table(new).hit_policy = "FIRST"
    assert flat(old, new) == [
        ("Hold Large, when", "amount > 5", "amount > 9"),
        ("Guarantee Safe, when", "", "true"),
        ("Guarantee Safe, then", "", "held"),
        ("Fact tier, optional", "", "yes"),
        ("Decision Rate, hit policy", "only one rule may match (UNIQUE)", "first matching rule wins (FIRST)"),
        ("Test case One, held", "yes", "no"),
    ]


def test_nested_logic_and_imported_models():
    def nested(text):
        entries = [Entry(name="x", logic=LiteralExpression(id="e", text=text)), Entry(logic=table(model()))]
        return Definitions(decisions=[Decision(id="d", name="D", logic=Context(id="c", entries=entries))])

    new = nested("2")
    table(new).entries[1].logic.rules[0].then = ["7"]
    assert [each[1:] for each in flat(nested("1"), new)] == [("1", "2"), ("1", "7")]
    changed = model()
    table(changed).rules[0].then = ["7"]
    old, new = (Definitions(imported=[replace(each, namespace="n")]) for each in (model(), changed))
    assert [each[1:] for each in flat(old, new)] == [("1", "7")]
    assert ", rule 1, " in flat(old, new)[0][0]


def test_no_list_of_the_model_is_forgotten():
    assert {field.name for field in fields(Definitions) if isinstance(getattr(model(), field.name), list)} == {*_LISTS}


@pytest.mark.parametrize("seed", range(200))
def test_the_changes_turn_the_old_rules_into_the_new(seed):
    pick = random.Random(seed)
    old = model(pick.randrange(8))
    for rule in table(old).rules:
        rule.when = [pick.choice("123"), pick.choice("123")]
    new = copy.deepcopy(old)
    rules = table(new).rules
    for step in range(pick.randrange(5)):
        rule = rules.pop(pick.randrange(len(rules))) if rules and pick.random() < 0.7 else None
        if rule is None or pick.random() < 0.5:
            rule = Rule(id=rule.id if rule else f"n{step}", when=[pick.choice("123"), "1"], then=[pick.choice("123")])
        if pick.random() < 0.8:
            rules.insert(pick.randint(0, len(rules)), rule)
    if seed % 2:
        renumber(new, "R")
    changes = [rule for each in compare(old, new).tables for rule in each.rules]
    gone = {rule.before for rule in changes}
    rebuilt = [rule.when + rule.then for number, rule in enumerate(table(old).rules, 1) if number not in gone]
    for rule in changes:
        if rule.after:
            rebuilt.insert(rule.after - 1, [cell.after for cell in rule.cells[:-1]])
    assert rebuilt == [rule.when + rule.then for rule in rules]


def test_a_field_goes_by_its_name():
    def lines(*fields):
        own = [ItemDefinition(id=name, name=name, type=kind) for name, kind in fields]
        return Definitions(types=[ItemDefinition(id="lines", name="Lines", fields=own)])

    old, new = lines(("kind", "string"), ("size", "number")), lines(("size", "integer"), ("kind", "string"))
    assert flat(old, new) == [("Type Lines, fields / size / type", "number", "integer")]
