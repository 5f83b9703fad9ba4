"""Each provider's definitions keep to its limits, and calls made under them are accepted."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

import dmn
from decisions.actions import deciding
from optimizer.kinds import KINDS
from tests import rules
from tests.data import ROOT
from toolbox.api_docs import snippets
from toolbox.tools.providers import PROVIDERS, dialects

SHARED = {"type", "description", "properties", "required", "items", "enum", "anyOf"}
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
KEYWORDS = {
    "openai": SHARED | BOUNDS | {"additionalProperties", "format", "pattern", "minItems", "maxItems"},
    "anthropic": SHARED | {"additionalProperties", "format"},
    "gemini": SHARED | {"nullable", "minimum", "maximum"},
}
GIVEN = {
    "amount": 5,
    "Rate": 0.5,
    "level": 2,
    "day": "2026-03-31",
    "extra": {"a": [1]},
    "anything": [1, 2],
    "tags": ["x"],
}


@pytest.fixture
def agent(api, cast):
    definitions = rules.payments(description="Pays small claims.")
    kinds = {"Rate": ("number", "(0..1]"), "level": ("number", "1, 2, 3"), "day": ("date", "")}
    kinds |= {"extra": ("context", ""), "anything": ("Any", ""), "tags": ("list", "")}
    definitions.facts += [
        dmn.document.Fact(id=name, name=name, type=kind, allowed=allowed, optional=True)
        for name, (kind, allowed) in kinds.items()
    ]
    rules.publish(definitions, cast.editor)
    return api(cast.agent)


def defined(agent, provider):
    """Each tool's description and schema, by name."""
    tools = agent.get("/tools", params={"provider": provider}).json()["tools"]
    if provider == "gemini":
        tools = tools[0]["functionDeclarations"]
    tools = [each.get("function") or each.get("toolSpec") or each for each in tools]
    return {
        each["name"]: (
            each["description"],
            each.get("parameters") or each.get("input_schema") or each["inputSchema"]["json"],
        )
        for each in tools
    }


def parts(schema):
    yield schema
    for part in [
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", []),
        *filter(None, [schema.get("items")]),
    ]:
        yield from parts(part)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_names_and_the_experts_descriptions(agent, provider):
    tools = defined(agent, provider)
    assert all(re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name) and text for name, (text, _) in tools.items())
    assert all(schema["type"] == "object" for _, schema in tools.values())
    text, schema = tools["decide_payments"]
    assert text.startswith("Pays small claims.")
    assert schema["properties"]["amount"]["description"] == "What is asked for"


@pytest.mark.parametrize("provider", KEYWORDS)
def test_schemas_keep_to_the_providers_limits(agent, provider):
    for name, (_, schema) in defined(agent, provider).items():
        Draft202012Validator.check_schema(schema)
        for part in parts(schema):
            assert set(part) <= KEYWORDS[provider], name
            kinds = dialects.types_of(part)
            assert kinds or "anyOf" in part, name
            assert ("array" in kinds) == ("items" in part), name
            assert ("object" in kinds) == bool(part.get("properties")), name
            if provider == "gemini":
                assert "anyOf" not in part or len(part) == 1, name
                assert isinstance(part.get("type", ""), str), name
                assert all(isinstance(value, str) for value in part.get("enum", [])), name
            elif "object" in kinds:
                assert part["additionalProperties"] is False, name
                assert provider != "openai" or part["required"] == list(part["properties"]), name


def test_what_a_provider_cannot_take_is_said_in_words(agent):
    anthropic, gemini = (defined(agent, each)["decide_payments"][1]["properties"] for each in ("anthropic", "gemini"))
    assert anthropic["rate" if "rate" in anthropic else "Rate"]["description"] == "More than 0. At most 1."
    assert gemini["level"] == {"type": "number", "description": "One of 1, 2, 3.", "nullable": True}
    assert "like 2026-03-31" in gemini["day"]["description"]


@pytest.mark.parametrize(("provider", "value"), [("openai", '27\\"'), ("openai", "a\\nb"), ("gemini", "")])
def test_an_allowed_value_that_a_provider_refuses_in_an_enum_is_said_in_words(agent, cast, provider, value):
    definitions = rules.payments()
    definitions.facts.append(dmn.document.Fact(id="size", name="size", type="string", allowed=f'"{value}", "x"'))
    rules.publish(definitions, cast.editor, "screens")
    size = defined(agent, provider)["decide_screens"][1]["properties"]["size"]
    assert size == {"type": "string", "description": f'One of "{value}", "x".'}


def test_openai_is_strict_within_its_sizes(agent):
    assert all(each["function"]["strict"] for each in agent.get("/tools?provider=openai").json()["tools"])
    assert not dialects.within_openai_sizes({"properties": {"code": {"enum": list(range(1001))}}})


def strictly(value, schema):
    """The value as a model in strict mode writes it: null for what is absent, and text for what has no schema."""
    if isinstance(value, dict) and "properties" in schema:
        lowered = {name.lower(): item for name, item in value.items()}
        return {name: strictly(lowered.get(name.lower()), part) for name, part in schema["properties"].items()}
    if isinstance(value, list) and "items" in schema:
        return [strictly(item, schema["items"]) for item in value]
    return json.dumps(value) if isinstance(value, dict | list) else value


def test_calls_in_strict_mode_are_accepted(agent):
    tools = defined(agent, "openai")

    def call(name, value):
        arguments = strictly(value, tools[name][1])
        Draft202012Validator(tools[name][1]).validate(arguments)
        response = agent.post(f"/tools/{name}/call", json=arguments)
        assert response.is_success, response.text
        return response.json()

    assert call("decide_payments", {"amount": 5})["status"] == "decided"
    facts = agent.get(f"/records/{call('decide_payments', GIVEN)['id']}").json()["facts"]
    assert {name: facts[name] for name in GIVEN} == GIVEN
    assert call("missing_facts", {"ruleset": "payments", "facts": {"amount": 5}})["missing"] == []
    assert call("missing_facts", {"ruleset": "payments"})["missing"] == ["amount"]
    id = call("ask_human", {"reason": "Which?"})["approval"]["id"]
    assert call("collect_approval", {"approval_id": id, "wait": 0})["status"] == "pending"
    for name, kind in KINDS.items():
        problem = json.loads(dmn.jsontext.write(kind.example()))
        job = call(f"optimize_{name}", problem | {"wait": 0})
        assert call("collect_job", {"job_id": job["id"], "wait": 0})["status"] == "queued"


def test_calling_by_name_is_the_tools_own_route(agent):
    first, again = (
        agent.post("/tools/decide_payments/call", content='{"amount": 0.10}', headers={"Idempotency-Key": "k"})
        for _ in range(2)
    )
    assert (first.text, again.headers["Idempotent-Replayed"]) == (again.text, "true")
    assert agent.post("/tools/decide_payments/call", json={"amount": 200}).status_code == 202
    assert agent.post("/tools/decide_nothing/call", json={}).json()["code"] == "no_tool"
    bad = agent.post("/tools/decide_payments/call", json={"amount": 1, "extra": "{oops"}).json()
    assert bad["errors"][0]["pointer"] == "/extra"


@pytest.mark.parametrize("query", ["", "?provider=other"])
def test_an_unknown_provider_is_told_the_known_ones(agent, query):
    assert "openai, openai-responses, anthropic, gemini, bedrock" in agent.get(f"/tools{query}").json()["detail"]


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.dmn")), ids=lambda path: path.stem)
def test_the_connect_pages_example_is_decided_at_once(cast, path):
    rules.publish(dmn.load(path).definitions, cast.editor, "example")
    live = deciding.live("example")
    judged = deciding.evaluate(live, snippets.example_facts(live.model), actor=cast.agent)
    assert (judged.record.status, judged.hold_reasons) == ("decided", [])


def counted(schemas):
    """Anthropic's two counts: the optional parameters, and those with a union for a type."""
    found = [part for schema in schemas for part in parts(schema)]
    optional = sum(len(part.get("properties", {}).keys() - set(part.get("required", ()))) for part in found)
    return optional, sum("anyOf" in part or isinstance(part.get("type"), list) for part in found)


def with_optional_facts(number):
    definitions = rules.payments()
    definitions.facts += [
        dmn.document.Fact(id=f"f{n}", name=f"f{n}", type="number", optional=True) for n in range(number)
    ]
    return definitions


def test_each_anthropic_tool_suits_strict_mode_or_says_that_it_does_not(agent, cast):
    rules.publish(with_optional_facts(30), cast.editor, "wide")
    rules.publish(with_optional_facts(50), cast.editor, "vast")
    tools = {each["name"]: each for each in agent.get("/tools?provider=anthropic").json()["tools"]}
    assert tools.pop("decide_vast")["strict"] is False
    for name, tool in tools.items():
        optional, unions = counted([tool["input_schema"]])
        assert ("strict" in tool, optional <= 24, unions <= 16) == (False, True, True), name
    wide = tools["decide_wide"]["input_schema"]
    least = dict.fromkeys(wide["required"]) | {"amount": 1, "sales_channel": "web"}
    Draft202012Validator(wide).validate(least)
    assert agent.post("/tools/decide_wide/call", json=least).json()["status"] == "decided"


@pytest.mark.parametrize("optional", [None, 0, 9])
def test_strict_anthropic_tools_fit_one_request_together(agent, cast, optional):
    for number in range(21 if optional is None else 4):
        definitions = with_optional_facts(optional or 0)
        if optional is None:
            definitions.facts[1:], definitions.holds[:] = [], []
        rules.publish(definitions, cast.editor, f"more-{number}")
    tools = agent.get("/tools?provider=anthropic&strict=true").json()["tools"]
    strict = [each["input_schema"] for each in tools if each["strict"]]
    optional, unions = counted(strict)
    assert (tools[0]["strict"], 1 < len(strict) <= 20, optional <= 24, unions <= 16) == (True, True, True, True)
    assert agent.get("/tools?provider=gemini&strict=true").json()["code"] == "bad_strict"
