"""The habits of real files, and what the reader infers from them."""

import pytest

import dmn
from tests.dmn.engine.build import DMN13, errors, file, fired, literal_xml, result, table_xml, upload

SIZE = table_xml("size", {"n": "long"}, {"band": "string", "fee": "double"}, [["< 5", '"S"', "1"], ["", '"L"', "2"]])


def facts(model):
    return {fact.name: (fact.type, fact.optional) for fact in model.definitions.facts}


@pytest.mark.parametrize(
    "version",
    [
        "http://www.omg.org/spec/DMN/20151101/dmn.xsd",
        "http://www.omg.org/spec/DMN/20151101/dmn11.xsd",
        "http://www.omg.org/spec/DMN/20180521/MODEL/",
        DMN13,
        "https://www.omg.org/spec/DMN/20211108/MODEL/",
        "https://www.omg.org/spec/DMN/20230324/MODEL/",
    ],
)
def test_all_versions_read_alike(version):
    model = upload(SIZE, version=version)
    assert model.definitions == upload(SIZE).definitions
    assert (facts(model), result(model, {"n": 7})) == ({"n": ("integer", False)}, {"band": "L", "fee": 2})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_declared_encoding_counts(encoding):
    declared = {"utf-8-sig": "UTF-8", "cp1252": "windows-1252"}.get(encoding, encoding)
    text = f'<?xml version="1.0" encoding="{declared}"?>' + file(literal_xml("d", '"Größe €"')).decode()
    assert result(dmn.Model(dmn.read(text.encode(encoding)))) == "Größe €"


def test_blank_lines_before_the_declaration_are_harmless():
    assert dmn.read(b'\r\n  <?xml version="1.0"?>' + file(SIZE)) == upload(SIZE).definitions


@pytest.mark.parametrize("name", ["band", "size.band", "Size.band"])
def test_a_required_decision_is_read_by_output_by_id_or_by_name(name):
    model = upload(SIZE, table_xml("cost", {name: "string"}, {"cost": "integer"}, [['"L"', "9"]], requires=["size"]))
    assert (model.problems, list(facts(model)), result(model, {"n": 7})) == ([], ["n"], 9)


def test_an_output_of_a_collecting_table_is_a_list():
    many = SIZE.replace("FIRST", "COLLECT")
    model = upload(many, table_xml("fees", {}, {"total": "double"}, [["sum(fee)"]], requires=["size"]))
    assert result(model, {"n": 1}) == 3


def test_an_output_hides_the_fact_of_its_name_from_later_decisions():
    first = table_xml("a", {"score": "integer"}, {"score": "integer"}, [["", "score + 1"]], name="score")
    model = upload(
        first, table_xml("b", {"score": "integer"}, {"out": "integer"}, [["", "score * 10"]], requires=["a"])
    )
    assert (model.problems, result(model, {"score": 1})) == ([], 20)


def test_use_outweighs_the_default_type_and_warns():
    cells = [["count(items) <= 0", "", '"none"'], ["some i in items\n satisfies i.price > 100", "", '"dear"']]
    cells += [["", "customer.age < 18", '"young"'], ["", "", "[1]"]]
    model = upload(table_xml("check", {"items": "string", "customer": "string"}, {"verdict": "string"}, cells))
    assert facts(model) == {"items": ("list", False), "customer": ("tCustomer", False)}
    assert [(one.severity, one.code) for one in model.problems] == [("warning", "retyped")] * 2
    for price, age, verdict in ((101, 30, "dear"), (1, 17, "young"), (1, 30, [1])):
        raw = {"items": [{"price": price}], "customer": {"age": age, "name": "Other fields pass"}}
        assert result(model, model.signature().read(raw)) == verdict
    with pytest.raises(dmn.InvalidFacts, match="Did you mean `age`"):
        model.signature().read({"items": [], "customer": {"agee": 1}})


def test_a_computed_result_need_not_be_the_default_string():
    model = upload(table_xml("pass", {"key": "string"}, {"out": "string"}, [['"a"', "data"], ['"b"', "rate * 2"]]))
    assert facts(model) == {"key": ("string", False), "data": ("", False), "rate": ("number", False)}
    assert result(model, {"key": "a", "data": {"x": 1}, "rate": 1}) == {"x": 1}


@pytest.mark.parametrize("cell", ["null", "not(null)", "? = null", "x != null and x > 1", "is defined(x)"])
def test_a_test_for_null_makes_a_fact_optional(cell):
    model = upload(table_xml("d", {"x": "double", "y": "double"}, {"out": "boolean"}, [[cell, "< 3", "true"]]))
    assert facts(model) == {"x": ("number", True), "y": ("number", False)}


def test_a_name_in_a_filter_may_be_a_fact():
    model = upload(literal_xml("dear", "count(items[price > limit])"))
    assert facts(model) == {"items": ("list", False), "limit": ("", True)}
    assert result(model, {"items": [{"price": 1}, {"price": 9}], "limit": 5}) == 1


def test_a_columns_values_become_the_facts_and_grow_by_use():
    xml = table_xml("d", {"tier": "string"}, {"out": "integer"}, [['"gold"', "1"], ['"iron"', "2"]])
    model = upload(xml.replace("</input>", '<inputValues><text>"gold","silver"</text></inputValues></input>'))
    assert model.signature().facts[0].allowed == ["gold", "silver", "iron"]
    model.definitions.facts[0].allowed += ', "tin"'
    assert result(dmn.Model(model.definitions), {"tier": "tin"}) is None


@pytest.mark.parametrize(
    ("expression", "variable", "cell"), [("", "key", "key"), ("key", "it", "it"), ("key", "", "cellInput")]
)
def test_camundas_input_variable_names_the_columns_value(expression, variable, cell):
    xml = table_xml("d", {expression: "string"}, {"out": "integer"}, [[f'contains({cell}, "o")', "1"]])
    model = upload(xml.replace("<input>", f'<input camunda:inputVariable="{variable}">'))
    assert (facts(model), result(model, {"key": "foo"})) == ({"key": ("string", False)}, 1)


def test_input_data_with_no_variable_is_a_fact_only_if_used():
    model = upload('<inputData id="a" name="n"/><inputData id="b" name="Number of things"/>', SIZE)
    assert [(fact.id, fact.type) for fact in model.definitions.facts] == [("a", "integer")]
    assert b"Number of things" in dmn.write(model.definitions)


def test_a_file_that_declares_its_facts_gets_no_others():
    amount = '<inputData id="a" name="amount"><variable name="amount" typeRef="feel:number"/></inputData>'
    model = upload(amount, literal_xml("d", "amonut * 2"), namespace="urn:standard")
    assert (facts(model), errors(model)[0].hint) == ({"amount": ("number", False)}, "Did you mean `amount`?")


def test_a_slip_of_the_fingers_is_no_new_fact():
    model = upload(table_xml("d", {"amount": "double"}, {"out": "double"}, [["> 1", "amonut * amount2"]]))
    assert (list(facts(model)), errors(model)[0].hint) == (["amount", "amount2"], "Did you mean `amount`?")


def test_a_declared_language_is_never_run_until_the_cell_is_rewritten():
    xml = table_xml("d", {"x": "double"}, {"out": "integer"}, [["x > 1", "1"]])
    model = upload(xml.replace("<inputEntry>", '<inputEntry expressionLanguage="python">'))
    (error,) = model.evaluate({"x": 2}).errors
    assert (error.where, error.message) == (
        "D, rule 1, column x",
        "This is written in Python, and only FEEL runs here.",
    )
    model.definitions.decisions[0].logic.rules[0].when[0] = "> 1"
    assert result(dmn.Model(model.definitions), {"x": 2}) == 1


def test_every_part_gets_an_id_of_its_own():
    model = upload(SIZE.replace("<rule>", '<rule id="rule-1">'))
    assert (model.problems, fired(model.evaluate({"n": 1})), fired(model.evaluate({"n": 9}))) == (
        [],
        ["rule-1"],
        ["rule-2"],
    )


def test_a_rule_that_lacks_a_cell_loads_with_a_problem():
    model = upload(table_xml("d", {"x": "double"}, {"a": "double", "b": "double"}, [["1", "2"]]))
    assert [(problem.code, problem.where) for problem in model.problems] == [("missing_cell", "D, rule 1")]
