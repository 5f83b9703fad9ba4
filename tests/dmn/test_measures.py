from decimal import Decimal

import pytest

from dmn.measures import Measure, split_heading, unit_of, usual_decimals


@pytest.mark.parametrize(
    ("value", "measure", "shown"),
    [
        ("1234.5", Measure("EUR", 2), "€1,234.50"),
        ("-5", Measure("USD"), "-$5.00"),
        ("12", Measure("CHF", 2), "CHF 12.00"),
        ("1200.00", Measure("JPY"), "¥1,200"),
        ("1.5", Measure("KWD"), "KWD 1.500"),
        ("14.9985", Measure("GBP", 2), "£14.9985"),
        ("2.50", Measure("kg"), "2.5 kg"),
        ("15", Measure("%", 1), "15.0%"),
        ("2027", Measure("", 0), "2027"),
        ("1E+3", Measure("$", 2), "$1,000.00"),
        ("-0.00", Measure("EUR", 2), "€0.00"),
        ("1234567890123456789012345678901.234", Measure("", 2), "1234567890123456789012345678901.234"),
        ("1E+300", Measure("EUR", 2), "€1E+300"),
        ("2.50", Measure(), "2.50"),
    ],
)
def test_a_number_is_shown_with_its_unit_and_never_rounded(value, measure, shown):
    assert measure.show(Decimal(value)).replace("\xa0", " ") == shown


@pytest.mark.parametrize(
    ("heading", "name", "unit"),
    [
        ("Fee (€)", "Fee", "EUR"),
        ("Fee €", "Fee", "EUR"),
        ("Fee in CHF", "Fee", "CHF"),
        ("Price [$]", "Price", "$"),
        ("Weight (kg)", "Weight", "kg"),
        ("Age (in years)", "Age", "years"),
        ("Discount %", "Discount", "%"),
        ("Length (m)", "Length", "m"),
        ("Fee (eur)", "Fee", "EUR"),
        ("Size (M)", "Size (M)", ""),
        ("Amount (net)", "Amount (net)", ""),
        ("Working days", "Working days", ""),
        ("Valid in UK", "Valid in UK", ""),
        ("EUR", "EUR", ""),
    ],
)
def test_a_heading_gives_its_unit(heading, name, unit):
    assert split_heading(heading) == (name, unit)


def test_a_sign_that_several_currencies_share_is_not_taken_for_one_of_them():
    assert [unit_of(sign) for sign in ("$", "US$", "CA$", "¥", "£", "kr", "")] == [
        "$",
        "USD",
        "CAD",
        "¥",
        "GBP",
        "",
        "",
    ]
    assert [usual_decimals(unit) for unit in ("$", "¥", "JPY", "EUR", "kg")] == [2, None, 0, 2, None]
