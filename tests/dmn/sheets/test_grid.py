"""What the readers of every layout ask of a sheet's cells."""

from dmn.formats.sheets import read_text
from dmn.formats.sheets.grid import filled_down, grouped
from dmn.formats.sheets.native import blocks


def test_a_run_of_filled_columns_ends_at_the_first_gap():
    sheet = read_text("a,b,,d\n")
    assert [sheet.filled_from(1, column) for column in (1, 3, 4)] == [[1, 2], [], [4]]


def test_an_empty_text_takes_the_nearest_one_above_it():
    assert filled_down(["", "gold", "", "", "silver", ""]) == ["", "gold", "gold", "gold", "silver", "silver"]


def test_groups_keep_the_order_of_their_items():
    assert list(grouped([("b", 1), ("a", 2), ("b", 3)]).items()) == [("b", [1, 3]), ("a", [2])]


def test_a_title_of_our_own_is_known_in_any_spelling():
    assert [blocks.title_in(text) for text in ("HIT_POLICY:", "test  cases", "Fee")] == ["Hit policy", "Test cases", ""]
