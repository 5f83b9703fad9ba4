"""A faulty model loads, and says what is wrong and where."""

import random

import msgspec
import pytest

import dmn
from dmn import Place
from dmn import document as doc
from tests.data import ROOT
from tests.dmn.engine.build import errors, fact, literal, model, result, table

AMOUNT = fact("amount", "number")
ONE = literal("One", "1")


def only(compiled):
    (problem,) = errors(compiled)
    return problem


def test_a_misspelled_name_gets_a_place_and_a_hint():
    compiled = model(AMOUNT, table(["amount"], [["-", "1"], ["-", "2 * amonut"]], policy="FIRST"))
    assert str(only(compiled)) == "Table, rule 2, column out: `amonut` is not known here. Did you mean `amount`?"
    assert only(compiled).place == Place(decision="id-Table", rule="r2", column="out", span=(4, 10))
    assert compiled.evaluate({"amount": 1}).errors == errors(compiled)


@pytest.mark.parametrize(
    ("parts", "code", "place"),
    [
        ([AMOUNT, table(["amount"], [["> > 1", "1"]])], "syntax", {"rule": "r1", "column": "in1"}),
        ([AMOUNT, table(["amount"], [['"5"', "1"]])], "type_mismatch", {"rule": "r1", "span": (0, 3)}),
        ([table([], [['"a"']], [doc.Output(id="o", type="number")])], "type_mismatch", {"column": "o"}),
        ([table([], [["0.5"]], [doc.Output(id="o", type="integer")])], "type_mismatch", {"column": "o"}),
        ([table([], [["3"]], [doc.Output(id="o", allowed="1, 2")])], "not_allowed", {"rule": "r1"}),
        ([table([], [], [doc.Output(id="o", default="1 +")])], "syntax", {"field": "default"}),
        ([AMOUNT, table(["amount"], [["1", "1"]], ["a", "b"])], "missing_cell", {"rule": "r1", "column": "b"}),
        ([table([], [["1", "1"]], ["a", doc.Output(id="b")])], "missing_name", {"column": "b"}),
        ([table([], [["1", "1"]], ["a", "b"], policy="COLLECT", aggregation="SUM")], "hit_policy", {}),
        ([table([], [], [])], "missing_output", {"decision": "id-Table"}),
        ([table([""], [["1", "1"]])], "missing_expression", {"column": "in1"}),
        ([table(["amount"], [])], "unknown_name", {"column": "in1", "field": "expression"}),
        ([table([], [["1"]], [doc.Output(id="r1")])], "repeated_id", {"rule": "r1"}),
        ([fact("One"), ONE], "repeated_name", {"decision": "id-One"}),
        ([fact("Order Size"), fact("order_size"), ONE], "colliding_key", {"fact": "fact-order_size"}),
        ([fact("result"), ONE], "reserved_name", {"fact": "fact-result"}),
        ([fact("held"), ONE], "reserved_name", {"fact": "fact-held"}),
        ([fact("x", "nubmer"), ONE], "unknown_type", {"field": "type"}),
        ([fact("x", "number", optional=True, default='"1"'), ONE], "bad_default", {"field": "default"}),
        ([fact("x", optional=True, default="3", allowed="1, 2"), ONE], "bad_default", {"field": "default"}),
        ([fact("x", "date", optional=True, default="today()"), ONE], "bad_default", {"field": "default"}),
        ([fact("x", "string", allowed="low, high"), ONE], "unknown_name", {"field": "allowed"}),
        ([fact("x", "string", allowed="1, 2"), ONE], "type_mismatch", {"field": "allowed"}),
        ([literal("A", "B"), literal("B", "A")], "cycle", {"decision": "id-A"}),
        ([literal("A", "A + 1")], "cycle", {"decision": "id-A"}),
        ([doc.Decision(id="d", name="Empty")], "missing_logic", {"decision": "d"}),
        ([table([], [["1", "2"]], ["a", "b"]), literal("Use", "Table.c")], "unknown_name", {"decision": "id-Use"}),
        ([AMOUNT], "no_decision", {}),
    ],
)
def test_a_fault_is_one_located_error(parts, code, place):
    problem = only(model(*parts))
    assert (problem.code, {name: getattr(problem.place, name) for name in place}) == (code, place)


@pytest.mark.parametrize(
    ("code", "language"),
    [
        ("${amount > 5}", "JUEL"),
        ("amount == 5 && true", "JUEL"),
        ("Math.abs(amount)", "JavaScript"),
        ("len(amount) == 1", "Python"),
    ],
)
def test_an_undeclared_language_is_named(code, language):
    problem = only(model(AMOUNT, table(["amount"], [[code, "1"]])))
    assert (problem.code, problem.place.rule) == ("foreign_language", "r1")
    assert language in problem.message


def test_a_cycle_is_an_error_for_every_decision_that_needs_it():
    compiled = model(literal("A", "B"), literal("B", "A"), literal("C", "B"), ONE)
    assert only(compiled).message == "Decisions need each other in a cycle: `A` needs `B` needs `A`."
    assert [compiled.evaluate({}, name).errors for name in "ABC"] == [errors(compiled)] * 3
    assert result(compiled, {}, "One") == 1


def test_a_faulty_type_stops_only_the_calls_that_involve_it():
    types = [doc.ItemDefinition(id="a", name="A", type="B"), doc.ItemDefinition(id="b", name="B", type="A")]
    compiled = model(fact("x", "A"), literal("Use", "x"), ONE, types=types)
    assert compiled.evaluate({"x": 1}, "Use").errors[0].code == only(compiled).code == "cycle"
    assert result(compiled, {}, "One") == 1


def test_a_java_function_is_refused_where_it_stands():
    java = doc.KnowledgeModel(id="k", name="cos", logic=doc.Function(id="f", external="Java"))
    problem = only(model(literal("Use", "cos()"), knowledge=[java]))
    assert (problem.code, problem.where) == ("external_function", "cos")


def test_a_stale_link_or_entry_is_harmless():
    compiled = model(literal("One", "1", requires=["gone"], aliases={"old": "gone"}), entry="gone")
    assert (compiled.problems, result(compiled)) == ([], 1)


def damaged(data, rng, pool):
    """The same JSON with a few of its texts swapped, and of its parts dropped or doubled."""
    if isinstance(data, dict):
        return {
            k: v if k in ("kind", "hit_policy") else damaged(v, rng, pool)
            for k, v in data.items()
            if rng.random() > 0.002
        }
    if isinstance(data, list):
        return [damaged(item, rng, pool) for item in data for _ in range(rng.choices([0, 1, 2], [1, 40, 1])[0])]
    return rng.choice(pool) if isinstance(data, str) and rng.random() < 0.03 else data


@pytest.mark.parametrize("name", ["examples/refund.dmn", "tests/dmn/engine/everything.dmn"])
def test_no_damage_to_a_document_makes_the_engine_raise(name):
    original = dmn.load(ROOT / name).definitions
    pool = ["", " ", "?", "null", "-", "(", "1", '"a"', "number", "list", "date", "é #", "result", "a.b"]
    pool += [*doc.all_ids(original), *(part.name for part in (*original.facts, *original.decisions, *original.types))]
    rng, data, compiled_count = random.Random(name), msgspec.to_builtins(original), 0
    for _ in range(150):
        try:
            compiled = dmn.Model(dmn.decode(msgspec.json.encode(damaged(data, rng, sorted(pool)))))
        except dmn.Error as error:
            assert error.code == "bad_document"  # noqa: PT017
            continue
        compiled_count += 1
        assert compiled.signature().facts_schema()["type"] == "object"
        compiled.signature().result_schema()
        facts = {one.name: rng.choice([None, one.default, 1]) for one in compiled.signature().facts}
        for decision in compiled.definitions.decisions:
            outcome = compiled.evaluate(facts, decision.id)
            assert outcome.result is None or not outcome.errors
        try:
            dmn.read(dmn.write(compiled.definitions))
        except dmn.Error as error:
            assert error.code == "bad_document"  # noqa: PT017
    assert compiled_count > 75
