"""What is asked about a table that has one rule in each row, and what is not."""

from datetime import time

import pytest

import dmn
from dmn.formats.sheets import ColumnLayout, Layout, TableLayout
from tests.dmn.sheets.books import reading
from tests.dmn.sheets.drawings import answered, choices_of, drawn, rules_of

GROUPED = "team,item,limit\nsales,hotel,200\n,taxi,50\nshop,boots,80\n,taxi,10"


def test_an_empty_cell_may_be_as_above_or_any():
    [question] = reading(GROUPED).questions
    assert (question.cells, [choice.rules[0] for choice in question.choices]) == (
        ["A3", "A5"],
        [
            "If team is sales and item is taxi, then limit is 50.",
            "If team is anything and item is taxi, then limit is 50.",
        ],
    )
    assert rules_of(GROUPED, "above")[2::2] == ["sales | taxi -> 50", "shop | taxi -> 10"]
    assert rules_of(GROUPED, "any")[2] == "- | taxi -> 50"


def test_an_answer_outlasts_new_rows_and_values():
    answers = {question.id: "above" for question in reading(GROUPED).questions}
    longer = "Limits\n\n" + GROUPED.replace("200", "250") + "\n,coat,5"
    assert reading(longer, Layout(answers=answers)).model().decisions[0].logic.rules[-1].when[0] == '"shop"'


def test_all_columns_are_asked_about_at_once():
    content = "team,item,boss\nsales,hotel,Lead\n,taxi,\nshop,,Head"
    assert choices_of(content) == [["above", "any"], ["above", "any"], ["above", "none"]]
    assert rules_of(content, "above", "any", "above")[2:] == ["sales | taxi -> Lead", "shop | - -> Head"]


@pytest.mark.parametrize(
    "content",
    [
        "tier,amount,fee\ngold,> 5,1\nsilver,> 5,2\n,,3",
        "tier,amount,fee\n,> 5,1\ngold,<= 5,2\n,< 0,3",
        "tier,amount,fee\ngold,> 5,1\ngold,,2",
        drawn('tier | amount | fee\n"gold" | > 5 | 1\n | < 0 | 2\nnot("gold") | 3 | 3'),
        "From,To,fee\n0,9,1\n10,,2",
        "tier,member,fee\ngold,yes,1\ngold,no,2\nsilver,yes,3\nsilver,no,4",
        "tier,years,fee\ngold,1,1\ngold,2,2\nsilver,1,3",
        "code,fee\nA,1\nB,2\nC,3",
        "a,b,c,Result\nx,1,2,3\ny,4,5,6",
        "member,student,free\nyes,no,no\nno,yes,yes",
        "tier,Min age,Max age,fee\ngold,0,17,1\nsilver,18,64,2",
        "offer,Start date,End date,off\nwinter,1-Jan-27,28-Feb-27,10%\nspring,1-Mar-27,31-May-27,15%",
        "kg von;kg bis;Preis\n0;2;4,90 €\n3;10;8,90 €",
        "Loan to value,rate\n60,1\n80,2",
    ],
)
def test_a_table_with_one_reading_asks_nothing(content):
    assert choices_of(content) == []
    assert reading(content).model()


def test_ditto_marks_and_ticks():
    assert rules_of("team,item,free\nsales,hotel,x\nditto,taxi,\n〃,bus,X")[1:] == [
        "sales | hotel -> true",
        "sales | taxi -> false",
        "sales | bus -> true",
    ]


def test_a_column_that_no_rule_needs_may_be_a_result():
    content = "weight,van,fee\n< 1,bike,1\n[1..5),car,2\n[5..9),car,3\n>= 9,lorry,4"
    assert choices_of(content) == [["from fee", "from van"]]
    assert rules_of(content, "from van")[0] == "weight -> van | fee"
    assert reading(content, Layout(tables=reading(content).tables)).questions


def test_headings_that_name_quantities_are_not_the_top_of_a_grid():
    assert choices_of("item,Discount,Fee\nbox,1,2\nbag,3,4") == [["from Fee", "from Discount"]]
    assert rules_of("item,Weight,Fee\nbox,1,2\nbag,3,4")[0] == "item | Weight -> Fee"


def test_a_price_may_stand_before_what_it_is_for():
    assert rules_of("Price,size,colour\n5,S,red\n9,L,red", "only Price")[:2] == [
        "size | colour -> Price",
        "S | red -> 5",
    ]
    assert rules_of("rate,amount\n0.1,> 10") == ["amount -> rate", "> 10 -> 0.1"]


@pytest.mark.parametrize(
    ("headings", "first"),
    [
        ("Over,But not over", "> 0 | <= 10"),
        ("Income over,Income up to", "> 0 | <= 10"),
        ("At least,Less than", ">= 0 | < 10"),
        ("Weight from,Weight below", ">= 0 | < 10"),
        ("Amount >=,Amount <", ">= 0 | < 10"),
        ("From (incl.),To (excl.)", ">= 0 | < 10"),
        ("Weight,,\n>,<=", "> 0 | <= 10"),
    ],
)
def test_a_heading_says_whether_its_limit_is_included(headings, first):
    assert rules_of(f"{headings},Fee\n0,10,5\n10,40,7\n40,,9")[1] == f"{first} -> 5"


def test_a_limit_that_is_not_available_is_named():
    content = "Min kg,Max kg,fee\n0,4,1\n5,n/a,2"
    assert reading(content).questions[0].cells == ["B3"]
    assert rules_of(content, "any")[2] == ">= 5 | - -> 2"


def test_one_limit_may_be_left_out_of_its_range():
    assert rules_of("Spend over,Off\n100,5\n500,9", "limit") == [
        "Spend | Spend -> Off",
        "> 100 | <= 500 -> 5",
        "> 500 | - -> 9",
    ]


@pytest.mark.parametrize(("choice", "rule"), [("from", ">= 60 | < 80"), ("up-to", "<= 60 | > 0"), ("exact", "60")])
def test_plain_scores_with_gaps_between_them_may_be_steps(choice, rule):
    assert rules_of("Score,Grade\n0,F\n60,C\n80,A", choice)[2] == f"{rule} -> C"
    assert choices_of("Score,Grade\n1,F\n2,C\n3,A") == []


@pytest.mark.parametrize(
    ("row", "name"),
    [
        ("** {} **,,,", "Section"),
        ("# {},,,", "Section"),
        ("--- {} ---,,,", "Section"),
        (",{},,", "Section"),
        ("{},,,from May", "Section"),
        ("Region: {},,,", "Region"),
        ("Region:,{},,", "Region"),
    ],
)
def test_a_section_is_known_however_it_is_set_off(row, name):
    content = f"item,qty,fee,Notes\n{row.format('North')}\npen,< 9,1,\n{row.format('South')}\npen,< 9,2,"
    assert rules_of(content, "condition") == [
        f"{name} | item | qty -> fee",
        "North | pen | < 9 -> 1",
        "South | pen | < 9 -> 2",
    ]


def test_a_block_about_the_sheet_is_no_table():
    content = "Owner,Finance\nVersion,3\n\ntier,fee\ngold,1\nsilver,2\n\nApproved by,Sales\nDate,2027-01-01"
    assert rules_of(content) == ["tier -> fee", "gold -> 1", "silver -> 2"]


def test_an_empty_cell_under_another_groups_bands_is_any_value():
    assert rules_of("tier,amount,fee\ngold,> 5,1\ngold,<= 5,2\nsilver,,3")[3] == "silver | - -> 3"
    assert choices_of("tier,amount,fee\ngold,> 5,1\nsilver,,3") == [["above", "any"]]


@pytest.mark.parametrize(("choice", "rule"), [("no", "false | B"), ("any", "- | B")])
def test_marks_in_a_condition_are_yes(choice, rule):
    assert rules_of("member,zone,fee\nx,A,1\n,B,2", choice)[1:] == ["true | A -> 1", f"{rule} -> 2"]


@pytest.mark.parametrize(("choice", "value"), [("same", "Gold"), ("different", "gold")])
def test_values_that_differ_in_their_capitals_are_asked_about(choice, value):
    assert rules_of("tier,zone,fee\nGold,A,1\ngold,B,2", choice)[2] == f"{value} | B -> 2"


@pytest.mark.parametrize("name", ["Food, drink, tobacco", "Austin,TX"])
def test_a_name_with_commas_may_be_one_value(name):
    assert rules_of(f'kind,fee\n"{name}",1\nToys,2', "one")[1] == f"{name} -> 1"


@pytest.mark.parametrize(
    ("cell", "test"), [("All except UK", "not(UK)"), ("All other countries", "-"), ("Zone-1", "Zone-1")]
)
def test_words_that_have_one_meaning_are_not_asked_about(cell, test):
    assert rules_of(f"Zone,fee\nUK,1\n{cell},2")[2] == f"{test} -> 2"


CODES = "code | rate\nA | 1\nB | 2\nC | 3\nD | 4"


def test_hidden_and_struck_rules():
    content = drawn(CODES, hidden=[3], struck=["B4"])
    assert [question.cells for question in reading(content).questions] == [["B3"], ["B4"]]
    assert rules_of(content, "leave-out", "leave-out")[1:] == ["A -> 1", "D -> 4"]
    assert rules_of(content, "use", "leave-out")[1:] == ["A -> 1", "B -> 2", "D -> 4"]


def test_as_above_reaches_a_rule_that_is_left_out():
    content = drawn(GROUPED.replace(",", " | "), hidden=[4])
    assert rules_of(content, "above", "leave-out")[-1] == "shop | taxi -> 10"


def test_a_table_whose_rules_are_all_left_out():
    with pytest.raises(dmn.Error, match="no rules under this header"):
        rules_of(drawn(CODES, hidden=[2, 3, 4, 5]), "leave-out")


def test_a_hidden_column():
    content = drawn("age | fee | cost\n< 5 | low | 1\n>= 5 | high | 2", hidden=["C"])
    assert (rules_of(content, "leave-out")[0], rules_of(content, "use")[0]) == ("age -> fee", "age | fee -> cost")
    assert choices_of(drawn("age | fee | Notes\n< 5 | 1 | x", hidden=["C"])) == []


def test_hidden_parts_of_other_shapes():
    crosstab = drawn(" | S | M | L\nEU | 1 | 2 | 3\nUS | 4 | 5 | 6", hidden=["C"], struck=["A3"])
    assert rules_of(crosstab, "leave-out", "leave-out")[1:] == ["EU | S -> 1", "EU | L -> 3"]
    columns = drawn("U | 1 | 2\nage | < 5 | >= 5\nfee | 1 | 2", hidden=["B"])
    assert rules_of(columns, "leave-out")[1:] == [">= 5 -> 2"]


def test_sections():
    content = drawn("item | boss\nStaff, all | <\npen | Lead\ncar | Head\nGuests | <\npen | Head\n\nAs of May 2027")
    assert choices_of(content) == [["condition", "headings"]]
    model = dmn.Model(answered(content, "condition", Section="Role").model())
    assert [model.evaluate({"Role": role, "item": "pen"}).result for role in ("Staff, all", "Guests", "Staff")] == [
        "Lead",
        "Head",
        None,
    ]
    assert rules_of(content, "headings") == ["item -> boss", "pen -> Lead", "car -> Head", "pen -> Head"]


@pytest.mark.parametrize(
    ("content", "rules"),
    [
        ("team,item,fee\nsales\n,pen,1\nshop\n,pen,2", ["team | item -> fee", "sales | pen -> 1", "shop | pen -> 2"]),
        (
            "item,fee\nEU\nStaff\npen,1\nGuests\npen,2\nUS\nStaff\npen,3",
            [
                "Section | Section 2 | item -> fee",
                "EU | Staff | pen -> 1",
                "EU | Guests | pen -> 2",
                "US | Staff | pen -> 3",
            ],
        ),
        (
            "Staff\nitem,fee\npen,1\nGuests\nitem,fee\npen,2",
            ["Section | item -> fee", "Staff | pen -> 1", "Guests | pen -> 2"],
        ),
    ],
    ids=["outline", "nested", "repeated header"],
)
def test_other_kinds_of_sections(content, rules):
    assert rules_of(content, "condition") == rules


@pytest.mark.parametrize(
    "content",
    [
        drawn("Loan to value | < | Term | < | fee\nFrom | To | Min | Max | ^\n0 | 60 | 1 | 5 | 1\n61 | 80 | 1 | 5 | 2"),
        "Loan to value,,Term,,fee\nFrom,To,Min,Max,\n0,60,1,5,1\n61,80,1,5,2",
        "Loan to value,,Term\nFrom,To,Min,Max,fee\n0,60,1,5,1\n61,80,1,5,2",
    ],
    ids=["merged", "not merged", "result below"],
)
def test_headings_of_two_levels(content):
    assert rules_of(content)[::2] == [
        "Loan to value | Loan to value | Term | Term -> fee",
        ">= 61 | <= 80 | >= 1 | <= 5 -> 2",
    ]


def test_a_repeated_heading_takes_the_one_above():
    content = drawn("Buyer | < | Seller | < | fee\nage | land | age | land | ^\n< 5 | UK | > 5 | US | 1")
    assert rules_of(content)[0] == "Buyer age | Buyer land | Seller age | Seller land -> fee"


BANDS = "From,To,fee\n0,9,1\n10,19,2"


def renamed(**names):
    return [TableLayout(columns=[ColumnLayout(column=column, name=name) for column, name in names.items()])]


@pytest.mark.parametrize("names", [{"A": "kg"}, {"B": "kg"}, {"A": "Value", "B": "kg"}, {"A": "kg", "B": "kg"}])
def test_a_new_name_for_one_limit_is_that_of_both(names):
    assert rules_of(BANDS, tables=renamed(**names))[:2] == ["kg | kg -> fee", ">= 0 | <= 9 -> 1"]


def test_two_new_names_for_what_looks_like_limits():
    assert rules_of(BANDS, "limits", tables=renamed(A="kg", B="lb"))[1] == ">= 0 | <= 9 -> 1"
    assert rules_of(BANDS, "two-facts", tables=renamed(A="kg", B="lb"))[:2] == ["kg | lb -> fee", "0 | 9 -> 1"]


def test_limits_that_overlap_may_be_two_facts():
    assert rules_of("From zone,To zone,fare\n1,2,5\n1,3,6\n2,3,7", "two-facts")[1] == "1 | 2 -> 5"


def test_limits_that_run_past_midnight():
    model = dmn.Model(answered("From,To,tariff\n8am,6pm,day\n6pm,8am,night", "upper").model())
    results = [model.evaluate({"Time": time(hour)}).result for hour in (0, 8, 17, 18, 23)]
    assert results == ["night", "day", "day", "night", "night"]


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        ("From,To,fee\n0,9,1\n20,10,2", ["limits"]),
        ("From,To,fee\n2027-01-01,2027-01-31,1\n2027-03-01,2027-02-01,2", []),
    ],
)
def test_a_limit_that_ends_before_it_starts_is_named(content, choices):
    with pytest.raises(dmn.Error, match="Cell B3: It lies before the start of its range, in A3"):
        rules_of(content, *choices)


def test_bare_limits_take_a_name():
    assert rules_of(BANDS, From="kg")[0] == "kg | kg -> fee"


@pytest.mark.parametrize(("choice", "fee"), [("lower", 1), ("upper", 2)])
def test_limits_that_meet(choice, fee):
    model = dmn.Model(answered("Min kg,Max kg,fee\n0,10,1\n10,20,2", choice).model())
    assert [model.evaluate({"kg": kg}).result for kg in (0, 10, 20)] == [1, fee, 2]


@pytest.mark.parametrize(
    ("content", "results"),
    [
        ("Min score,grade\n50,B\n80,A\n0,C", ["C", "B", "B", "A", "A"]),
        ("Up to score,grade\n50,C\n80,B\nno limit,A", ["C", "C", "B", "B", "A"]),
    ],
)
def test_one_column_of_limits(content, results):
    model = dmn.Model(answered(content, "limit").model())
    assert [model.evaluate({"score": score}).result for score in (49, 50, 79, 80, 81)] == results


@pytest.mark.parametrize(
    "content",
    [
        "kg,fee\nup to 2 kg,1\nup to 5 kg,2\nover 5 kg,3",
        "kg,fee\n0+,1\n3+,2\n6+,3",
        "kg,fee\nover 5,3\nover 2,2\nover 0,1",
        "zone \\ kg,<= 2,<= 5,<= 9\nEU,1,2,3\nUS,4,5,6",
    ],
)
def test_steps_reach_only_as_far_as_the_next(content):
    found = reading(content)
    model = dmn.Model(found.model())
    assert [model.evaluate({"kg": kg, "zone": "EU"}).result for kg in (2, 3, 5, 6)] == [1, 2, 2, 3]
    assert reading(content, Layout(tables=found.tables)).model() == found.model()


def test_a_last_pair_of_limits_is_the_result():
    assert rules_of("grade,Min pay,Max pay\nA,10,20\nB,21,30")[0] == "grade -> Min pay | Max pay"


def test_the_first_section_may_be_the_title():
    content = "Under 18\nitem,fee\npen,1\n18 or more\npen,2"
    assert rules_of(content, "condition-with-title", Section="age") == [
        "age | item -> fee",
        "< 18 | pen -> 1",
        ">= 18 | pen -> 2",
    ]


def test_an_empty_cell_in_a_rule_that_is_a_column():
    content = ",R1,R2,R3\ntier,gold,,silver\namount,> 5,<= 5,> 0\nfee,1,2,3"
    assert rules_of(content, "above")[2] == "gold | <= 5 -> 2"
