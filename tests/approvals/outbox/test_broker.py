import pytest
from celery import current_app

from approvals import tasks
from rulewright import broker


def test_new_work_goes_at_once_and_a_repeat_only_to_an_empty_broker():
    now, waiting = 0, 1
    throttle = broker.WakeupThrottle(lambda queue: waiting, lambda: now)

    def look(*messages):
        with throttle.sweeping():
            return [message for message in messages if throttle.admits(message)]

    assert look("a") == ["a"]
    assert look("a", "b") == ["b"]
    now = 1000
    assert look("a", "b") == []
    now, waiting = 1005, 0
    assert look("a", "b") == ["a", "b"]
    assert look("a") == []
    assert look("a", "b") == ["b"]


@pytest.mark.filterwarnings("ignore:The ``noload`` loader")  # from kombu's own models
@pytest.mark.parametrize("transport", ["embedded", "redis"])
def test_a_broker_without_a_worker_does_not_fill_up(request, monkeypatch, tmp_path, transport):
    from rulewright.celery import app

    url = request.getfixturevalue("redis").url if transport == "redis" else f"sqla+sqlite:///{tmp_path}/broker"
    connect = app.connection_for_write
    monkeypatch.setattr(current_app._get_current_object(), "connection_for_write", lambda: connect(url))
    monkeypatch.setattr(broker, "REPEAT_SECONDS", 0)
    throttle = broker.WakeupThrottle()
    assert broker.backlog() == 0
    with connect(url) as connection:
        for _ in range(10):
            with throttle.sweeping():
                tasks.prune_deliveries.apply_async(connection=connection)
    assert broker.backlog() == 1
