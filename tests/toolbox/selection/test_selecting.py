import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from access.accounts import actions as accounts
from audit.models import Entry
from rights.erasure.actions import erase_before
from tests.data import ROOT
from tests.toolbox.selection.desk import TOOLS, correct, put, select
from toolbox.selection import actions, local
from toolbox.selection.models import Correction, Pick

PARCEL = "Where is my package? It should have come on Monday"


@pytest.mark.parametrize(
    ("words", "tool"),
    [
        (PARCEL, "track_parcel"),
        ("The kettle is broken and I want my money back", "issue_refund"),
        ("I can't log in any more", "reset_password"),
        ("We moved house, please deliver to the new place", "changeAddress"),
        ("Who painted the Sistine Chapel?", "ask_human"),
        ("How long should I boil an egg?", "ask_human"),
        ("???", "ask_human"),
    ],
)
def test_it_chooses_the_tool_that_fits_or_a_person(model, desk, words, tool):
    answer = select(desk, words)
    assert answer["choice"] == tool
    assert 0.5 < answer["confidence"] <= 1
    shares = [each["probability"] for each in answer["candidates"]]
    assert len(shares) == 5
    assert shares == sorted(shares, reverse=True)
    assert {each["name"] for each in answer["candidates"]} < {each["name"] for each in TOOLS}


def test_k_bounds_the_candidates_and_leaves_their_probabilities(model, desk):
    everything = select(desk, PARCEL, k=50)["candidates"]
    assert sum(each["probability"] for each in everything) == pytest.approx(1, abs=1e-4)
    assert select(desk, PARCEL, k=2)["candidates"] == everything[:2]


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({}, "/request"),
        ({"request": " "}, "/request"),
        ({"request": 5}, "/request"),
        ({"request": "a\0b"}, "/request"),
        ({"request": "x" * 100_001}, "/request"),
        ({"request": "x", "k": 0}, "/k"),
        ({"request": "x", "k": "5"}, "/k"),
        ({"request": "x", "top": 5}, "/top"),
    ],
)
def test_a_bad_body_is_located(desk, body, pointer):
    response = desk.post("/toolsets/desk/select", json=body)
    assert (response.status_code, [each["pointer"] for each in response.json()["errors"]]) == (422, [pointer])


def test_an_empty_toolset_asks_a_person(api, cast, desk):
    put(api(cast.publisher), [])
    assert select(desk, PARCEL) == {"choice": "ask_human", "confidence": 1, "candidates": []}


@pytest.mark.parametrize("tools", [[{"name": "_"}], [{"name": "a", "examples": ["!", "x", "X"]}, {"name": "b"}]])
def test_tools_with_next_to_no_text_still_give_numbers(model, api, cast, desk, tools):
    put(api(cast.publisher), [{"description": ""} | each for each in tools])
    answer = select(desk, "日本語 " * 20_000)
    assert sum(each["probability"] for each in answer["candidates"]) == pytest.approx(1, abs=1e-4)


def test_a_changed_tool_counts_on_the_next_call_and_costs_only_its_own_text(model, api, cast, desk, monkeypatch):
    assert select(desk, "Will it rain tomorrow?")["choice"] == "ask_human"
    encoder, _ = local.selector_cache()._load()
    encoded, tokenizer = [], encoder._tokenizer

    class Watched:
        def encode(self, text, **options):
            encoded.append(text)
            return tokenizer.encode(text, **options)

    monkeypatch.setattr(encoder, "_tokenizer", Watched())
    put(api(cast.publisher), [*TOOLS[1:], TOOLS[0] | {"description": "The weather forecast: rain or sun."}])
    assert select(desk, "Will it rain tomorrow?")["choice"] == "issue_refund"
    assert encoded == ["The weather forecast: rain or sun.", "Will it rain tomorrow?"]


def test_a_correction_teaches_like_requests_and_outlives_a_new_put(model, api, cast, desk):
    publisher, like = api(cast.publisher), "Is my blue widget still stuck at the depot"
    correct(publisher, "The blue widget is stuck at the depot", "get_invoice")
    assert select(desk, like)["choice"] == "get_invoice"
    correct(publisher, "the blue widget is stuck at the depot!", "track_parcel")
    put(publisher, TOOLS[::-1])
    assert select(desk, like)["choice"] == "track_parcel"
    assert Correction.objects.count() == 1


def test_a_correction_overrules_another_tools_example(model, api, cast, desk):
    put(api(cast.publisher), [TOOLS[0] | {"examples": ["stop charging me"]}, *TOOLS[1:]])
    assert select(desk, "Stop charging me")["choice"] == "issue_refund"
    correct(api(cast.publisher), "Stop charging me", "cancel_subscription")
    assert select(desk, "Stop charging me")["choice"] == "cancel_subscription"


def test_it_learns_that_no_tool_fits(model, api, cast, desk):
    words = "Can I get a tax refund from the government?"
    assert select(desk, words)["choice"] == "issue_refund"
    correct(api(cast.publisher), words, None)
    assert select(desk, "How do I get a tax refund from the government")["choice"] == "ask_human"
    assert select(desk, "Please refund my order")["choice"] == "issue_refund"


def test_the_built_in_toolset_holds_what_the_token_may_call(model, api, cast, agent):
    assert select(agent, "May this payment go out?", "decisions")["choice"] == "decide_payments"
    token = accounts.issue_token(cast.agent, actor="tests", only=["ruleset:other"])
    agent.headers["Authorization"] = f"Bearer {token}"
    assert select(agent, "May this payment go out?", "decisions")["candidates"] == []
    put(api(cast.publisher))
    assert agent.post("/toolsets/desk/select", json={"request": PARCEL}).status_code == 404
    assert api(cast.publisher).put("/toolsets/decisions", json={"tools": []}).status_code == 422


def test_users_words_are_bounded_erasable_and_never_audited(model, api, cast, desk, monkeypatch):
    monkeypatch.setattr(actions, "KEPT_PICKS", 3)
    monkeypatch.setattr(actions, "TRIM_EVERY", 1)
    for number in range(5):
        select(desk, f"Zebedee {number}")
    assert sorted(Pick.objects.values_list("request", flat=True)) == ["Zebedee 2", "Zebedee 3", "Zebedee 4"]
    correct(api(cast.publisher), "Zebedee 4", "get_invoice")
    assert "Zebedee" not in str(list(Entry.objects.values()))
    erase_before(timezone.now() - timedelta(days=1))
    assert select(desk, "Zebedee 4")["choice"] == "get_invoice"
    erase_before(timezone.now())
    assert (Pick.objects.count(), Correction.objects.count()) == (0, 0)
    assert select(desk, "Zebedee 4")["choice"] == "ask_human"


def test_while_it_prepares_callers_come_back_and_decisions_go_on(
    model_files, desk, agent, fresh_process, monkeypatch, caplog
):
    selectors, go = fresh_process(model_files.tokenizer.parent), threading.Event()
    load = selectors._load
    monkeypatch.setattr(selectors, "_load", lambda: go.wait(60) and load())
    monkeypatch.setattr(local, "WAIT_SECONDS", 0)
    selectors._progress_file.write_text("40")
    call = {"json": {"request": PARCEL}, "headers": {"Idempotency-Key": "one"}}
    early = desk.post("/toolsets/desk/select", **call)
    assert (early.status_code, early.headers["Retry-After"], early.json()["percent"]) == (503, "1", 40)
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
    assert agent.post("/decisions/payments", json={"amount": 1}).status_code == 200
    go.set()
    monkeypatch.setattr(local, "WAIT_SECONDS", 60)
    assert desk.post("/toolsets/desk/select", **call).json()["choice"] == "track_parcel"


def test_a_missing_model_is_named_and_found_once_it_is_there(model, model_files, desk, fresh_process, tmp_path):
    def ask():
        response = desk.post("/toolsets/desk/select", json={"request": PARCEL})
        selectors._ended["desk"].ended -= local.SECONDS_BETWEEN_TRIES
        return response

    selectors = fresh_process(tmp_path)
    missing = ask()
    assert (missing.status_code, missing.headers.get("Retry-After")) == (503, None)
    assert "RULEWRIGHT_SELECTOR_MODEL" in missing.json()["detail"]
    (tmp_path / "tokenizer.json").symlink_to(model_files.tokenizer)
    (tmp_path / "model.onnx").write_text("cut short")
    assert "damaged" in ask().json()["detail"]
    (tmp_path / "model.onnx").write_bytes(model_files.weights.read_bytes())
    assert ask().json()["choice"] == "track_parcel"


def python(code, **env):
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=os.environ | env, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.slow
def test_a_web_process_loads_no_model_library_until_it_selects():
    code = """
import sys, rulewright.asgi, rulewright.urls
print("loaded:", {"onnxruntime", "tokenizers", "huggingface_hub", "toolbox.selection.scoring"} & set(sys.modules))
"""
    assert "loaded: set()" in python(code)


@pytest.mark.slow
def test_without_the_hub_the_error_says_what_to_do(tmp_path):
    code = f"import pathlib, toolbox.selection.files as f; f.from_hub(pathlib.Path({str(tmp_path)!r}, 'note'))"
    assert "set RULEWRIGHT_SELECTOR_MODEL" in python(code, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")


@pytest.mark.slow
def test_two_processes_share_one_download_which_notes_its_progress(model_files, tmp_path):
    code = f"""
import pathlib, toolbox.selection.files as files
class Note(pathlib.Path):
    def write_text(self, text):
        print("percent", text)
print(files.from_hub(Note({str(tmp_path)!r}, "note")).weights.stat().st_size)
"""
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: python(code, HF_HUB_CACHE=str(tmp_path)), range(2)))
    assert all(str(model_files.weights.stat().st_size) in each for each in outputs), outputs
    assert sorted("percent 100" in each for each in outputs) == [False, True], outputs
