from datetime import timedelta

import pytest
from django.utils import timezone

from approvals.outbox.models import Delivery

rows = Delivery.objects


@pytest.fixture
def ids(db):
    return [rows.create(event="test", data={}).pk for _ in range(2)]


def test_each_row_goes_to_one_worker(ids):
    (first,) = rows.claim(ids[:1], attempts=1)
    (second,) = rows.claim(ids, attempts=2)
    assert [(first.pk, first.attempts), (second.pk, second.attempts)] == [(ids[0], 1), (ids[1], 2)]
    assert rows.claim(ids) == []


def test_a_lease_that_ran_out_is_lost_only_when_another_worker_claims_the_row(ids):
    slow = rows.still_held(*rows.claim(ids))
    rows.update(due_at=timezone.now())
    assert slow.renew(answer="first")
    assert not rows.due().exists()

    rows.update(due_at=timezone.now())
    assert len(rows.claim(ids)) == 2
    assert not slow.renew(answer="late")
    assert not slow.release(answer="late")
    assert set(rows.values_list("answer", flat=True)) == {"first"}


def test_a_released_row_is_due_when_its_worker_says(ids):
    now, later = rows.claim(ids)
    assert rows.still_held(now).release()
    assert rows.still_held(later).release(timezone.now() + timedelta(hours=1))
    assert not rows.still_held(now, later).exists()
    assert rows.claim(ids) == [now]


def test_a_finished_row_is_not_claimed(ids):
    rows.update(status="sent")
    assert rows.claim(ids) == []
