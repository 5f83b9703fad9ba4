import re
from decimal import Decimal

import pytest
from django import forms
from django.http import QueryDict

from approvals.models import Amendment, Approval
from approvals.views.changes_form import MAX_FIELDS, ChangesForm
from approvals.views.fields import field_for
from tests import rules
from tests.approvals.pages import orders


def as_sent(form, typed):
    """What a browser sends when only these fields are touched. A label with ` #2` is the second of that name."""
    data, seen = {}, []
    for field in form:
        label = field.field.widget.attrs.get("aria-label", field.label)
        seen.append(label)
        value = typed.get(label if seen.count(label) == 1 else f"{label} #{seen.count(label)}", field.value())
        if isinstance(widget := field.field.widget, forms.MultiWidget):
            parts = value if isinstance(value, list) else widget.decompress(value)
            data |= {f"{field.name}_{number}": each for number, each in enumerate(parts)}
        else:
            data[field.name] = "" if value is None else str(value)
    return data


@pytest.fixture
def url(agent, approver, cast):
    rules.publish(orders.returns(), cast.editor, slug="returns")
    return f"/approvals/{agent.post('/decisions/returns', json=orders.FACTS).json()['approval']['id']}"


@pytest.fixture
def amend(approver, url):
    def send(typed):
        form = approver.get(f"{url}/amend/").context["form"]
        return approver.post(f"{url}/amend/", as_sent(form, typed), follow=True)

    return send


def errors(page):
    form = page.context["form"]
    return {form[name].label if name in form.fields else "": list(each) for name, each in form.errors.items()}


def test_each_fact_has_a_field_of_its_type(approver, url):
    page = approver.get(f"{url}/amend/")
    types = {each.label: re.search(r'type="([^"]+)"|<(select)', str(each)) for each in page.context["form"]}
    types = {label: found[1] or found[2] for label, found in types.items()}
    assert [types[each] for each in ("Bought", "Returned", "Reported")] == ["date", "date", "datetime-local"]
    assert [types[each] for each in ("Reason", "Opened")] == ["select"] * 2
    assert [types[each] for each in ("Payout", "Unit Price", "Warranty")] == ["text"] * 3
    assert 'inputmode="decimal"' in page.text
    assert "JSON" not in page.text
    assert "FEEL" not in page.text


@pytest.mark.parametrize(
    ("typed", "name", "value"),
    [
        ({"Bought": "2026-03-05"}, "bought", "2026-03-05"),
        ({"Returned": "2026-04-01"}, "returned", "2026-04-01"),
        ({"Reason": "wrong_item"}, "reason", "wrong_item"),
        ({"Opened": "false"}, "opened", False),
        ({"Reported": "2026-03-09T11:00"}, "reported", "2026-03-09T11:00:00+01:00"),
        ({"Warranty": ["12", "PT{}H"]}, "warranty", "PT12H"),
        ({"Payout": "55.10"}, "result.payout", Decimal("55.10")),
    ],
)
def test_only_what_was_touched_is_amended(amend, typed, name, value):
    amend(typed)
    assert {name: change["to"] for name, change in Amendment.objects.get().changes.items()} == {name: value}


def test_a_part_of_a_refund_is_paid_without_touching_its_lines(agent, approver, amend, url):
    assert "Payout (outcome) was 110.0, and is now 55." in amend({"Payout": "55"}).text
    approver.post(f"{url}/", {"verdict": "approve", "revision": 2})
    assert agent.post(f"{url}/redeem").json()["result"] == {"payout": 55}


def test_lines_are_changed_removed_and_added_without_json(amend):
    assert "Lines 2, count was 4, and is now 1." in amend({"Count #2": "1"}).text
    amend({"Remove Lines 1": "on", "Sku #3": "spoon", "Unit Price #3": "2.5", "Count #3": "2"})
    approval = Approval.objects.get()
    assert [line["sku"] for line in approval.details["facts"]["lines"]] == ["mug", "spoon"]
    assert approval.payload["result"] == {"payout": Decimal("12.5")}


@pytest.mark.parametrize(
    ("typed", "label", "said"),
    [
        ({"Bought": "2026-02-30"}, "Bought", "Enter a day that exists, such as 2026-03-31."),
        ({"Bought": ""}, "Bought", "Fill this in."),
        ({"Bought": "2019-01-01"}, "Bought", "Bought is only allowed if it is no earlier than 2020-01-01."),
        ({"Reason": "whim"}, "Reason", "Choose one from the list."),
        ({"Unit Price #2": "0"}, "Unit Price", "Enter more than 0."),
        ({"Unit Price #2": ""}, "Unit Price", "Fill this in."),
        ({"Sku #3": "spoon", "Count #3": "1"}, "Unit Price", "Fill this in."),
        ({"Count": "1.5"}, "Count", "Enter a whole number."),
        ({"Payout": "1,000"}, "Payout", "Write 1000 or 1.000, to say which."),
        ({"Payout": "NaN"}, "Payout", "Enter a number, such as 12.50."),
        ({"Warranty": ["1.5", "P{}D"]}, "Warranty", "Enter a whole number, and choose its unit."),
        ({}, "", "That changes nothing."),
    ],
)
def test_a_fault_is_told_in_plain_words_beside_its_field(amend, typed, label, said):
    assert errors(amend(typed)) == {label: [said]}
    assert not Amendment.objects.exists()


def test_a_field_that_is_not_sent_stays_as_it_is(approver, url):
    approver.post(f"{url}/amend/", {"fact0": "B-78", "revision": 1})
    assert list(Amendment.objects.get().changes) == ["order_id"]


def test_a_form_for_an_earlier_revision_changes_nothing(approver, colleague, url):
    data = as_sent(approver.get(f"{url}/amend/").context["form"], {"Payout": "55"})
    colleague.post(f"{url}/amend", json={"changes": {"result.payout": 70}})
    assert "your changes were not made" in approver.post(f"{url}/amend/", data, follow=True).text
    assert Approval.objects.get().payload["result"] == {"payout": 70}


def test_sending_an_amendment_twice_is_calm(approver, url):
    data = as_sent(approver.get(f"{url}/amend/").context["form"], {"Payout": "55"})
    approver.post(f"{url}/amend/", data)
    assert "You have amended this already" in approver.post(f"{url}/amend/", data, follow=True).text
    assert Amendment.objects.count() == 1


def changes(facts, schemas, typed):
    data = QueryDict(mutable=True)
    data.update(as_sent(ChangesForm(None, facts, schemas), typed))
    form = ChangesForm(data, facts, schemas)
    assert form.is_valid(), form.errors
    return form.changes


ODD = {
    "lines": "\none\r\ntwo\n",
    "blank": "",
    "padded": " x ",
    "nothing": None,
    "empty": [],
    "bare": {},
    "mixed": [1, "1", None, True, [2], {"a": None}],
    "tiny": Decimal("1E-30"),
    "day": "2026-13-45",
    "long": list(range(MAX_FIELDS)),
}


def test_odd_values_that_nobody_touched_stay_as_they_are():
    assert changes(ODD, {"blank": {"type": "number", "enum": [1]}}, {}) == {}
    assert changes(ODD, {}, {"Mixed 1": "5"}) == {"mixed": [5, "1", None, True, [2], {"a": None}]}


def test_an_optional_value_as_generators_write_it_has_its_field():
    schemas = {"tip": {"anyOf": [{"type": "number"}, {"type": "null"}]}, "size": {"enum": [1, "1"]}}
    assert changes({"size": 1}, schemas, {"Tip": "2", "Size": '"1"'}) == {"tip": 2, "size": "1"}
    assert changes({"tip": 2}, schemas, {"Tip": ""}) == {"tip": None}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("120,50", "120.5"), ("1,200.50", "1200.5"), ("1\u202f200,50 €", "1200.5"), ("0,125", "0.125"), ("0", "0")],
)
def test_a_number_is_read_as_people_type_it(typed, meant):
    assert field_for({"type": "number"}, Decimal(7), label="Payout", optional=False).clean(typed) == Decimal(meant)
