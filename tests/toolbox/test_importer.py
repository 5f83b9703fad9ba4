"""Tools from OpenAPI documents and tool lists, and importing them again."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from access.refusals import Invalid
from tests.toolbox import shop
from tests.toolbox.bank import NUMBER, URL, put, taking
from toolbox.guard import arguments, members
from toolbox.guard.call_parser import Denial
from toolbox.toolsets import importer

ORDERS = Path(__file__).with_name("orders.yaml").read_text(encoding="utf-8")
WIPE = {"name": "wipe", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}, "risk": "low"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_operations_become_tools(encoding):
    found = importer.read(ORDERS.replace("\n", "\r\n").encode(encoding))
    read, refund = found.tools.values()
    assert (read.name, read.description, read.risk) == ("get_orders_id", "Read an order at the café", "high")
    assert read.parameters["properties"] == {
        "id": {"type": "integer"},
        "country": {"enum": ["SE", "NO", "2027-01-31", "12:30"]},
    }
    assert (refund.name, refund.parameters["required"]) == ("orders_refund", ["id", "amount"])
    args = {"id": 1, "amount": Decimal("19.99"), "fee": None, "part": {"parts": [{"parts": []}]}}
    assert arguments.read(refund.parameters, args) == args
    (skipped,) = found.skipped
    assert skipped.startswith("DELETE /orders/{id}")
    assert "never fetched" in skipped


@pytest.mark.parametrize("document", [[WIPE], {"tools": [WIPE]}, {"jsonrpc": "2.0", "result": {"tools": [WIPE]}}])
def test_a_tool_list_is_high_risk_whatever_it_claims(document):
    assert importer.read(json.dumps(document).encode()).tools["wipe"].risk == "high"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Dear sir", "neither an OpenAPI"),
        ('{"tools": [}', "line 1, column 12"),
        ("a: 1\n b: 2", "line 2"),
        ("a: 1\na: 2", "Line 2"),
        ("a: &a [*a]", "alias"),
        ("a: " + "[" * 200, "nested"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases"),
        ("openapi: 3.1.0\npaths: {/a: {get: 5}}", "GET /a: An operation must be an object"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unreadable_file_names_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        importer.read(text.encode())


def test_a_pasted_fence_and_counts_with_a_point_change_nothing():
    typed = b"```json\n" + shop.SHOP.replace(b'"minLength": 1', b'"minLength": 1.0') + b"```\n"
    clean, found = ([tool.definition for tool in importer.read(each).tools.values()] for each in (shop.SHOP, typed))
    assert found == clean


def test_importing_again_keeps_the_risk_only_of_unchanged_tools(api, cast, shopper):
    changed = shop.SHOP.replace(b"Look up", b"Delete")
    tools = api(cast.publisher).post("/toolsets/shop/import", content=changed).json()["toolset"]["tools"]
    assert [tool["risk"] for tool in tools] == ["high", "low", "low", "high"]


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def imported(body, parameters=(), **components):
    """The schema of the one tool of a document whose operation takes this body."""
    operation = {"parameters": list(parameters), "requestBody": {"content": {"application/json": {"schema": body}}}}
    document = {"openapi": "3.1.0", "paths": {"/a": {"post": operation}}, "components": {"schemas": components}}
    return importer.read(json.dumps(document).encode()).tools["post_a"].parameters


@pytest.mark.parametrize(
    ("anchor", "reference"),
    [
        ({"$recursiveAnchor": True}, {"$recursiveRef": "#"}),
        ({"$dynamicAnchor": "node"}, {"$dynamicRef": "#node"}),
        ({"$anchor": "node", "$id": "urn:example:node"}, {"$ref": "#node"}),
    ],
)
def test_an_anchor_is_followed(anchor, reference):
    node = anchor | taking(size=NUMBER, parts={"items": reference})
    in_document = imported(taking(tree=ref("Node")), Node=node, Other=anchor)
    for schema, wrap in [(in_document, lambda args: {"tree": args}), (node, lambda args: args)]:
        assert arguments.read(schema, wrap({"parts": [{"size": 1}]}))
        with pytest.raises(Denial, match=r"parts\[0\].size` must be a number"):
            arguments.read(schema, wrap({"parts": [{"size": "x"}]}))


def test_an_anchor_that_could_mean_two_schemas_is_not_guessed():
    tree = {"$dynamicAnchor": "node"} | taking(parts={"items": {"$dynamicRef": "#node"}})
    with pytest.raises(Invalid, match="no one target"):
        imported(taking(tree=ref("Strict")), Tree=tree, Strict=ref("Tree") | {"$dynamicAnchor": "node"})
    with pytest.raises(Invalid, match="exactly one part"):
        imported(taking(x={"$ref": "#a"}), A={"$anchor": "a"}, B={"$anchor": "a"})


@pytest.mark.parametrize(
    "member",
    [
        {"nullable": True, "oneOf": [{"type": "string"}, {"type": "integer"}]},
        {"nullable": True, "anyOf": [ref("Text")]},
        {"nullable": True, "type": "string", "allOf": [ref("Text")]},
        {"nullable": True, "type": "string", "enum": ["a"]},
        {"nullable": True} | ref("Text"),
        {"allOf": [ref("Text"), {"nullable": True}]},
        {"x-nullable": True, "type": "string"},
    ],
)
def test_nullable_admits_null_beside_any_keyword(member):
    schema = imported(taking(x=member), Text={"type": "string"})
    assert [arguments.read(schema, {"x": each}) for each in (None, "a")] == [{"x": None}, {"x": "a"}]
    with pytest.raises(Denial):
        arguments.read(schema, {"x": []})


def test_names_that_become_one_are_told_apart():
    names = ["x" * 64 + "1", "x" * 64 + "2", "x" * 64 + "3", "a/b", "a.b", "ask_human", "注文"]
    paths = {f"/{at}": {"get": {"operationId": name}} for at, name in enumerate(names)}
    found = importer.read(json.dumps({"openapi": "3.0.0", "paths": paths}).encode())
    assert (len(found.tools), found.skipped, max(map(len, found.tools))) == (7, [], 64)


ID = {"type": "string", "readOnly": True}
NAMED = taking(name={}) | {"required": ["id", "name"]}


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    "thing",
    [
        NAMED | taking(id=ref("Id"), name={}),
        NAMED | taking(id=ref("Alias"), name={}),
        NAMED | taking(id={"anyOf": [ref("Id"), {"type": "null"}]}, name={}),
        {"allOf": [ref("Base"), NAMED]},
        {"allOf": [ref("Plain"), taking(id={"readOnly": True})]},
        ref("Plain") | {"allOf": [ref("Base")], "minProperties": 1},
    ],
)
def test_a_read_only_member_is_no_argument_however_it_is_marked(thing, nested):
    components = {
        "Id": ID,
        "Alias": {"allOf": [ref("Id")]},
        "Base": taking(id=ID),
        "Plain": NAMED | taking(id={}, name={}),
    }
    body = taking(things={"items": ref("Thing")}, plain=ref("Plain")) if nested else ref("Thing")
    schema = imported(body, Thing=thing, **components)
    more = {"plain": {"id": "1", "name": "a"}}
    assert arguments.read(schema, {"things": [{"name": "a"}]} | more if nested else {"name": "a"})
    with pytest.raises(Denial, match="id` is not an argument"):
        arguments.read(schema, {"things": [more["plain"]]} if nested else more["plain"])


def test_the_members_of_an_all_of_body_stand_beside_the_parameters():
    body = {"allOf": [ref("Base"), taking(seats={"maximum": 9}) | {"required": ["seats"]}]}
    schema = imported(body, [{"name": "car", "in": "path", "schema": {}}], Base=taking(plate={}, seats={"minimum": 2}))
    assert (members.arguments(schema), schema["required"]) == (["car", "plate", "seats"], ["car", "seats"])
    for seats in (1, 10):
        with pytest.raises(Denial):
            arguments.read(schema, {"car": 1, "seats": seats})


def listed(description="Pays", **properties):
    return [{"name": "pay", "description": description, "inputSchema": taking(**{"amount": NUMBER} | properties)}]


EDITED = {
    "name": "pay",
    "description": "Pays a supplier",
    "parameters": taking(amount=NUMBER | {"maximum": 500}, to={"description": "An IBAN"}) | {"required": ["to"]},
    "risk": "low",
}


@pytest.fixture
def publisher(api, cast):
    """It has imported `pay`, and edited it."""
    client = api(cast.publisher)
    put(client)
    assert [each["status"] for each in client.post(f"{URL}/import", json=listed(to={})).json()["changes"]] == ["added"]
    put(client, EDITED)
    return client


def test_importing_the_same_file_again_changes_nothing(publisher):
    before = publisher.get(URL).json()
    again = publisher.post(f"{URL}/import", json=listed(to={})).json()
    assert (again["toolset"], again["changes"][0]["status"], len(again["changes"][0]["kept"])) == (
        before,
        "unchanged",
        4,
    )


@pytest.mark.parametrize(("maximum", "kept"), [(900, 500), (100, 100)])
def test_a_newer_file_keeps_edits_and_lists_what_changes(publisher, maximum, kept):
    newer = listed("Pays out", amount=NUMBER | {"maximum": maximum}, to={"type": "string"}, fee=NUMBER)
    again = publisher.post(f"{URL}/import", json=newer).json()
    (tool,), (changed,) = again["toolset"]["tools"], again["changes"]
    properties = {
        "amount": NUMBER | {"maximum": kept},
        "to": {"type": "string", "description": "An IBAN"},
        "fee": NUMBER,
    }
    assert (tool["description"], tool["parameters"]) == ("Pays a supplier", taking(**properties) | {"required": ["to"]})
    assert changed["differences"][-2:] == [
        {"pointer": "/parameters/properties/fee", "after": NUMBER},
        {"pointer": "/risk", "before": "low", "after": "high"},
    ]


PAYMENT = taking(amount=NUMBER, to={"type": "string"}, fee=NUMBER, tags={"type": "array", "items": {"type": "string"}})
IN_DEFS = {"$ref": "#/$defs/a", "$defs": {"a": PAYMENT}}
MONEY = {"$ref": "#/$defs/money"}
SHAPES = {
    "flat": PAYMENT,
    "ref": IN_DEFS,
    "allOf": {"allOf": [taking(amount=NUMBER), PAYMENT]},
    "oneOf": {"oneOf": [PAYMENT, PAYMENT | {"required": ["never"]}]},
    "shared": taking(**PAYMENT["properties"] | {"amount": {"anyOf": [MONEY, {"type": "null"}]}, "tip": MONEY})
    | {"$defs": {"money": NUMBER}},
    "body": taking(body=PAYMENT),
}


def passes(schema, args):
    try:
        arguments.read(schema, {"body": args} if "body" in members.arguments(schema) else args)
    except Denial:
        return False
    return True


@pytest.mark.parametrize(
    ("old", "new"), [(old, new) for old in ("flat", "ref", "body") for new in SHAPES if old != new]
)
def test_edited_limits_follow_their_arguments_into_any_shape(api, cast, old, new):
    def load(shape):
        reply = publisher.post(f"{URL}/import", json=[{"name": "pay", "inputSchema": SHAPES[shape]}]).json()
        return reply["toolset"]["tools"][0]["parameters"]

    put(publisher := api(cast.publisher))
    load(old)
    tags = {"type": "array", "items": {"type": "string", "maxLength": 2}}
    edit = taking(amount={"type": "integer", "maximum": 500}, to={"type": "string", "enum": ["a"]}, tags=tags)
    edit["required"] = ["to"]
    edited = {"flat": edit, "ref": IN_DEFS | {"$defs": {"a": edit}}, "body": taking(body=edit)}[old]
    assert put(publisher, {"name": "pay", "parameters": edited}).status_code == 200

    merged, good = load(new), {"amount": 500, "to": "a", "tags": ["ab"]}
    assert passes(merged, good | ({"tip": 501} if new == "shared" else {}))
    faults = [{"amount": 501}, {"amount": Decimal("1.5")}, {"to": "b"}, {"tags": ["abc"]}, {"fee": 1}]
    assert [each for each in faults if passes(merged, good | each)] == []
    assert not passes(merged, {"amount": 1})
    assert load(new) == merged


def test_an_alternative_that_the_file_drops_limits_no_other(api, cast):
    ways = [taking(way={"const": each}) for each in ("cash", "card", "bank")]
    put(publisher := api(cast.publisher), {"name": "pay", "parameters": {"oneOf": ways}})
    reply = publisher.post(f"{URL}/import", json=[{"name": "pay", "inputSchema": {"oneOf": ways[1:]}}]).json()
    assert reply["toolset"]["tools"][0]["parameters"] == {"oneOf": ways[1:]}


def test_an_argument_that_the_file_drops_goes_with_its_edits(publisher):
    (tool,) = publisher.post(f"{URL}/import", json=listed()).json()["toolset"]["tools"]
    assert members.arguments(tool["parameters"]) == ["amount"]


@pytest.mark.parametrize(
    "parameters", [EDITED["parameters"], {"allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": EDITED["parameters"]}}]
)
def test_a_tool_that_was_never_imported_keeps_its_limits_too(api, cast, parameters):
    put(publisher := api(cast.publisher), EDITED | {"parameters": parameters})
    (tool,) = publisher.post(f"{URL}/import", json=listed(to={})).json()["toolset"]["tools"]
    assert (tool["description"], tool["parameters"]) == (EDITED["description"], EDITED["parameters"])


def test_a_renamed_tool_is_not_imported_a_second_time(publisher):
    put(publisher, EDITED | {"name": "send"})
    tools = publisher.post(f"{URL}/import", json=listed(to={}, fee={})).json()["toolset"]["tools"]
    assert [(tool["name"], "fee" in tool["parameters"]["properties"]) for tool in tools] == [("send", True)]


def test_the_page_lists_what_an_import_changed_and_kept(browse, cast, publisher):
    page = browse(cast.publisher).post(f"{URL}/import/", {"text": json.dumps(listed(to={}, fee=NUMBER))}).text
    changed, _, kept = page.partition("Edits that were kept")
    assert ("<span>fee</span>" in changed, "<span>amount.maximum</span>" in kept) == (True, True)
