"""Setting toolsets: over the API, and on their pages."""

import html
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from access.roles import Role
from approvals.models import Approval
from audit.models import Entry
from tests.toolbox import shop
from tests.toolbox.test_importer import ORDERS, WIPE
from toolbox.guard import json_schema
from toolbox.models import Tool, Toolset, Verdict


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


def test_put_names_faults_of_every_sort_at_once(api, cast):
    schema = {"properties": {"x": {"type": "text"}, "y": {"maximun": 1}}}
    tools = [{"name": "a b", "risk": "none"}, {"name": 5, "parameters": schema}, None, {"name": "c", "examples": [[]]}]
    errors = api(cast.publisher).put("/toolsets/shop", json={"tools": tools}).json()["errors"]
    assert sorted(each["pointer"].removeprefix("/tools/") for each in errors) == [
        *("0/name", "0/risk", "1/name", "1/parameters/properties/x/type", "1/parameters/properties/y/maximun"),
        *("2", "3/examples/0"),
    ]


def test_what_get_gives_can_be_put_back_and_changes_nothing(api, cast, policy):
    publisher = api(cast.publisher)
    odd = b'[{"name": "odd", "examples": ["", " x "], "inputSchema": {"properties": {"x": {"maximum": 1.50}}}}]'
    publisher.post("/toolsets/shop/import", content=odd)
    got, entries = publisher.get("/toolsets/shop"), Entry.objects.count()
    for body in (got.content, json.dumps(got.json())):
        again = publisher.put("/toolsets/shop", content=body)
        assert (again.status_code, again.content, Entry.objects.count()) == (200, got.content, entries)


WIDE = {"properties": {f"a{n}": {"maximum": n} for n in range(5000)}}
CHAIN = {f"d{n}": {"maximum": n, "allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(20)} | {"d20": {}}
FINE = [{"name": f"t{n}", "parameters": {"properties": {"x": {"maximum": n}}}} for n in range(2001)]


@pytest.mark.parametrize(
    ("route", "tools", "limit"),
    [
        ("PUT", [FINE[0], {"name": "a", "parameters": WIDE}], "5,000 parts"),
        ("PUT", [FINE[0], {"name": "a", "parameters": {"$defs": CHAIN}}], "5,000 parts"),
        ("PUT", FINE, "2,000 tools"),
        ("POST", FINE, "2,000 tools"),
        ("POST", [{"name": "a", "parameters": WIDE}], "5,000 parts"),
    ],
)
def test_what_is_over_a_limit_is_refused_before_any_schema_is_validated(
    api, cast, shopper, monkeypatch, route, tools, limit
):
    monkeypatch.setattr(json_schema, "_faults", lambda _: pytest.fail("The metaschema is slow."))
    url = "/toolsets/shop" if route == "PUT" else "/toolsets/shop/import"
    refused = api(cast.publisher).request(route, url, json={"tools": tools})
    assert (refused.status_code, limit in refused.json()["detail"]) == (422, True)


def test_the_risk_of_several_tools_is_set_on_one_page(browse, cast, shopper):
    pages, form = browse(cast.publisher), {"tool": ["order_status", "book_repair"], "risk": "high", "revision": 1}
    assert "Tick the tools first" in pages.post("/toolsets/shop/", form | {"tool": []}).text
    pages.post("/toolsets/shop/", form)
    assert "while you were choosing" in pages.post("/toolsets/shop/", form | {"risk": "low"}).text
    assert list(Tool.objects.values_list("risk", flat=True)) == ["high", "high", "low", "high"]


def test_a_tool_lists_its_arguments_and_its_sample_call_is_valid(api, browse, cast):
    base = {"properties": {"id": {"type": "string", "pattern": "^V[0-9]{3}$"}, "on": {"type": "boolean"}}}
    seats = {"properties": {"seats": {"type": "integer", "minimum": 2}}, "required": ["seats"]}
    parameters = {"allOf": [{"$ref": "#/$defs/base"}, seats], "$defs": {"base": base}}
    api(cast.publisher).put(
        "/toolsets/cars", json={"tools": [{"name": "add", "parameters": parameters, "risk": "low"}]}
    )
    pages = browse(cast.author)
    assert "<code>id, on, seats</code>" in pages.get("/toolsets/cars/").text
    call = html.unescape(
        re.search(r'id="id_call">(.*?)</textarea>', pages.get("/toolsets/cars/try/").text, re.DOTALL)[1]
    )
    assert json.loads(call)["args"].keys() == {"id", "on", "seats"}
    assert "badge allowed" in pages.post("/toolsets/cars/try/", {"call": call}).text


def test_a_publisher_creates_edits_and_removes(browse, cast, payments):
    pages = browse(cast.publisher)
    file = SimpleUploadedFile("orders.yaml", ORDERS.encode())
    assert "Left out DELETE" in pages.post("/new-toolset/", {"slug": "orders", "file": file}, follow=True).text
    assert "already a toolset" in pages.post("/new-toolset/", {"slug": "orders"}).text
    pages.post("/toolsets/orders/import/", {"text": json.dumps([WIPE])})
    url, form = "/toolsets/orders/tools/wipe/", {"name": "pay", "risk": "rules:payments", "examples": "a\r\n\r\nb"}
    bad = pages.post(url, form | {"parameters": '{"properties": {"x": 5}}', "revision": 2})
    assert "At properties/x: This must be a schema" in bad.text
    form |= {"parameters": '{"properties": {"amount": {}, "x": {}}}', "absent_facts": "Sales Channel\r\nremark"}
    stale = pages.post(url, form | {"revision": 1})
    assert "while you were editing" in stale.text
    assert 'name="revision" value="2"' in stale.text
    assert "The rules do not look at: x" in pages.post(url, form | {"revision": 2}, follow=True).text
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
        readers = ("author", "publisher", "auditor", *["support"] * path.startswith("/verdicts"))
        assert response.status_code == (200 if role in readers else 403)
        assert "<script>" not in response.text
    for path in ("", "settings/", "import/", "new-tool/", "tools/refund/", "tools/refund/remove", "delete"):
        assert (pages.post(f"/toolsets/shop/{path}").status_code == 403) == (role != "publisher")
