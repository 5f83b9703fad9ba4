"""Workbooks with a glossary, a list of tables to run, and tables that execute others."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

import dmn
from dmn.analysis import publish_checks
from dmn.cases import run_cases
from dmn.formats.sheets import Layout
from tests.dmn.sheets.books import reading
from tests.dmn.sheets.drawings import answered, drawn

GLOSSARY = """
    Glossary | < | <
    Variable     | Business Concept | Attribute
    In Value     | Call             | given
    Limit (days) | ^                | limit
    Out Value    | Reply            | made
"""


def order(*rows, conditions=""):
    return "\n".join(["Decision", f"{conditions}Decisions | Execute Decision Tables | Notes", *rows])


def model_of(rules, **sheets):
    content = drawn(Rules=rules, **sheets)
    found = reading(content)
    assert reading(content, Layout(tables=found.tables)).model() == found.model()
    model = dmn.Model(dmn.read(dmn.write(found.model(), "dmn"), "a.dmn"))
    assert [str(one) for one in publish_checks.problems(model) if one.severity == "error"] == []
    return model


def result(model, **facts):
    outcome = model.evaluate(facts)
    assert outcome.errors == []
    return outcome.result


@pytest.mark.parametrize(
    ("cell", "hit", "miss"),
    [
        ("yes", "yes", "no"),
        ("4AB1", "4AB1", "4"),
        ("high risk, N/A", "N/A", "high"),
        ('"a, b", c', "a, b", "a"),
        ("4E1", "4E1", "40"),
        ("during([1..5])", 2, 6),
        ("in([1..2], [4..5])", 4, 3),
        ("in([1..2])", 2, 3),
        ("1,500", 500, 1500),
        ("<3, ]5..7[, =9", 6, 7),
        ("!= a", "b", "a"),
        ("not a, b", "c", "b"),
        ("not(in(1, 2))", 3, 2),
        ("in [1..3]", 3, 4),
        ("in(<1, >5)", 6, 3),
        ("not in [a, b]", "c", "a"),
        ("[1, 2]", 2, 3),
        ('"a" in', ["a", "b"], ["b"]),
        ("5 not in", [4], [5]),
        ("[1..5] not in", 6, 5),
        ("[a, b] not in", "c", "a"),
        ("≤ 5", 5, 6),
        ('<> "<>"', "!=", "<>"),
        ("not(Call.given)", False, True),
        ("TRUE", True, False),
        ("not()", False, True),
        ("null", None, 1),
        ("odd()", 3, 4),
        ("not(even())", 3, 4),
        ("all()", [True], [True, False]),
        ("starts with(ab)", "abc", "cab"),
        ("ends with(12)", "a12", "12a"),
        ("list contains(2)", [1, 2], [1]),
        ('matches("^a.c$", "i")', "ABC", "ab"),
        ('lower case(Call.given) = "a b"', "A B", "b"),
        ("> Call.limit * 2", 21, 20),
        ("Limit (days)", 10, 11),
        ("[2027-01-01 .. 2027-01-31]", date(2027, 1, 31), date(2027, 2, 1)),
        (">= P2D", timedelta(days=2), timedelta(days=1)),
        ('1, "X"', "X", "Y"),
        ('not(1, "X")', 2, 1),
    ],
)
def test_conditions(cell, hit, miss):
    model = model_of(f"Check\nF | In Value ‖ Out Value\n1 | {cell} ‖ true\n2 | - ‖ false", Glossary=GLOSSARY)
    assert [result(model, **{"In Value": one, "Limit (days)": 10}) for one in (hit, miss)] == [True, False]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("No", "No"),
        ("not applicable", "not applicable"),
        ("N/A (see note)", "N/A (see note)"),
        ("3rd, 4th", "3rd, 4th"),
        ('"9"', "9"),
        ("In Value", 4),
        ("Call.given * 2 + In Value", 12),
        ("=Call.given * 2", 8),
        ("[a, 1, Call.given]", ["a", 1, 4]),
        ("{size: Call.given}", {"size": 4}),
        ('"no. " + string(Call.given)', "no. 4"),
        ("2027-01-01 + P1D", date(2027, 1, 2)),
        ("null", None),
    ],
)
def test_results_of_a_table_with_no_conditions(cell, expected):
    model = model_of(f"Make\nU ‖ Out Value ‖ Why\n1 ‖ {cell} ‖ x", Glossary=GLOSSARY)
    assert result(model, **{"In Value": 4}) == expected


@pytest.mark.parametrize("cell", ["Call.givn * 2", "Call.given * rate", "double(Call.given)", "Call.given *"])
def test_a_slip_in_a_formula_is_a_problem_and_no_text(cell):
    model = dmn.Model(reading(drawn(Rules=f"Make\nU ‖ Out Value\n1 ‖ {cell}", Glossary=GLOSSARY)).model())
    assert [(one.severity, one.place.rule) for one in model.problems] == [("error", "R1")]


def test_a_variable_may_be_of_several_types_across_tables():
    rules = """
        Code
        F | In Value ‖ code
        ^ | 1, 2, X  ‖
        1 | 1        ‖ 5
        2 | -        ‖ none

        Size
        F | code ‖ size
        1 | > 3  ‖ big
        2 | -    ‖ small
    """
    model = model_of(rules, Glossary=GLOSSARY)
    assert [result(model, **{"In Value": one})["size"] for one in (1, 2, "X")] == ["big", "small", "small"]


@pytest.mark.parametrize(("policy", "n", "fee"), [("C+", 3, 20), ("C<", 1, 20), ("C>", 2, 20), ("C#", 2, 1)])
def test_each_of_several_results_is_collected_by_itself(policy, n, fee):
    rules = f"T\n{policy} | n ‖ n | fee\n1 | > 5 ‖ 1 | n * 2\n2 | > 9 ‖ 2 | -\n3 | < 0 ‖ 7 | 7"
    assert result(model_of(rules, Glossary=GLOSSARY), n=10) == {"n": n, "fee": fee}


def test_a_frame_of_double_lines_and_a_remark_beside_the_name():
    columns = "T\nIn Value ‖ < 5 | >= 5 ‖\n===\nOut Value ‖ a | b ‖\n===\nU ‖ 1 | 2 ‖\n==="
    rows = "T | as of May\nU | In Value ‖ Out Value ‖\n===\n1 | < 5 ‖ a ‖\n2 | >= 5 ‖ b ‖"
    for rules in (columns, rows):
        assert result(model_of(rules, Glossary=GLOSSARY, Decision=order("a | T")), **{"In Value": 5}) == "b"


@pytest.mark.parametrize(
    ("policy", "expected"), [("P", "not fit"), ("O", ["not fit", "fit"]), ("R", ["fit", "not fit"]), ("C#", 2)]
)
def test_hit_policies_with_allowed_values(policy, expected):
    rules = f"T\n{policy} | In Value ‖ Out Value\n | [0..120] ‖ not fit, fit\n===\n1 | - ‖ fit\n2 | > 80 ‖ not fit"
    assert result(model_of(rules, Glossary=GLOSSARY), **{"In Value": 90}) == expected


def test_unique_stays_so_unless_rules_overlap():
    def policy(second):
        content = drawn(Rules=f"T\nU | In Value ‖ Out Value\n1 | < 5 ‖ a\n2 | {second} ‖ b", Glossary=GLOSSARY)
        return reading(content).model().decisions[0].logic.hit_policy

    assert [policy(one) for one in (">= 5", "[4..9]", "-")] == ["UNIQUE", "FIRST", "FIRST"]


TABLES = """
    Double
    U ‖ price
    1 ‖ Data.price * 2

    Base
    U | size ‖ price | van
    1 | S    ‖ 10    | bike
    2 | L    ‖ 20    | car

    Cut
    U | price ‖ price      | tax
    1 | >= 20 ‖ price - 5  | price / 10

    Old
    U | size ‖ price
    1 | -    ‖ 0
"""


def test_tables_run_in_the_listed_order_and_under_its_conditions():
    rows = ["- | a | Base", "true | b | Double", "true | c | Double", "false | d | Cut"]
    model = model_of(TABLES, Decision=order(*rows, conditions="rush | "))
    assert {fact.name for fact in model.definitions.facts} == {"size", "rush"}
    assert result(model, size="S", rush=True) == {"price": 40, "van": "bike", "tax": None}
    assert result(model, size="L", rush=False) == {"price": 15, "van": "car", "tax": Decimal("1.5")}
    assert result(model, size="L") == {"price": 20, "van": "car", "tax": None}


def test_no_rule_in_one_table_is_no_match_for_all():
    model = model_of(TABLES, Decision=order("a | Base", "b | Cut"))
    assert [model.evaluate({"size": size}).matched for size in "SLX"] == [False, True, False]


def test_no_rule_is_told_from_a_result_that_is_null():
    model = model_of("A\nU | n ‖ v\n1 | 1 ‖ null\n\nB\nU ‖ w\n1 ‖ 2", Glossary=GLOSSARY)
    assert (result(model, n=1), model.evaluate({"n": 2}).matched) == ({"v": None, "w": 2}, False)


def test_the_column_that_describes_a_listed_table_is_no_condition():
    listing = "Decision\nDecision | Execute Decision Table\nSet the price | Base"
    assert result(model_of(TABLES, Decision=listing), size="S") == {"price": 10, "van": "bike"}


def test_a_formula_with_data_shows_a_workbook_that_has_no_glossary():
    rules = "A\nU | member ‖ price\n1 | Y ‖ 5\n2 | N ‖ 6\n\nB\nU ‖ price\n1 ‖ Data.price * 2"
    assert result(model_of(rules), member="Y") == 10


def test_with_no_list_a_table_runs_after_those_it_needs():
    rules = (
        "Fee\nU | Out Value ‖ fee\n1 | a ‖ 1\n2 | b ‖ 2\n\nKind\nU | In Value ‖ Out Value\n1 | < 5 ‖ a\n2 | >= 5 ‖ b"
    )
    assert result(model_of(rules, Glossary=GLOSSARY), **{"In Value": 7}) == {"Out Value": "b", "fee": 2}


CALLED = "\n\nHome\nU ‖ rate\n1 ‖ 1\n\nAway\nU | kg ‖ rate\n1 | < 5 ‖ 2\n2 | >= 5 ‖ 3"


@pytest.mark.parametrize(
    "main",
    [
        "Main\nU | land ‖ rate | Execute | fee\n1 | UK ‖ 9 | Home | rate * kg\n"
        "2 | US ‖ 9 | Away | rate * kg\n3 | FR ‖ 9 | | 0",
        "Main\nland ‖ UK | US | FR\n===\nrate ‖ 9 | 9 | 9\nExecute ‖ Home | Away |\n"
        "fee ‖ rate * kg | < | 0\nU ‖ 1 | 2 | 3",
    ],
    ids=["rows", "columns"],
)
def test_a_rule_executes_a_table_between_its_results(main):
    model = model_of(main + CALLED)
    results = [result(model, land=land, kg=10) for land in ("UK", "US", "FR")]
    assert results == [{"rate": 1, "fee": 10}, {"rate": 3, "fee": 30}, {"rate": 9, "fee": 0}]


@pytest.mark.slow
def test_a_table_that_executes_itself():
    model = model_of("Add\nU | n ‖ total | n | Execute\n1 | > 0 ‖ total + n | n - 1 | Add\n2 | <= 0 ‖ total | n |")
    assert result(model, n=99, total=0) == {"total": 4950, "n": 0}
    assert not model.evaluate({"n": 100, "total": 0}).matched


def test_a_crosstab_executes_and_a_formula_names_the_table():
    crosstab = "Main\nExecute | < | land | <\n^ | ^ | UK | US\nkg | < 50 | Home | Away\n^ | >= 50 | Away | Away"
    assert result(model_of(crosstab + CALLED), land="UK", kg=60) == 3
    computed = 'Main\nU | start ‖ Execute\n1 | - ‖ start + "me"'
    assert result(model_of(computed + CALLED), start="Ho") == 1


def test_an_empty_cell_of_a_crosstab_executes_nothing():
    crosstab = "Main\nExecute | < | land | <\n^ | ^ | UK | US\nkg | < 50 | Home |\n^ | >= 50 | Away | Away"
    outcome = model_of(crosstab + CALLED).evaluate({"land": "US", "kg": 1})
    assert (outcome.matched, outcome.result) == (True, None)


@pytest.mark.parametrize("policy", ["U", "C"])
def test_a_formula_may_name_a_table_that_executes_another(policy):
    model = model_of(f"Main\n{policy} | to ‖ Execute\n1 | - ‖ to\n\nVia\nU ‖ Execute\n1 ‖ Home" + CALLED)
    assert (result(model, to="Via"), model.evaluate({"to": "Nowhere"}).matched) == (1, False)


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"Rules": TABLES, "Decision": order("a | Base", "b | Gone")}, "“Decision”, row 4: There is no table “Gone”"),
        ({"Rules": "T\nU | n ‖ Execute\n1 | 1 ‖ Gone"}, "cell C3: There is no table “Gone”"),
        ({"Rules": "T\nF | n ‖ Execute | Execute\n1 | > 0 ‖ T | T"}, "more than 1,000 times"),
        ({"Rules": "S\nU | a ‖ b\n1 | 1 ‖ 1\n\nT\nU | b ‖ a\n1 | 1 ‖ 1", "Glossary": GLOSSARY}, "each need the other"),
    ],
)
def test_what_cannot_run_is_named(sheets, message):
    with pytest.raises(dmn.Error, match=message):
        reading(drawn(**sheets)).model()


def test_the_sheet_of_tests_gives_cases_that_pass(shared_data):
    model = dmn.load(shared_data / "workbooks" / "ExampleHPV.xlsx")
    run = run_cases(model)
    assert (len(run.results), [str(one) for one in run.problems]) == (25, [])


def test_the_standards_formulas_need_no_glossary():
    content = drawn("""
        Fee
        U | kg       | limit | usual ‖ fee      | van
        1 | <= limit | -     | -     ‖ kg * 2   | bike
        2 | > limit  | -     | -     ‖ Base + 1 | usual

        Start
        U | kg ‖ Base
        1 | -  ‖ 7
    """)
    facts = {"kg": 9, "limit": 5, "usual": "car"}
    results = [dmn.Model(answered(content, one).model()).evaluate(facts).result for one in ("value", "text")]
    assert results == [{"fee": 8, "van": "car"}, {"fee": 8, "van": "usual"}]
