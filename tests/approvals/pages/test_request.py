import pytest

from approvals.models import Approval, Queue, Vote
from dmn.document import Hold
from tests import rules
from tests.approvals.calls import URL, ask

APPROVE = {"verdict": "approve", "revision": 1}
REJECT = {"verdict": "reject", "revision": 1, "comment": "No receipt"}


def test_an_auditor_gets_from_an_entry_to_its_request_and_on_to_the_call(agent, browse, cast):
    held, client = agent.post(URL, json={"amount": 200}).json(), browse(cast.auditor)
    page, call = f"/approvals/{held['approval']['id']}/", f'href="/records/{held["id"]}/"'
    assert f'href="{page}"' in client.get("/audit/").text
    assert call in client.get(page).text
    assert call not in browse(cast.approver1).get(page).text


def test_an_auditor_who_votes_is_told_who_can_decide(agent, browse, cast):
    page = browse(cast.auditor).post(f"{ask(agent)}/", APPROVE)
    told = [each.message for each in page.context["messages"]]
    assert told == ["Only the approvers of this request's queue can decide."]
    assert (page.status_code, Vote.objects.count()) == (403, 0)


def test_a_vote_must_name_the_revision_that_was_seen(agent, approver):
    assert approver.post(f"{ask(agent)}/", {"verdict": "approve"}).status_code == 422
    assert not Vote.objects.exists()


@pytest.mark.parametrize("vote", [APPROVE, REJECT])
def test_a_vote_on_what_was_amended_since_is_not_recorded(agent, approver, colleague, vote):
    url = ask(agent, 120)
    colleague.post(f"{url}/amend", json={"changes": {"amount": 950}})
    page = approver.post(f"{url}/", vote)
    above, _, _ = page.text.partition("If you approve")
    assert "your decision was not recorded" in above
    assert "approver2 amended it: Amount was 120, and is now 950." in above
    assert (page.status_code, Vote.objects.count()) == (409, 0)


@pytest.mark.parametrize(
    ("vote", "needed", "said"),
    [
        (APPROVE, 1, "Approved: Payments · T-1 · 200.00."),
        (APPROVE, 2, "You approved Payments · T-1 · 200.00. It still needs another person."),
        (REJECT, 1, "Rejected: Payments · T-1 · 200.00."),
    ],
)
def test_a_repeated_tap_is_calm(agent, approver, colleague, cast, vote, needed, said):
    rules.publish(rules.payments(holds=[Hold(when="true", approvals=needed)]), cast.editor)
    url = ask(agent, reference="T-1")
    approver.post(f"{url}/", vote)
    notices = approver.post(f"{url}/", vote, follow=True).context["notices"]
    assert [(each.tags, each.message) for each in notices] == [("success", said)]
    assert Vote.objects.count() == 1


def test_a_vote_that_comes_too_late_says_who_decided(agent, approver, colleague):
    url = ask(agent)
    colleague.post(f"{url}/approve")
    assert "Approved by approver2 in the meantime" in approver.post(f"{url}/", REJECT).text


def test_rejecting_after_ones_own_approval_is_not_taken_for_a_repeat(agent, approver):
    url = ask(agent)
    approver.post(f"{url}/", APPROVE)
    assert approver.post(f"{url}/", REJECT).status_code == 409


def test_a_note_stays_apart_from_the_words_for_the_requester_and_the_customer(agent, approver):
    url = ask(agent)
    approver.post(f"{url}/", REJECT | {"note": "Smells of fraud", "for_customer": "Please send the receipt."})
    assert "fraud" not in agent.get(url).text
    approval = Approval.objects.get()
    assert (approval.rejection, approval.for_customer) == ("No receipt", "Please send the receipt.")
    assert "Smells of fraud" in approver.get(f"{url}/").text


def test_the_figures_of_each_hold_add_up(agent, api, approver, cast):
    finance = [cast.approver1, cast.approver2, cast.make("third", "approver")]
    Queue.objects.create(name="finance").members.set(finance)
    Queue.objects.create(name="legal").members.set([cast.make("lawyer", "approver")])
    holds = [Hold(when="true", queue="finance", approvals=2), Hold(when="true", queue="legal")]
    rules.publish(rules.payments(holds=holds), cast.editor)
    url = ask(agent)
    for each in finance:
        api(each).post(f"{url}/approve")
    page = approver.get(f"{url}/").text
    for figure in ("2 of 2 approvals from finance", "0 of 1 approval from legal", "2 of 3 approvals in all"):
        assert figure in page


def test_a_review_that_proposes_the_standing_outcome_is_upheld(agent, approver):
    record = agent.post(URL, json={"amount": 40}).json()["id"]
    review = agent.post(f"/records/{record}/review", json={"observations": "Look again"}).json()["approval"]["id"]
    page = approver.get(f"/approvals/{review}/").text
    assert 'value="approve">Uphold</button>' in page
    assert "If you uphold it, nothing more is handed out" in page
    assert "Upheld: Review" in approver.post(f"/approvals/{review}/", APPROVE, follow=True).text
