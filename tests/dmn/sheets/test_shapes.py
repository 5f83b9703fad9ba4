"""Crosstabs, rules as columns, and the layouts of the DMN standard."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmn
from dmn.formats.sheets import ColumnLayout, Layout, TableLayout
from tests.dmn.sheets.books import reading, table_of
from tests.dmn.sheets.drawings import answered, choices_of, drawn, rules_of

MATRIX = drawn("""
    Fee by size and zone | < | < | <

    Size  | North | South | West
    small | 1     | 2     | 3
    large | 4     | -     | 6
""")
FEES = ["tier | amount -> fee", "gold | > 10 -> 1", "gold | <= 10 -> 2", "silver | - -> 3"]


def test_a_grid_that_could_be_a_list_is_asked_about():
    [question] = reading(MATRIX).questions
    assert (question.id, question.cells[0]) == ("Sheet1/shape", "A3")
    assert [(choice.id, choice.rules[0]) for choice in question.choices] == [
        ("crosstab", "If Size is small and zone is North, then Fee is 1."),
        ("rows", "If Size is small and North is 1 and South is 2, then West is 3."),
    ]
    with pytest.raises(dmn.Error, match=r"cell A3: How is .* Answer `Sheet1/shape` with `crosstab`"):
        reading(MATRIX).model()


def test_a_dash_in_a_crosstab_is_no_rule():
    model = dmn.Model(answered(MATRIX, "crosstab").model())
    outcomes = [model.evaluate({"Size": "large", "zone": zone}) for zone in ("West", "South")]
    assert [(one.result, one.matched) for one in outcomes] == [(6, True), (None, False)]


def test_a_grid_of_words_may_have_the_same_values_on_both_edges():
    assert rules_of("Impact,Low,High\nLow,A,B\nHigh,C,D", "crosstab")[3] == "High | Low -> C"


@pytest.mark.parametrize(
    ("content", "choices", "rule"),
    [
        ("Tier,UK,EU,US\nGold,Free,Free,Free\nSilver,4,5,6", ["zero"], "Gold | UK -> 0"),
        ("Tier,UK,EU,US\nGold,1,2,POA\nSilver,4,5,POA", ["skip"], "Gold | UK -> 1"),
        ("Tier,UK,EU,US\nGold,0,12%,10%\nSilver,0,8%,5%", [], "Gold | UK -> 0"),
        ("#,Tier,UK,EU\n1,Gold,5,6\n2,Silver,6,7", [], "Gold | UK -> 5"),
        ("Amount,Shop,IT\n< 9,Manager,Lead\n>= 9,Director,Head", [], "< 9 | Shop -> Manager"),
    ],
)
def test_a_grid_is_known_whatever_it_holds(content, choices, rule):
    assert rules_of(content, "crosstab", *choices)[1] == rule


@pytest.mark.parametrize("lines", ["Discount,10%,5%", "Region,EU,US\nApprover,Lead,Head"])
def test_headings_down_the_side_may_make_each_column_a_rule(lines):
    assert rules_of(f"Tier,Gold,Silver\n{lines}", "columns")[2].startswith("Silver ")


def test_a_crosstabs_limits_take_the_heading_above_them():
    content = "Age,,Habit,\nFrom,To,Smoker,Other\n18,30,20,10\n31,50,35,18"
    assert rules_of(content, "crosstab")[:2] == ["Age | Age | Habit -> Result", ">= 18 | <= 30 | Smoker -> 20"]


def test_grids_under_each_other_are_sections():
    content = "Slow,,\nSize,UK,EU\nS,1,2\nL,3,4\n\nFast,,\nSize,UK,EU\nS,5,6\nL,7,8"
    assert rules_of(content, "crosstab", "condition")[1::4] == ["Slow | S | UK -> 1", "Fast | S | UK -> 5"]


def test_a_crosstab_takes_names():
    assert rules_of(MATRIX, "crosstab", top="Region", result="Price")[0] == "Size | Region -> Price"
    with pytest.raises(dmn.Error, match="cell B3: `size` is given twice"):
        rules_of(MATRIX, "crosstab", top="size")


def test_a_wrong_answer_is_a_located_error_and_leaves_the_question_open():
    found = answered(MATRIX, "diagonal")
    assert len(found.questions) == 1
    with pytest.raises(dmn.Error, match=r"cell A3: `diagonal` is no answer to `Sheet1/shape`. Use one of: crosstab"):
        found.model()


def test_the_layout_that_was_used_gives_the_same_model():
    found = answered(MATRIX, "crosstab")
    assert reading(MATRIX, Layout(tables=found.tables)).model() == found.model()
    assert reading(MATRIX, Layout(tables=reading(MATRIX).tables)).questions


def test_stated_roles_mean_a_rule_in_each_row():
    table = TableLayout(columns=[ColumnLayout(column="B", role="output")])
    assert rules_of("a,b,c\nx,1,2\ny,3,4", tables=[table])[0] == "a -> b | c"


CROSSTABS = {
    "empty corner": (",S,L\nEU,1,2\nUS,3,4", [], ["Row | Column -> Result", "EU | S -> 1"]),
    "both names in the corner": ("Zone \\ Size,S,L\nEU,1,2\nUS,3,4", [], ["Zone | Size -> Result", "EU | S -> 1"]),
    "numbers on top": ("Grade,6,12\nA,1,2\nB,3,4", ["crosstab"], ["Grade | Column -> Result", "A | 6 -> 1"]),
    "ranges on both": ("Age,0-5,6+\n< 30,1,2\n>= 30,3,4", [], ["Age | Column -> Result", "< 30 | [0..5] -> 1"]),
    "words inside": (
        "Harm,Rare,Often\nMinor,ignore,watch\nMajor,watch,stop",
        ["crosstab"],
        ["Harm | Column -> Result", "Minor | Rare -> ignore"],
    ),
    "ticks": (",Edit,View\nguest,,x\nstaff,x,x", [], ["Row | Column -> Result", "guest | Edit -> false"]),
    "two facts at the side": (
        "Zone,Weight,Post,Express\nEU,< 5,1,2\nEU,>= 5,3,4\nUS,< 5,5,6",
        ["crosstab"],
        ["Zone | Weight | Column -> Result", "EU | < 5 | Post -> 1"],
    ),
    "limits at the side": (
        "Kg from,Kg to,EU,US\n0,4,1,2\n5,9,3,4",
        ["crosstab"],
        ["Kg | Kg | Column -> Result", ">= 0 | <= 4 | EU -> 1"],
    ),
    "two facts on top": (
        ",EU,,US,\nTier,1,2,1,2\ngold,5,6,7,8\nsilver,1,2,3,4",
        ["crosstab"],
        ["Tier | Column 1 | Column 2 -> Result", "gold | EU | 1 -> 5"],
    ),
    "several results": (
        drawn("Tier | EU | < | US | <\n^ | Fee | Van | Fee | Van\ngold | 5 | a | 7 | b\nsilver | 1 | b | 3 | a"),
        ["crosstab-lower-results"],
        ["Tier | Column -> Fee | Van", "gold | EU -> 5 | a"],
    ),
    "a title over the top": (
        drawn("Grade | Months | <\n^ | 6 | 12\n>= 5 | 1 | 2\n< 5 | 3 | 4"),
        [],
        ["Grade | Months -> Result", ">= 5 | 6 -> 1"],
    ),
    "a title beside the side": (
        drawn(" | | Size | <\n | | S | L\nZone | EU | 1 | 2\n^ | US | 3 | 4"),
        [],
        ["Zone | Size -> Result", "EU | S -> 1"],
    ),
    "sections and notes": (
        drawn(" | S | L | Notes\nStaff | < | <\nEU | 1 | 2 | x\nGuests | < | <\nEU | 3 | 4"),
        ["condition"],
        ["Section | Row | Column -> Result", "Staff | EU | S -> 1"],
    ),
}


@pytest.mark.parametrize("name", CROSSTABS)
def test_crosstabs(name):
    content, choices, first = CROSSTABS[name]
    assert rules_of(content, *choices)[:2] == first


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(2, 5), st.integers(2, 5), st.integers(0, 3), st.randoms(use_true_random=False))
def test_each_cell_of_a_crosstab_answers_for_its_row_and_column(height, width, margin, random):
    grid = {
        (f"row {'abcde'[y]}", f"top {'abcde'[x]}"): random.randrange(99) for y in range(height) for x in range(width)
    }
    rows, tops = (list(dict.fromkeys(key[side] for key in grid)) for side in (0, 1))
    lines = [["Kind", *tops], *([row, *(str(grid[row, top]) for top in tops)] for row in rows)]
    content = "\n" * margin + "\n".join("," * margin + ",".join(line) for line in lines)
    model = dmn.Model(answered(content, "crosstab").model())
    assert {key: model.evaluate(dict(zip(("Kind", "top"), key, strict=True))).result for key in grid} == grid


@pytest.mark.parametrize(
    ("picture", "cell"),
    [(" | S | L\nEU | 1 | 2\nUS | 3 | =A1", "C3"), ("U | 1 | 2 | 3\nage | 1 | 2 | 3\nfee | 1 | 2 | =A1", "D3")],
)
def test_a_fault_is_named_by_its_own_cell(picture, cell):
    with pytest.raises(dmn.Error, match=f"cell {cell}: "):
        reading(drawn(picture), Layout(answers={"Sheet1/results": "from fee"})).model()


SAME_RULES = {
    "numbered columns": ",Rule 1,Rule 2,Rule 3\ntier,gold,gold,silver\namount,> 10,<= 10,-\nfee,1,2,3",
    "named columns": ",big,small,other\ntier,gold,gold,silver\namount,> 10,<= 10,-\nfee,1,2,3",
    "marked columns": "If,tier,gold,gold,silver\n,amount,> 10,<= 10,-\nThen,fee,1,2,3",
    "columns in two parts": "Conditions,1,2,3\ntier,gold,gold,silver\namount,> 10,<= 10,-\nActions\nfee,1,2,3",
    "standard rows": """
        Fees | <
        U | tier         | amount ‖ fee   ‖ Why
        ^ | gold, silver |        ‖ 1,2,3 ‖ ^
        ===
        1 | gold         | > 10   ‖ 1     ‖ big
        2 | ^            | <= 10  ‖ 2     ‖
        3 | silver       |        ‖ 3     ‖
    """,
    "rules that are named by letters": """
        U | tier   | amount ‖ fee
        A | gold   | > 10   ‖ 1
        C | gold   | <= 10  ‖ 2
        F | silver | -      ‖ 3
    """,
    "markers above the hit policy": """
        Table | Input  | Input  | Output
        U     | tier   | amount | fee
        1     | gold   | > 10   | 1
        2     | gold   | <= 10  | 2
        3     | silver |        | 3
    """,
    "markers above named rules": ",If,If,Then\nU,tier,amount,fee\nbig,gold,> 10,1\nsmall,gold,<= 10,2\nrest,silver,,3",
    "a hit policy in words": "Hit policy: unique,tier,amount,fee\nbig,gold,> 10,1\nsmall,gold,<= 10,2\nrest,silver,,3",
    "the Camunda converter's header": """
        Hit policy | Input  | Input   | Output
                   | Tier   | Sum     | Fee     | Notes
                   | feel   | feel    |
                   | tier   | amount  | fee
        UNIQUE     | string | integer | integer
                   | gold   | > 10    | 1       | big
                   | gold   | <= 10   | 2
                   | silver |         | 3
    """,
    "hit policy at the foot": """
        Fees
        tier   | gold, silver ‖ gold | <     | silver
        amount |              ‖ > 10 | <= 10 |
        ===
        fee    | 1,2,3        ‖ 1    | 2     | 3
        ===
        Why    |              ‖ big  |       |
        U      | <            ‖ 1    | 2     | 3
    """,
    "named rules at the foot": """
        tier   ‖ gold | <     | silver
        amount ‖ > 10 | <= 10 | -
        ===
        fee    ‖ 1    | 2     | 3
        U      ‖ big  | small | other
    """,
    "hit policy at the head": """
        Fees
        U      | 1    | 2     | 3
        tier   | gold | gold  | silver
        amount | > 10 | <= 10 | -
        fee    | 1    | 2     | 3
    """,
    "a tall title": """
        Fees   | <      | <   | v2
        ^      | ^      | ^   | Draft
        tier   | amount | fee | Notes
        gold   | > 10   | 1
        gold   | <= 10  | 2
        silver | -      | 3
    """,
}


@pytest.mark.parametrize("name", SAME_RULES)
def test_each_layout_gives_the_same_rules_and_asks_nothing(name):
    content = SAME_RULES[name]
    assert rules_of(drawn(content) if "|" in content else content) == FEES


def test_a_date_in_the_camunda_converters_header_has_a_time():
    content = "Input,Output\nDay,Fee\nfeel,feel\nday,fee\ndate,Money\n> 2027-01-01T10:00:00,1"
    assert rules_of(content) == ["day -> fee", "> date and time(2027-01-01T10:00:00) -> 1"]


SCRAPS = [
    "",
    "",
    "<",
    "^",
    "a",
    "b",
    "Fee",
    "U",
    "C+",
    "1",
    "2",
    "> 1",
    "1+",
    "-",
    "From",
    "To",
    "If",
    "Then",
    "Execute",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True))
def test_no_drawing_crashes_the_import_whatever_is_answered(random):
    scraps, width = random.sample(SCRAPS, random.randint(4, 10)), random.randint(2, 5)
    rows = [[random.choice(scraps) for _ in range(width)] for _ in range(random.randint(2, 6))]
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            # Only such merges as make rectangles.
            near = {"<": row[x - 1] if x else "^", "^": rows[y - 1][x] if y else "<"}.get(text)
            row[x] = "" if near in ("<", "^") or (text == "^" and row[x + 1 : x + 2] == ["<"]) else text
    line = random.choice(" ‖")
    content = drawn("\n".join(" | ".join(row).replace("|", line.strip() or "|", 1) for row in [*rows, ["z"]]))
    answers = {}
    while (found := reading(content, Layout(answers=answers))).questions:
        assert found.questions[0].id not in answers
        answers[found.questions[0].id] = random.choice(found.questions[0].choices).id
    assert bool(found.errors) != bool(found.definitions and dmn.Model(found.definitions))


@pytest.mark.parametrize(
    "picture",
    [
        "grade | fee\n===\nA | 3\nB | 2\nC | 1",
        "grade ‖ fee\n===\nA ‖ 30\nB ‖ 20\nC ‖ 10",
        "tier ‖ fee\n===\ngold ‖ 3\nsilver ‖ 2\nany ‖ 1",
        "A | age ‖ fee\n< 5 | 3 ‖ 1\n5 | 2 ‖ 2\n> 5 | 2 ‖ 3",
    ],
)
def test_double_lines_do_not_make_a_value_a_hit_policy(picture):
    found = rules_of(drawn(picture))
    assert (found[0].split()[0], len(found)) == (picture.split()[0], 4)


def test_two_crosstabs_on_a_sheet_are_asked_about_apart():
    content = "Cars\nGrade,12,24\nA,1,2\nB,3,4\n\nVans\nGrade,36,48\nA,5,6\nB,7,8"
    assert [question.id for question in reading(content).questions] == ["Cars/shape", "Vans/shape"]
    assert [one.name for one in answered(content, "crosstab", "crosstab").model().decisions] == ["Cars", "Vans"]


def test_columns_with_no_names_may_be_rows():
    content = "tier,gold,silver\nregion,EU,US\nfee,1,2"
    assert choices_of(content) == [["columns", "rows"]]
    assert rules_of(content, "columns") == ["tier | region -> fee", "gold | EU -> 1", "silver | US -> 2"]
    merged = drawn("tier | gold | < | silver\nregion | EU | US | Asia\nfee | 1 | 2 | 3")
    assert rules_of(merged, "columns")[::2] == ["tier | region -> fee", "gold | US -> 2"]


@pytest.mark.parametrize(
    "picture",
    [
        """
        P | age   ‖ Offer     | <
        ^ | ^     ‖ level     | rate
        ^ | >= 0  ‖ high, low |
        1 | >= 0  ‖ low       | 1
        2 | >= 60 ‖ high      | 2
        """,
        """
        age   | <     | >= 0      ‖ >= 0 | >= 60
        ===
        Offer | level | high, low ‖ low  | high
        ^     | rate  |           ‖ 1    | 2
        P     | <     | <         ‖ 1    | 2
        """,
    ],
)
def test_a_compound_result_with_priorities(picture):
    model = dmn.Model(reading(drawn(picture)).model())
    assert model.evaluate({"age": 70}).result == {"level": "high", "rate": 2}


def test_the_standard_crosstab_with_two_results():
    content = drawn("""
        Offers
        fee, van | <   | zone, size | < | <
        ^        | ^   | EU         | < | US
        ^        | ^   | S          | L | -
        age      | < 9 | 1, a       | 2, b | 3, c
        ^        | >=9 | 4, a       | <    | 6, c
    """)
    found = rules_of(content)
    assert (found[0], found[5:]) == (
        "age | zone | size -> fee | van",
        [">= 9 | EU | L -> 4 | a", ">= 9 | US | - -> 6 | c"],
    )


def test_named_rules_keep_their_names_and_allowed_values():
    table = table_of(drawn("F | age ‖ in ‖ Why\n^ | ‖ true,false ‖\nadult | >= 18 ‖ true ‖ x\nrest | ‖ false ‖ y"))
    assert ([rule.id for rule in table.rules], table.outputs[0].allowed) == (["adult", "rest"], "true, false")


def test_a_letter_above_names_with_no_double_line_is_asked_about():
    content = "F,age,fee\nadult,>= 18,2\nany age,-,1"
    assert choices_of(content) == [["policy", "fact"]]
    assert (rules_of(content, "policy")[0], rules_of(content, "fact")[0]) == ("age -> fee", "F | age -> fee")
    assert table_of(content.replace("F", "C+")).aggregation == "SUM"


def test_tables_of_each_shape_on_one_sheet():
    content = drawn("""
        Tier                     | | | | Rate
        U | spend   ‖ tier         | | tier ‖ gold | silver
        ===
        1 | < 100   ‖ silver       | | rate ‖ 0.2  | 0.1
        2 | >= 100  ‖ gold         | | U    ‖ 1    | 2
    """)
    assert dmn.Model(reading(content).model()).evaluate({"spend": 100}).result == Decimal("0.2")


@pytest.mark.parametrize("name", ["ExampleColumns.xlsx", "ExampleCrosstab.xlsx"])
def test_the_public_workbooks_of_other_shapes(shared_data, name):
    model = dmn.load(shared_data / "workbooks" / name)
    calls = [("Business", 10, "slow"), ("Private", 5, "sameday"), ("Private", 5, "slow"), ("Government", 1, "slow")]
    results = [
        model.evaluate(dict(zip(("Customer", "OrderSize", "Delivery"), one, strict=True))).result for one in calls
    ]
    assert (results, model.problems) == ([Decimal(one) for one in ("0.1", "0", "0.05", "0.15")], [])
