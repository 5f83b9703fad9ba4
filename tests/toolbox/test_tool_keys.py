"""Whatever the facts are called, a tool's keys suit every provider, and work by every road."""

import json
import re
import unicodedata

import pytest
from jsonschema import validate

import dmn
from decisions.actions import publishing
from decisions.api.tool_keys import ToolKeys
from decisions.compiled import signature_of
from dmn.document import Decision, Fact, ItemDefinition, LiteralExpression
from tests import rules
from tests.toolbox.mcp_calls import called, listed
from tests.toolbox.test_providers import defined, parts
from toolbox.tools.providers import PROVIDERS

QUESTION = "Has the applicant lived at the present address for the whole of the last"
NAMES = [
    "Größe",
    "Grosse",
    "Grösse",
    "年龄",
    "Сумма заказа",
    "🚀",
    f"{QUESTION} year",
    f"{QUESTION} month",
    "Âge 2",
    "Price €",
    "कुल राशि",
]
FIELDS = ["Höhe", "重量", "Prix à payer", "🔥"]
KEYS = ["grosse_aedc3f", "Grosse", "grosse_f4a378", "nianling_9ee831", "summa_zakaza_8d58ac", "rocket_ebbc0b"]


def parcels(names=NAMES):
    fields = [ItemDefinition(id=f"field{n}", name=name, type="number") for n, name in enumerate(FIELDS)]
    inner = ItemDefinition(id="inner", name="Inhalt", type="Paket", collection=True)
    facts = [Fact(id=f"fact{n}", name=name, type="number", description="A number") for n, name in enumerate(names)]
    echo = LiteralExpression(id="logic", text=f"[{', '.join(names)}, Päckchen.Höhe]")
    return dmn.Definitions(
        name="Parcels",
        types=[ItemDefinition(id="type", name="Paket", fields=[*fields, inner])],
        facts=[*facts, Fact(id="parcel", name="Päckchen", type="Paket")],
        decisions=[Decision(id="echo", name="Echo", logic=echo)],
    )


@pytest.fixture
def agent(api, cast):
    rules.publish(parcels(), cast.editor, "parcels")
    return api(cast.agent)


def by_name(schema):
    return {part.get("title", key): key for key, part in schema["properties"].items()}


@pytest.fixture
def schema(agent):
    return listed(agent)["decide_parcels"]["inputSchema"]


@pytest.fixture
def facts(schema):
    keys = by_name(schema)
    fields = by_name(schema["properties"][keys["Päckchen"]])
    parcel = {fields[name]: 50 for name in FIELDS}
    return {keys[name]: n for n, name in enumerate(NAMES)} | {keys["Päckchen"]: parcel | {"Inhalt": [parcel]}}


def roads(agent):
    paths = agent.get("/tools/openapi.json").json()["paths"]
    [path] = [path for path, methods in paths.items() if methods["post"]["operationId"] == "decide_parcels"]
    return {
        "mcp": lambda facts: called(agent, "decide_parcels", **facts)["structuredContent"],
        "name": lambda facts: agent.post("/tools/decide_parcels/call", json=facts).json(),
        "shared": lambda facts: agent.post("/tools/decide", json={"ruleset": "parcels", "facts": facts}).json(),
        "path": lambda facts: agent.post(f"http://localhost{path}", json=facts).json(),
        "batch": lambda facts: agent.post("/decisions/parcels/batch", json={"items": [facts]}).json()["items"][0],
    }


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_key_suits_the_provider_and_the_model_sees_the_name(agent, schema, provider):
    written = defined(agent, provider)["decide_parcels"][1]
    keys = [key for part in parts(written) for key in part.get("properties", ())]
    assert len(set(keys)) == len(NAMES) + len(FIELDS) + 2
    assert all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", key) for key in keys), keys
    assert list(written["properties"]) == list(schema["properties"])
    assert all(name in json.dumps(written, ensure_ascii=False) for name in [*NAMES, *FIELDS])


def test_keys_are_readable_and_do_not_depend_on_the_other_facts(agent, cast, schema):
    keys = by_name(schema)
    assert [keys[name] for name in NAMES[:6]] == KEYS
    rules.publish(parcels(NAMES[:1:-1]), cast.editor, "parcels")
    assert by_name(listed(agent)["decide_parcels"]["inputSchema"]).items() < keys.items()


def test_a_key_is_the_same_in_either_unicode_form_and_never_one_that_is_taken():
    def keys(*names):
        return list(ToolKeys({"properties": {name: {} for name in names}}).schema()["properties"])

    assert keys(unicodedata.normalize("NFD", "Größe")) == KEYS[:1]
    assert len(set(keys("Größe", KEYS[0]))) == 2
    assert keys("٣")[0].startswith("fact_3_")


def test_tool_keys_the_apis_keys_and_names_work_by_every_road(agent, schema, facts):
    validate(facts, schema)
    named = {name: n for n, name in enumerate(NAMES)} | {"Päckchen": dict.fromkeys(FIELDS, 50)}
    whole = agent.get("/openapi.json").json()["paths"]["/api/v1/decisions/parcels"]["post"]["requestBody"]
    keyed = {key: named[name] for name, key in by_name(whole["content"]["application/json"]["schema"]).items()}
    assert "сумма_заказа" in keyed
    for road, call in roads(agent).items():
        for spelt in (facts, keyed, named):
            assert call(spelt).get("result") == [*range(len(NAMES)), 50], road


def test_errors_name_the_keys_that_the_tool_has(agent, schema, facts):
    keys = by_name(schema)
    size, age, parcel = keys["Größe"], keys["年龄"], keys["Päckchen"]
    height = next(iter(facts[parcel]))
    bad = facts | {age: "Größe", parcel: facts[parcel] | {height: None}, "colour": 1}
    del bad[size]
    for road, call in roads(agent).items():
        errors = {each["pointer"]: each["detail"] for each in call(bad)["errors"]}
        assert list(errors) == [f"/{size}", f"/{age}", f"/{parcel}/{height}", "/colour"], road
        assert errors[f"/{parcel}/{height}"].startswith(f"`{parcel}.{height}` is required"), road
        assert errors["/colour"].endswith(f"{', '.join(schema['properties'])}."), road
        assert '"Größe"' in errors[f"/{age}"], road
        assert "given twice" in call(facts | {"Größe": 1})["detail"], road
    hot = list(facts[parcel])[3]
    [error] = roads(agent)["mcp"](facts | {parcel: facts[parcel] | {hot: "very"}})["errors"]
    assert (hot[:5], error["pointer"]) == ("fire_", f"/{parcel}/{hot}")
    assert [each["pointer"][1:] for each in roads(agent)["mcp"]({})["errors"]] == schema["required"]
    assert agent.post("/decisions/parcels", json={}).json()["errors"][0]["pointer"] == "/Größe"


def test_missing_facts_speaks_in_tool_keys(agent, schema):
    def ask(facts):
        return called(agent, "missing_facts", ruleset="parcels", facts=facts)["structuredContent"]

    first, *rest = schema["properties"]
    asked = ask({first: 1})
    assert (set(asked["missing"]), asked["required"]) == (set(rest), rest)
    assert ask({first: "large"})["errors"][0]["pointer"] == f"/{first}"
    assert "年龄" in agent.post("/decisions/parcels/missing", json={first: 1}).json()["missing"]


def test_a_signature_in_an_earlier_format_is_made_anew(agent, cast, schema, monkeypatch):
    def earlier(model):
        stored = signature_of(model) | {"facts": {"type": "object", "properties": {"Größe": {"type": "number"}}}}
        return {name: value for name, value in stored.items() if name != "format"}

    monkeypatch.setattr(publishing, "signature_of", earlier)
    assert "format" not in rules.publish(parcels(), cast.editor, "stored").live.signature
    assert listed(agent)["decide_stored"]["inputSchema"] == schema


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_fields_that_the_rules_read_of_an_untyped_fact_have_tool_keys_too(api, cast, provider):
    logic = LiteralExpression(id="logic", text="parcel.Größe * 2")
    facts, decisions = [Fact(id="parcel", name="parcel", type="Any")], [Decision(id="d", name="Twice", logic=logic)]
    rules.publish(dmn.Definitions(facts=facts, decisions=decisions), cast.editor, "untyped")
    agent = api(cast.agent)
    assert KEYS[0] in json.dumps(defined(agent, provider)["decide_untyped"][1])
    for parcel in ({KEYS[0]: 4}, json.dumps({KEYS[0]: 4})):
        assert agent.post("/tools/decide_untyped/call", json={"parcel": parcel}).json().get("result") == 8
