import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dmn import Error
from tests.toolbox.selection.desk import TOOLS, correct, put, select
from toolbox.selection import labels
from toolbox.selection.choices import Menu, Option, Ranking
from toolbox.selection.models import Correction, Pick
from toolbox.selection.report import Confusion, Labelled, ToolScore, measure


def test_every_figure_of_a_report():
    menu = Menu([Option("pay", "", ["Known one"], high_risk=True, size=30), Option("look", "", size=10)], ["odd"])
    answers = {
        "a": Ranking("pay", 0.9, [("pay", 0.9)]),
        "b": Ranking("pay", 0.9, [("pay", 0.9)]),
        "c": Ranking(None, 0.6, [("look", 0.5)]),
        "d": Ranking(None, 0.6, [("look", 0.5)]),
    }
    rows = [("a", "pay"), ("b", "look"), ("c", "look"), ("d", None), ("known  ONE!", "pay"), ("Odd", None)]
    report = measure(menu, [Labelled(*row) for row in rows], lambda text, k: answers[text], 1)
    assert (report.scored, report.left_out, report.accuracy, report.top_1) == (4, 2, 0.5, 0.6667)
    assert (report.asked_rightly, report.asked_needlessly) == (1, 0.3333)
    assert (report.calibration_error, report.prompt_saved) == (0.25, 0.5)
    assert report.tools == [ToolScore("look", 2, 0, 0.5), ToolScore("pay", 1, 1, 1)]
    assert report.confusions == [Confusion("look", "pay", 1, "b"), Confusion("look", None, 1, "c")]
    assert report.risky == report.confusions[:1]


def test_the_route_leaves_out_what_was_learned_and_keeps_nothing(model, api, cast, desk):
    publisher = api(cast.publisher)
    correct(publisher, "My box is late", "track_parcel")
    rows = [("my box is late", "track_parcel"), ("Refund my order", "get_invoice"), ("Sing a song", None)]
    body = {"requests": [{"request": request, "tool": tool} for request, tool in rows], "k": 2}
    report = publisher.post("/toolsets/desk/report", json=body).json()
    assert (report["scored"], report["left_out"], report["asked_rightly"]) == (2, 1, 1)
    assert [each["picked"] for each in report["risky"]] == ["issue_refund"]
    assert (Pick.objects.count(), Correction.objects.count()) == (0, 1)
    body["requests"][1]["tool"] = "typo"
    assert publisher.post("/toolsets/desk/report", json=body).json()["errors"][0]["pointer"] == "/requests/1/tool"


@pytest.mark.parametrize(
    "text",
    [
        'request,tool\n"Late, again",track_parcel\nSing,ask_human',
        "My tests\n\nTool;Request\nTrack Parcel;Late, again\n;\nAsk human;Sing\n",
    ],
)
def test_a_file_is_read_as_people_save_it(text):
    assert labels.read(text.encode(), "a.CSV", ["track_parcel"]) == [
        ("Late, again", "track_parcel"),
        ("Sing", "ask_human"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nc,d", "headings"),
        ("request,tool\nx,nope", "Cell B2"),
        ("request,tool\nx,", "Cell B2"),
        ("request,tool\nx,y,a", "Row 2"),
    ],
)
def test_a_bad_file_is_located(text, message):
    with pytest.raises(Error, match=message):
        labels.read(text.encode(), "a.csv", ["a"])


def test_the_pages_try_correct_report_and_delete(model, browse, cast, desk):
    words, publisher, url = "<b>My box</b>\nis late", browse(cast.publisher), "/toolsets/desk/selection/"
    select(desk, words)
    assert "&lt;b&gt;My box" in browse(cast.auditor).get(url).text
    # A browser sends a line break as two characters.
    correction = {"request": words.replace("\n", "\r\n"), "tool": "get_invoice"}
    assert browse(cast.author).post(f"{url}teach", correction).status_code == 403
    assert "Corrected to get_invoice" in publisher.post(f"{url}teach", correction, follow=True).text
    assert "<h2>get_invoice</h2>" in publisher.post(url, {"request": words}).text
    file = SimpleUploadedFile("a.csv", b"request,tool\nRefund my order,issue_refund\nmy BOX,none\n")
    assert "Cell B3" in publisher.post(f"{url}report/", {"file": file, "k": 2}).text
    assert publisher.post(f"{url}teach", correction | {"forget": ""}).status_code == 302
    assert (Pick.objects.count(), Correction.objects.count()) == (0, 0)


def test_an_example_of_a_tool_that_is_gone_is_not_used(model, api, browse, cast, desk):
    correct(api(cast.publisher), "Zebedee", "issue_refund")
    put(api(cast.publisher), TOOLS[1:])
    assert select(desk, "Zebedee")["choice"] == "ask_human"
    assert "the tool is gone" in browse(cast.author).get("/toolsets/desk/selection/learned/").text
