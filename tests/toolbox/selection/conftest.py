import pytest

from tests.toolbox.selection.desk import put
from toolbox.selection import files, local


@pytest.fixture(scope="session")
def model_files(tmp_path_factory):
    try:
        return files.from_hub(tmp_path_factory.mktemp("download") / "note")
    except files.ModelUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture
def model(model_files, monkeypatch):
    """The real model, and patience enough for a busy machine."""
    monkeypatch.setattr(local, "WAIT_SECONDS", 60)


@pytest.fixture
def desk(api, cast):
    """An agent's client, with the toolset `desk` set."""
    put(api(cast.publisher))
    return api(cast.agent)


@pytest.fixture
def fresh_process(monkeypatch, tmp_path):
    """Makes selection start from nothing, with the model in this folder."""

    def start(folder):
        selectors = local.SelectorCache(folder, tmp_path / "note")
        monkeypatch.setattr(local, "selector_cache", lambda: selectors)
        return selectors

    return start
