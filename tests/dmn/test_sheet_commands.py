"""The commands and `dmn.load`, on a sheet that has two readings."""

import json
import shlex

import pytest

import dmn
from dmn.commands import main

GRID = "Tier,UK,EU,US\nGold,0.1,0.12,0.15\nSilver,0.05,0.08,0.1\nBronze,0,0.01,0.02\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(GRID)
    (tmp_path / "b.csv").write_text(GRID.replace("0.08", "0.09"))
    return tmp_path


@pytest.mark.parametrize("words", ["convert a.csv a.dmn", "analyze a.csv", "diff a.csv b.csv", "evaluate a.csv"])
def test_a_command_refuses_with_the_question_and_takes_the_answer(words, folder, capsys):
    name, *arguments = words.split()
    assert (main(name, arguments), (folder / "a.dmn").exists()) == (1, False)
    printed = capsys.readouterr()
    [question] = json.loads(printed.out)["questions"]
    assert all(choice["rules"][0] in printed.err for choice in question["choices"])
    layout = shlex.split(printed.err.rpartition("--layout")[2])[0].replace("CHOICE", "crosstab")
    facts = ["--facts", '{"Tier": "Gold", "Column": "EU"}'] if name == "evaluate" else []
    assert main(name, [*arguments, *facts, "--layout", layout]) == 0


def test_load_raises_the_question_and_takes_the_answer():
    with pytest.raises(dmn.Error) as raised:
        dmn.load("a.csv")
    model = dmn.load("a.csv", {"answers": {raised.value.questions[0].id: "crosstab"}})
    facts = dict(zip((fact.name for fact in model.definitions.facts), ["Silver", "EU"], strict=True))
    assert str(model.evaluate(facts).result) == "0.08"


def test_a_layout_is_refused_for_a_dmn_file(folder, capsys):
    (folder / "a.dmn").write_bytes(dmn.write(dmn.Definitions()))
    assert main("convert", ["a.dmn", "a.xlsx", "--layout", "{}"]) == 1
    assert "only for reading a spreadsheet" in capsys.readouterr().err
    with pytest.raises(dmn.Error, match="only for a spreadsheet"):
        dmn.load("a.dmn", {"answers": {}})
