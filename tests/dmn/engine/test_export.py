"""An export is valid DMN, keeps what other tools wrote, and reads back as the same model."""

from pathlib import Path

import pytest
from lxml import etree

import dmn
from dmn import document as doc
from tests.dmn.engine.build import DMN13, definitions, fact, literal, result, table, table_xml, upload

EVERYTHING = Path(__file__).with_name("everything.dmn")


def authored():
    """A model as the editor makes it, with ids that XML would refuse."""
    decision = table(["Double", "order size"], [["> 1", "null", '"a\\n<b>"']], policy="COLLECT", aggregation="COUNT")
    decision.id, decision.logic.rules[0].id = "1st decision", "7"
    return definitions(
        fact("order size", "integer", description="Two\nlines", allowed="[1..9]"),
        fact("rush", "boolean", optional=True, default="false"),
        literal("Double", "2 * order size"),
        decision,
        entry="1st decision",
        holds=[doc.Hold(when='result > 0\nor "<" = ">"', reason="Why", approvals=2, expires_in="PT1H", queue="q")],
        guarantees=[doc.Guarantee(name="Safe", when="rush", then="held")],
        cases=[doc.Case(name="One", facts={"order size": "1"}, result="0", held=False)],
    )


def edited():
    model = dmn.load(EVERYTHING).definitions
    rates = model.knowledge[0].logic.body
    rates.rules = [doc.Rule(id="new", when=["0"], then=["1"], reason="New."), rates.rules[1]]
    rates.rules[1].reason = "Reworded."
    rates.inputs.insert(0, doc.Input(id="added", expression="sum"))
    for rule in rates.rules:
        rule.when.insert(0, "-")
    model.decisions, model.services = model.decisions[:1], []
    return model


def test_all_boxed_expressions_run():
    model = dmn.load(EVERYTHING)
    outcome = model.evaluate({"order_lines": [{"unit_price": 60, "count": 2}, {"unit price": 1, "count": 0}]})
    assert (model.problems, outcome.result, [rule.reason for rule in outcome.rules]) == (
        [],
        108,
        ["Large orders cost less."],
    )
    assert result(model, {"Amounts": [10]}, "Quote") == 15


def test_our_own_settings_survive_and_nothing_is_inferred_over_them():
    assert dmn.read(dmn.write(authored())) == authored()


def test_a_use_is_written_as_a_link():
    root = etree.fromstring(dmn.write(authored()))
    assert etree.QName(root).namespace == DMN13
    links = root.xpath("*[@name='Table']/*/*/@href")
    assert [root.xpath("*[@id=$id]/@name", id=link[1:]) for link in links] == [["Double"], ["order size"]]


def test_ids_diagrams_and_extensions_are_kept():
    model = dmn.load(EVERYTHING).definitions
    root = etree.fromstring(dmn.write(model))
    assert dmn.read(dmn.write(model)) == model
    assert "20230324" in root.tag
    assert set(etree.parse(EVERYTHING).xpath("//@id")) <= set(root.xpath("//@id"))
    assert "".join(root.find(".//{urn:example:tool}notes").itertext()) == "Some mixed text"
    assert root.find(".//{*}rule[@id='large']").get("{urn:example:tool}colour") == "red"


def test_what_was_kept_follows_the_authors_edits():
    root = etree.fromstring(dmn.write(edited()))
    rule = root.find(".//{*}rule[@id='large']")
    assert [cell.get("id") for cell in rule.findall("{*}inputEntry")] == [None, "large-in"]
    assert [entry.findtext("{*}text") for entry in rule.findall("{*}annotationEntry")] == ["", "Reworded."]
    assert root.xpath("//@dmnElementRef") == ["lines"]
    assert "any-in" not in root.xpath("//@id")


def test_camundas_spellings_go_back_to_camunda():
    first = table_xml("first", {"n": "long"}, {"out": "double"}, [["1", "1"]])
    model = upload(first, table_xml("second", {"first": "double"}, {"x": "double"}, [["1", "2"]], requires=["first"]))
    root = etree.fromstring(dmn.write(model.definitions))
    assert root.xpath("*[@id='first']//@typeRef") == ["long", "double"]
    assert root.find("*[@id='first']/{*}variable") is None


@pytest.mark.parametrize(("make", "schema"), [(authored, "DMN13.xsd"), (edited, "DMN15.xsd")])
def test_it_is_valid(shared_data, make, schema):
    validator = etree.XMLSchema(file=shared_data / "tck" / "schema" / schema)
    assert validator.validate(etree.fromstring(dmn.write(make()))), validator.error_log


@pytest.mark.parametrize("fields", [{"name": "\x00"}, {"kept": {"parts": 1}}, {"kept": {"prefixes": {"a b": "c"}}}])
def test_what_xml_cannot_hold_is_a_clear_error(fields):
    with pytest.raises(dmn.Error) as caught:
        dmn.write(definitions(**fields))
    assert caught.value.code == "bad_document"
