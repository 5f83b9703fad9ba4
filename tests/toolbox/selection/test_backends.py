import pytest

from audit.models import Entry
from tests.toolbox.selection.desk import TOOLS, correct, put, select
from tests.toolbox.selection.services import Service
from toolbox.selection.models import Backend, Pick

KEY = "sk-very-secret"
both = pytest.mark.parametrize("kind", ["openai", "systemone"])


@pytest.fixture
def service():
    with Service() as running:
        yield running


@pytest.fixture
def choose(browse, cast, service):
    def post(kind, status=302, **changes):
        fields = {"kind": kind, "url": f"{service.url}/v1/", "key": KEY, "max_choices": 255, "seconds": 20}
        response = browse(cast.admin).post("/selection/", fields | changes)
        assert response.status_code == status, response.text
        return response

    return post


@both
def test_a_service_chooses_with_no_local_model(desk, service, choose, kind, fresh_process, tmp_path):
    fresh_process(tmp_path)
    choose(kind)
    answer = select(desk, "My receipt, please", k=2)
    assert (answer["choice"], answer["confidence"], len(answer["candidates"])) == ("get_invoice", 0.7, 2)
    assert answer["candidates"][0] == {"name": "get_invoice", "probability": pytest.approx(0.7 / 0.95)}
    assert service.offered == [*(tool["name"] for tool in TOOLS), "ask_human"]
    assert service.calls[-1][0] == f"Bearer {KEY}"
    service.favourite = "ask_human"
    answer = select(desk, "Sing", k=9)
    assert (answer["choice"], len(answer["candidates"])) == ("ask_human", len(TOOLS))


def test_a_refusal_asks_a_person(desk, service, choose):
    choose("openai")
    service.declines = True
    assert select(desk, "Something dreadful") == {"choice": "ask_human", "confidence": 0, "candidates": []}


@pytest.mark.slow
@both
def test_too_many_tools_are_cut_to_a_shortlist(model, api, cast, desk, service, choose, kind):
    choose(kind)
    put(api(cast.publisher), [*({"name": f"spare{n}", "description": "A spare part"} for n in range(249)), *TOOLS])
    assert select(desk, "My receipt, please")["choice"] == "get_invoice"
    assert len(service.offered) == 255


def test_corrections_are_heeded_and_never_sent(api, cast, desk, service, choose):
    choose("systemone")
    correct(api(cast.publisher), "Zebedee's box is late", "track_parcel")
    assert select(desk, "zebedee's box is late.")["choice"] == "track_parcel"
    assert select(desk, "Another thing")["choice"] == "get_invoice"
    assert "zebedee" not in str(service.calls).lower()


def test_a_failure_is_an_error_and_never_a_pick(desk, service, choose, caplog):
    choose("systemone")
    odd = '{"answers": {"tool": {"type": "choice", "choice": "%s", "probabilities": {"%s": %s}}}}'
    for instead, expected in [
        ((429, "{}"), (503, "7")),
        ((500, KEY), (503, "7")),
        ((401, KEY), (502, None)),
        ((307, ""), (502, None)),
        ((200, "<html>"), (502, None)),
        ((200, '{"answers": []}'), (502, None)),
        ((200, odd % ("drop_tables", "drop_tables", 1)), (502, None)),
        ((200, odd % ("get_invoice", "get_invoice", 40)), (502, None)),
    ]:
        service.instead = instead
        response = desk.post("/toolsets/desk/select", json={"request": "My receipt"})
        assert (response.status_code, response.headers.get("Retry-After")) == expected, instead
        assert KEY not in response.text + caplog.text
        logged = caplog.records[-1]
        assert (logged.levelname, logged.message) == ("WARNING" if expected[1] else "ERROR", response.json()["detail"])
    service.hangs = True
    Backend.objects.update(seconds=1)
    assert "within 1 s" in desk.post("/toolsets/desk/select", json={"request": "My receipt"}).json()["detail"]
    assert not Pick.objects.exists()


def test_the_key_is_never_shown_and_goes_only_where_it_was_meant(browse, cast, service, choose):
    service.instead = 401, "{}"
    refused = choose("openai", 200).text
    assert ("refused the key" in refused, KEY in refused, Backend.current().is_local) == (True, False, True)
    service.instead = None
    choose("openai")
    choose("openai", key="", seconds=5)
    assert Backend.current().key == KEY
    assert KEY not in browse(cast.admin).get("/selection/").text + str(list(Entry.objects.values()))
    with Service() as other:
        choose("systemone", key="", url=other.url)
        assert [header for header, _ in other.calls] == [None]


@pytest.mark.parametrize(
    "url", ["127.0.0.1:{}", "ftp://127.0.0.1:{}", "http://a:b@127.0.0.1:{}", "http://127.0.0.1:{}?k=1"]
)
def test_a_bad_address_is_refused_uncalled(service, choose, url):
    assert "errorlist" in choose("systemone", 200, url=url.format(service.server_port)).text
    assert not service.calls
