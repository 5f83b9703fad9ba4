"""A template shows nothing for a name that is gone, so only a test notices."""

from datetime import timedelta

from django.utils import timezone

from decisions.actions import drafts, submissions
from tests import rules
from tests.rights.calls import paid


def test_the_badge_of_a_schedule_gives_its_time(browse, cast, payments):
    ruleset = drafts.save_draft(payments, rules.payments(20), actor=cast.author)
    submissions.schedule(ruleset, timezone.now() + timedelta(days=1), actor=cast.publisher)
    assert "Scheduled for <time" in browse(cast.publisher).get("/rulesets/payments/files/").text


def test_the_table_of_an_amended_call_says_what_it_first_gave(api, browse, cast, payments):
    record = paid(api(cast.agent), api(cast.approver1), 2000, {"amount": 300})
    assert "first gave" in browse(cast.auditor).get(f"{record}/").text
