"""Setting toolsets: over the API, on their pages, and from files."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from access.refusals import Invalid
from access.roles import Role
from approvals.models import Approval
from audit.models import Entry
from tests.toolbox import shop
from toolbox import importing
from toolbox.guard import arguments
from toolbox.models import Tool, Toolset, Verdict

ORDERS = Path(__file__).with_name("orders.yaml").read_text(encoding="utf-8")
WIPE = {"name": "wipe", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}, "risk": "low"}


def test_put_creates_replaces_and_logs_what_changed(api, cast):
    publisher = api(cast.publisher)
    assert [shop.put(publisher).status_code for _ in range(2)] == [201, 200]
    changed = shop.put(publisher, risk="low").json()
    assert publisher.put("/toolsets/shop", json={"tools": changed["tools"]}).json() == changed
    _, entry = Entry.objects.filter(subject="toolset:shop").order_by("id")
    assert [
        (side["revision"], list(side["tools"]), side["tools"]["refund"]["risk"]) for side in (entry.before, entry.after)
    ] == [
        (1, ["refund"], "high"),
        (2, ["refund"], "low"),
    ]
    tools = publisher.put("/toolsets/shop", json={"tools": [{"name": "a"}, {"name": "ask_human"}]}).json()["tools"]
    assert [(tool["name"], tool["risk"]) for tool in tools] == [("a", "high")]


def test_put_locates_every_fault_and_changes_nothing(api, cast, payments):
    tools = [
        {"name": "a\n"},
        {"name": "b", "parameters": {"properties": {"x": {"pattern": "("}}}},
        {"name": "c", "ruleset": "missing"},
        {"name": "d", "ruleset": "payments", "risk": "high"},
        {"name": "e"},
        {"name": "e"},
    ]
    errors = api(cast.publisher).put("/toolsets/shop", json={"tools": tools}).json()["errors"]
    assert [each["pointer"].removeprefix("/tools/") for each in errors] == [
        *("0/name", "1/parameters/properties/x/pattern", "2/ruleset", "3/ruleset", "4/name", "5/name")
    ]
    for tool in ({"name": "a", "risk": "none"}, {"name": "a", "rsik": "low"}, None, {"name": "a", "parameters": []}):
        response = api(cast.publisher).put("/toolsets/shop", json={"tools": [tool]})
        assert response.json()["errors"][0]["pointer"].startswith("/tools/0")
    assert not Toolset.objects.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_operations_become_tools(encoding):
    found = importing.read(ORDERS.replace("\n", "\r\n").encode(encoding))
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
    assert importing.read(json.dumps(document).encode()).tools["wipe"].risk == "high"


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
        importing.read(text.encode())


def test_a_pasted_fence_and_counts_with_a_point_change_nothing():
    typed = b"```json\n" + shop.SHOP.replace(b'"minLength": 1', b'"minLength": 1.0') + b"```\n"
    clean, found = ([tool.definition for tool in importing.read(each).tools.values()] for each in (shop.SHOP, typed))
    assert found == clean


def test_importing_again_keeps_the_risk_only_of_unchanged_tools(api, cast, shopper):
    changed = shop.SHOP.replace(b"Look up", b"Delete")
    tools = api(cast.publisher).post("/toolsets/shop/import", content=changed).json()["toolset"]["tools"]
    assert [tool["risk"] for tool in tools] == ["high", "low", "low", "high"]


def test_a_publisher_creates_edits_and_removes(browse, cast, payments):
    pages = browse(cast.publisher)
    file = SimpleUploadedFile("orders.yaml", ORDERS.encode())
    assert "Left out DELETE" in pages.post("/new-toolset/", {"slug": "orders", "file": file}, follow=True).text
    assert "already a toolset" in pages.post("/new-toolset/", {"slug": "orders"}).text
    pages.post("/toolsets/orders/import/", {"text": json.dumps([WIPE])})
    url, form = "/toolsets/orders/tools/wipe/", {"name": "pay", "risk": "rules:payments", "examples": "a\r\n\r\nb"}
    bad = pages.post(url, form | {"parameters": '{"properties": {"x": 5}}', "revision": 2})
    assert "At properties/x: This must be a schema" in bad.text
    form |= {"parameters": '{"properties": {"x": {}}}'}
    stale = pages.post(url, form | {"revision": 1})
    assert "while you were editing" in stale.text
    assert 'name="revision" value="2"' in stale.text
    assert "amount, which is no argument" in pages.post(url, form | {"revision": 2}, follow=True).text
    assert "already a tool" in pages.post("/toolsets/orders/new-tool/", form | {"revision": 3}).text
    pages.post("/toolsets/orders/tools/get_orders_id/remove")
    assert list(Tool.objects.values_list("name", "ruleset", "examples")) == [
        ("orders_refund", "", []),
        ("pay", "payments", ["a", "b"]),
    ]


def test_a_trial_leaves_nothing_behind(browse, cast, policy):
    tried = browse(cast.auditor).post("/toolsets/shop/try/", {"call": json.dumps(shop.refund()), "message": "A1042"})
    assert "asks for a person" in tried.text
    assert "amount (240)" in tried.text
    assert not any(rows.exists() for rows in (Verdict.objects, Approval.objects, policy.records))


@pytest.mark.parametrize("role", Role.values)
def test_staff_read_and_only_publishers_write(browse, cast, shopper, role):
    verdict = shop.guard(shopper, "<script>").json()["id"]
    pages = browse(cast.make("someone", role))
    for path in (
        f"/verdicts/{verdict}/",
        *(f"/toolsets/shop/{each}" for each in ("", "try/", "calls/", "tools/refund/")),
    ):
        response = pages.get(path)
        assert response.status_code == (200 if role in ("author", "publisher", "auditor") else 403)
        assert "<script>" not in response.text
    for path in ("import/", "new-tool/", "tools/refund/", "tools/refund/remove"):
        assert (pages.post(f"/toolsets/shop/{path}").status_code == 403) == (role != "publisher")
