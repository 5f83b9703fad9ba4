"""Each changed cell can be traced to a person and a time."""

import random

import pytest

import dmn
from audit.models import Entry
from decisions.actions import drafts, publishing, submissions
from decisions.models import RuleSet
from decisions.publish_report import between
from dmn.document import Case, Hold, Input, Rule
from tests import rules

URL = "/rulesets/payments"


def change(actor, edit):
    """`edit` gets the draft's document and its table."""
    ruleset = RuleSet.objects.get()
    draft = dmn.decode(ruleset.draft)
    edit(draft, draft.decisions[0].logic)
    return drafts.save_draft(ruleset, draft, actor=actor)


def limit(draft, table):
    table.rules[2].when = ["> 1500"]


def wording(draft, table):
    table.rules[2].reason = "Too much"


def authors(old="", new=""):
    report = between(RuleSet.objects.get(), old, new)
    return {each.label: (save := report.authorship.of(each)) and save.by for each in report.comparison.differences()}


def test_a_save_is_logged_with_what_changed(payments, cast):
    change(cast.author, limit)
    entry = Entry.objects.get(action="draft.saved")
    assert entry.summary == "Edited the draft of Payments: 1 rule changed"
    assert [side["changes"]["Payment, rule 3, amount"] for side in (entry.before, entry.after)] == ["> 1000", "> 1500"]


def test_the_review_and_the_version_name_an_author_who_neither_submitted_nor_published(payments, cast, api, browse):
    change(cast.author, limit)
    ruleset = change(cast.make("writer", "author"), wording)
    submission = submissions.submit(ruleset, actor=cast.editor, note="More")
    change(cast.editor2, lambda draft, table: setattr(table.rules[2], "reason", "After the submission"))
    times = list(Entry.objects.filter(action="draft.saved").order_by("id").values_list("at", flat=True))
    client, pages = api(cast.auditor), browse(cast.auditor)

    def check(changes, page):
        assert [(each["place"], each["by"], each["at"][:23]) for each in changes] == [
            ("Payment, rule 3, amount", "author", times[0].isoformat()[:23]),
            ("Payment, rule 3, Reason given", "writer", times[1].isoformat()[:23]),
        ]
        assert f'amount: <bdi>author</bdi>, <time datetime="{times[0].isoformat()}"' in page
        assert "editor2" not in page.partition("Changes from")[2]

    check(
        client.get(f"{URL}/submissions/{submission.pk}").json()["changes"],
        pages.get(submission.get_absolute_url()).text,
    )
    submissions.approve(submission, actor=cast.publisher)
    check(client.get(f"{URL}/comparison?new=2").json()["changes"], pages.get(f"{URL}/versions/compare/?new=2").text)
    assert [each["edited_by"] for each in client.get(f"{URL}/versions").json()["items"]] == [
        ["author", "writer"],
        ["editor"],
    ]
    assert "edited by author, writer" in pages.get(f"{URL}/versions/").text
    assert Entry.objects.filter(action="version.published").latest("id").after["edited_by"] == ["author", "writer"]


def test_the_first_version_belongs_to_its_creator_where_nobody_changed_it(cast, browse):
    drafts.create("payments", rules.payments(), actor=cast.editor)
    change(cast.author, limit)
    assert set(authors().values()) == {"editor"}
    assert "amount: <bdi>author</bdi>" in browse(cast.editor).get(f"{URL}/publish/").text


def test_parts_are_traced_though_they_are_renamed(payments, cast):
    change(cast.author, lambda draft, _: draft.holds.append(Hold(when="amount < 0", reason="Odd")))
    change(cast.editor2, lambda draft, _: setattr(draft.holds[1], "reason", "Negative"))
    change(cast.editor, lambda draft, _: draft.cases.append(Case(name="Small", facts={"amount": "5"})))
    found = authors()
    assert found["Hold Negative, when"] == "author"
    assert found["Hold Negative, reason"] == "editor2"
    assert {by for place, by in found.items() if place.startswith("Test case")} == {"editor"}


def test_edits_that_a_rollback_undid_name_nobody(payments, cast):
    publishing.publish(change(cast.author, limit), actor=cast.editor)
    publishing.roll_back(payments, 1, actor=cast.editor)
    ruleset = change(cast.editor2, wording)
    assert between(ruleset, "", "3").editors == []
    assert between(ruleset, "", "").editors == ["editor2"]


@pytest.mark.parametrize("seed", range(8))
def test_authors_follow_cells_through_moves_and_new_ids(payments, cast, seed):
    """Each text that is written names its author, and rules are numbered afresh as a spreadsheet does it."""
    chance, people = random.Random(seed), [cast.author, cast.editor, cast.editor2]

    def grow(draft, table):
        table.inputs.append(Input(id="second", expression="remark"))
        table.rules[:] = [Rule(id=f"R{n}", when=[str(n), "-"], then=['"x"', str(n)], reason=f"R{n}") for n in range(12)]

    publishing.publish(change(cast.editor, grow), actor=cast.editor)
    removers = {}
    for step in range(15):
        person = chance.choice(people)

        def edit(draft, table, step=step, person=person):
            at, text = chance.randrange(len(table.rules)), f'"{person} {step}"'
            match chance.choice(["result", "result", "add", "remove", "move"]):
                case "result":
                    table.rules[at].then[0] = text
                case "add":
                    table.rules.insert(at, Rule(id="new", when=[str(100 + step), "-"], then=[text, "0"], reason=text))
                case "remove":
                    removers[table.rules.pop(at).reason] = str(person)
                case "move":
                    table.rules.append(table.rules.pop(at))
            for number, rule in enumerate(table.rules):
                rule.id = f"R{number}"

        change(person, edit)
    report = between(RuleSet.objects.get(), "", "")
    traced = [each for each in report.comparison.differences() if each.within in ("verdict", "removed")]
    assert traced
    for each in traced:
        expected = removers[each.before.split(" | ")[-1]] if each.within == "removed" else each.after[1:].split()[0]
        assert report.authorship.of(each).by == expected
