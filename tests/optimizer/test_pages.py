"""The pages of jobs."""

import pytest

from optimizer.actions import worker
from optimizer.kinds import KINDS
from optimizer.kinds.common.kind import EXAMPLES
from optimizer.models import Job
from optimizer.pictures.scales import ticks
from tests.optimizer.jobs import plan_of, post, pretend


@pytest.fixture
def author(browse, cast):
    return browse(cast.author)


def csv_of(client, url):
    return b"".join(client.get(f"{url}plan.csv").streaming_content).decode("utf-8-sig").splitlines()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "drawn"), [("scheduling", "<rect"), ("rostering", "duty hue"), ("routing", "<polyline")]
)
def test_an_example_is_solved_and_drawn(author, kind, drawn):
    text = (EXAMPLES / KINDS[kind].example_file).read_text()
    url = author.post("/jobs/new/", {"example": kind, f"{kind}-problem": text}).url
    worker.work()
    page = author.get(url).text
    assert drawn in page
    assert "style=" not in page
    assert len(csv_of(author, url)) > 3


def test_a_pasted_matrix_keeps_its_text_as_text(author):
    matrix = "\t<b>a</b>\t=1+1\nAna\t0,1\t\nBen\t5\t0,2"
    url = author.post("/jobs/new/", {"matrix": matrix, "objective": "minimize"}).url
    assert "Cancel the job" in author.get(url).text
    worker.work()
    page = author.get(url).text
    assert "<dd>0.3</dd>" in page
    assert "<b>" not in page
    assert csv_of(author, url) == ["resource,task,cost", "Ana,<b>a</b>,0.1", "Ben,'=1+1,0.2"]


def test_a_bad_paste_is_shown_again_with_its_fault(author):
    page = author.post("/jobs/new/", {"matrix": "\ta\tb\nAna\t1\tcheap\nBen\t2\t3"}).text
    assert "Cell C2: “cheap” is not a cost." in page
    assert "Ana\t1\tcheap" in page
    assert not Job.objects.exists()


def test_a_large_plan_is_cut_on_the_page_and_whole_in_the_file(api, author, cast, monkeypatch):
    tasks = [f"t{number}" for number in range(500)]
    problem = {"resources": ["all"], "tasks": tasks, "costs": [[1] * 500], "capacities": [500]}
    url = f"/jobs/{post(api(cast.agent), 'assignment', problem).json()['id']}/"
    pretend(monkeypatch, plan_of(("all", task) for task in tasks), 500)
    assert "the first 200 of 500 rows" in author.get(url).text
    assert len(csv_of(author, url)) == 501


def test_a_time_axis_has_round_steps():
    assert [ticks(end)[1:3] for end in (55, 930, 12)] == [[10, 20], [200, 400], [2, 4]]
    assert all(ticks(end)[-1] >= end and 2 <= len(ticks(end)) <= 7 for end in range(1300))
