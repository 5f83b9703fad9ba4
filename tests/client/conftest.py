import pytest
from rulewright_client import Client

from tests.services import free_port
from toolbox.selection import files


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def client(server):
    with Client(server.url, server.tokens["agent"], trust_env=False) as made:
        yield made


@pytest.fixture
def away():
    """A client whose server does not run."""
    with Client(f"http://127.0.0.1:{free_port()}", "token", retries=0, trust_env=False) as made:
        yield made


@pytest.fixture(scope="session")
def selector(tmp_path_factory):
    """Puts the selector's model in the cache, where the server finds it."""
    try:
        files.from_hub(tmp_path_factory.mktemp("download") / "note")
    except files.ModelUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture
def vote(server):
    """`vote(id)` approves. `vote(id, amount=5)` amends first, and `vote(id, "reject", "Why")` rejects."""
    first, second = server.api("approver1"), server.api("approver2")

    def cast(id, verdict="approve", comment="", **changes):
        body = {"comment": comment}
        if changes:
            amended = first.post(f"/approvals/{id}/amend", json={"changes": changes, "comment": "Changed"})
            assert amended.is_success, amended.text
            body["revision"] = amended.json()["revision"]
        voted = second.post(f"/approvals/{id}/{verdict}", json=body)
        assert voted.is_success, voted.text

    return cast
