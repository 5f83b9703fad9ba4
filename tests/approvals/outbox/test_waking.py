import pytest
from celery import current_app

from approvals import tasks
from rulewright import broker as waking


def test_new_work_goes_at_once_and_a_repeat_only_to_an_empty_broker():
    now, waiting = 0, 1
    pacer = waking.Pacer(lambda queue: waiting, lambda: now)

    def look(*messages):
        with pacer.look():
            return [message for message in messages if pacer.admits(message)]

    assert look("a") == ["a"]
    assert look("a", "b") == ["b"]
    now = 1000
    assert look("a", "b") == []
    now, waiting = 1005, 0
    assert look("a", "b") == ["a", "b"]
    assert look("a") == []
    assert look("a", "b") == ["b"]


@pytest.mark.filterwarnings("ignore:The ``noload`` loader")  # from kombu's own models
@pytest.mark.parametrize("broker", ["embedded", "redis"])
def test_a_broker_without_a_worker_does_not_fill_up(request, monkeypatch, tmp_path, broker):
    from rulewright.celery import app

    url = request.getfixturevalue("redis").url if broker == "redis" else f"sqla+sqlite:///{tmp_path}/broker"
    connect = app.connection_for_write
    monkeypatch.setattr(current_app._get_current_object(), "connection_for_write", lambda: connect(url))
    monkeypatch.setattr(waking, "REPEAT_SECONDS", 0)
    pacer = waking.Pacer()
    assert waking.backlog() == 0
    with connect(url) as connection:
        for _ in range(10):
            with pacer.look():
                tasks.prune_deliveries.apply_async(connection=connection)
    assert waking.backlog() == 1
