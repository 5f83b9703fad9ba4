"""Files that are no model, and models that would never finish."""

import random
from copy import deepcopy

import pytest
from lxml import etree

import dmn
from dmn import document as doc
from dmn import formats, limits
from dmn.formats.xml import source
from dmn.tables import table as compiled_table
from tests.dmn.engine.build import errors, file, literal, literal_xml, model, result, table, table_xml, upload
from tests.dmn.engine.test_export import EVERYTHING

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
TWO_RULES = table_xml("d", {}, {"out": "integer"}, [["1"], ["2"]])


def refusal(data, name="model.dmn"):
    with pytest.raises(dmn.Error) as caught:
        dmn.read(data, name)
    return caught.value.code


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "bad_xml"),
        (b"\x00\xff\xfe", "bad_xml"),
        (file(TWO_RULES)[:-20], "bad_xml"),
        (b"<html/>", "not_dmn"),
        (b'<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"/>', "not_dmn"),
        (file(TWO_RULES.replace("FIRST", "LAST")), "bad_hit_policy"),
        (
            file('<extensionElements><hold xmlns="urn:rulewright:dmn:1" approvals="x"/></extensionElements>'),
            "bad_setting",
        ),
        (file("<list>" * 1_000, "</list>" * 1_000), "bad_xml"),
        (b'<!DOCTYPE d [<!ENTITY e "text">]>' + file("<description>&e;</description>"), "xml_entities"),
        (f'<!DOCTYPE d [<!ENTITY e0 "ha">{LAUGHS}]>'.encode() + file('<decision name="&e9;"/>'), "xml_entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_model_is_refused(data, code):
    assert refusal(data) == code


def test_an_entity_reads_no_file(tmp_path):
    (tmp_path / "note.txt").write_text("private")
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "note.txt").as_uri()}">]>'.encode()
    assert refusal(doctype + file("<description>&e;</description>")) == "xml_entities"


def test_other_refusals_are_errors_too(tmp_path):
    assert refusal(file(), "model.pdf") == "unknown_format"
    with pytest.raises(dmn.Error, match="No such file"):
        dmn.load(tmp_path / "absent.dmn")
    for data in (b"{", b'{"facts": [{"id": 1}]}', b'{"other": 1}', b"\xff", '{"kept": {"a": ' + "[" * 100_000):
        with pytest.raises(dmn.Error):
            dmn.decode(data)


@pytest.mark.parametrize(
    ("module", "name"), [(formats, "MAX_FILE_BYTES"), (source, "MAX_XML_ELEMENTS"), (limits, "MAX_RULES")]
)
def test_a_file_past_a_limit_is_refused(module, name, monkeypatch):
    monkeypatch.setattr(module, name, 1)
    assert refusal(file(TWO_RULES)) == "limit"


def test_a_document_past_a_limit_has_a_problem(monkeypatch):
    assert limits.MAX_RULES >= 100_000
    monkeypatch.setattr(compiled_table, "MAX_RULES", 1)
    logic = doc.LiteralExpression(id="core", text="1")
    for level in range(400):
        logic = doc.List(id=f"list{level}", items=[logic])
    for decision in (table([], [["1"], ["2"]]), doc.Decision(id="d", name="Deep", logic=logic)):
        assert [problem.code for problem in errors(model(decision))] == ["limit"]


@pytest.mark.parametrize("text", ["for i in 1..10**12 return i", "9**9**9**9", "{f: function(n) f(n + 1), x: f(0)}.x"])
def test_a_calculation_without_end_is_an_error(text):
    outcome = upload(literal_xml("d", text)).evaluate({})
    assert [(error.code, error.place.decision) for error in outcome.errors] == [("limit", "d")]


def test_boxed_loops_and_knowledge_models_count_their_steps():
    logic = doc.LiteralExpression(id="core", text="true" + " and true" * 50)
    for level in range(6):
        items = doc.LiteralExpression(id=f"items{level}", text="for i in 1..100 return i")
        logic = doc.Loop(id=f"loop{level}", operator="every", variable="n", items=items, body=logic)
    endless = doc.Function(id="f", body=table([], [["again()"]]).logic)
    knowledge = [doc.KnowledgeModel(id="k", name="again", logic=endless)]
    compiled = model(doc.Decision(id="d", name="Loops", logic=logic), literal("Calls", "again()"), knowledge=knowledge)
    assert [compiled.evaluate({}, name).errors[0].code for name in ("Loops", "Calls")] == ["limit", "limit"]


def test_a_long_chain_of_decisions_runs():
    chain = [literal("d0", "0"), *(literal(f"d{n + 1}", f"d{n} + 1") for n in range(2_000))]
    assert result(model(*reversed(chain))) == 2_000


def test_a_flood_of_faults_is_cut_short():
    assert len(model(table([], [["("]] * 3_000)).problems) == limits.MAX_PROBLEMS


def test_no_damage_to_a_file_makes_the_reader_raise_anything_else():
    rng, loaded = random.Random(0), 0
    for _ in range(100):
        root = etree.parse(EVERYTHING).getroot()
        elements = list(root.iter())[1:]
        for element in rng.sample(elements, 4):
            other, damage = rng.choice(elements), rng.randrange(4)
            if damage == 0:
                element.attrib.clear()
            elif damage == 1:
                element.clear()
            elif damage == 2:
                element.tag = other.tag
            else:
                other.append(deepcopy(element))
        try:
            compiled = dmn.Model(dmn.read(etree.tostring(root)))
        except dmn.Error:
            continue
        loaded += 1
        assert compiled.evaluate({"Order Lines": []}, "Total").result in (None, 5) or not errors(compiled)
        dmn.read(dmn.write(compiled.definitions))
    assert loaded > 75
