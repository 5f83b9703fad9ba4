"""A cost matrix as people paste it."""

from decimal import Decimal

import pytest

import dmn
from optimizer.pasted_matrix import read_matrix

COSTS = [[Decimal("6.5"), None], [1200, 7]]
NAMED = {"resources": ["Ana", "Ben"], "tasks": ["Weld", "Paint"], "costs": COSTS}


@pytest.mark.parametrize(
    "text",
    [
        "\tWeld\tPaint\r\nAna\t6.5\t\r\nBen\t1,200\t7\r\n",
        "Who;Weld;Paint\nAna;6,5;\nBen;1.200;7",
        'Who,Weld,Paint\nAna,6.5,x\nBen,"1,200",7',
        "Weld\tPaint\nAna\t€6,50\t-\nBen\t1\u00a0200\t7",
        "Costs for May\n\n\tWeld\tPaint\tTotal\nAna\t6.5\tN/A\t6.5\n\nBen\t1200\t7\t1207\nTotal\t1206.5\t7\t\nIn euros",
        "| | Weld | Paint |\n|---|---|---|\n| Ana | 6.5 | |\n| Ben | 1200 | 7 |",
        "     Weld  Paint\nAna  6.5   -\nBen  1200  7",
        "Weld Paint\nAna 6.5 -\nBen 1.2E+03 7",
        "\t\tWeld\tPaint\t\n\tAna\t6.5\t\t\n\tBen\t1200\t7\t",
    ],
)
def test_the_same_matrix(text):
    assert read_matrix(text) == NAMED


def test_names_are_optional():
    numbered = {"resources": ["Resource 1", "Resource 2"], "tasks": ["Task 1", "Task 2"]}
    assert read_matrix("6,5;\n1200;7") == NAMED | numbered
    assert read_matrix("Ana;6,5;\nBen;1200;7") == NAMED | {"tasks": numbered["tasks"]}
    assert read_matrix("Weld;Paint\n6,5;\n1200;7") == NAMED | {"resources": numbered["resources"]}
    assert read_matrix("\t5\t2\n3\t9\t1")["costs"] == [[None, 5, 2], [3, 9, 1]]
    assert read_matrix("\t101\t102\nAna\t6.5\t\nBen\t1200\t7") == NAMED | {"tasks": ["101", "102"]}
    assert read_matrix("\t1\t2\n1\t6.5\t\n2\t1200\t7", "both")["costs"] == COSTS


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (" \n", "Paste the costs"),
        ("1\t2\n3x\t4\n5\t6", "Cell A2: “3x” is not a cost"),
        ("1\t2\t3\n4\t5\n6\t7\t8", "Row 2: It has 2 cells"),
        ("a,b,c\nAna,6,5,7\nBen,8,9\nCy,1,2\nDi,3,4", "Row 2: It has 4 cells"),
        ("1,200\t3\n4\t5", "1,200 can be read in two ways"),
        ("\t1\t2\n1\t5\t6\n2\t7\t8", "names or costs"),
        ("\ta\tb\nAna\t#REF!\t1\nBen\t1\t2", "#REF!"),
        ("\ta\tb\nAna\t1\t1\n\t1\t2", "Cell A3: A name is missing"),
        ("Ana\tBen", "no costs"),
    ],
)
def test_what_is_unclear_is_refused(text, said):
    with pytest.raises(dmn.Error, match=said):
        read_matrix(text)
