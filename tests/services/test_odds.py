import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from services.errors import InvalidOddsError
from services.odds.formats import OddsFormat
from services.odds.printing import print_price
from services.odds.reading import read_market, read_markets


def read(price, odds_format="decimal"):
    return read_market([price], OddsFormat(odds_format))[0]


@pytest.mark.parametrize(
    ("odds_format", "price", "decimal"),
    [
        ("decimal", 2.5, 2.5),
        ("decimal", " 2.50 ", 2.5),
        ("decimal", "2,60", 2.6),
        ("decimal", "２．５", 2.5),
        ("decimal", "5/2", 3.5),
        ("decimal", "5-2", 3.5),
        ("decimal", "5/2f", 3.5),
        ("decimal", "11/4 JF", 3.75),
        ("decimal", "EVS", 2),
        ("decimal", "Even", 2),
        ("decimal", "evens F", 2),
        ("decimal", "40%", 2.5),
        ("decimal", "+150", 2.5),
        ("decimal", "−200", 1.5),
        ("american", 150, 2.5),
        ("american", "150", 2.5),
        ("american", -100, 2),
        ("american", "EVEN", 2),
        ("fractional", 1.5, 2.5),
        ("fractional", "3/2", 2.5),
        ("fractional", 0, 1),
        ("hong_kong", 1.5, 2.5),
        ("hong_kong", "+1.5", 2.5),
        ("indonesian", 1.5, 2.5),
        ("indonesian", "-2", 1.5),
        ("malay", -2 / 3, 2.5),
        ("malay", 0.5, 1.5),
        ("probability", 0.4, 2.5),
        ("probability", "40%", 2.5),
    ],
)
def test_prices_are_read(odds_format, price, decimal):
    assert read(price, odds_format) == approx(decimal, abs=1e-15)


@pytest.mark.parametrize(
    ("odds_format", "price", "hint"),
    [
        ("decimal", 0, '"NR"'),
        ("decimal", "Marseille", "not a price"),
        ("decimal", "Marsh", "not a price"),
        ("decimal", "May 2", "date"),
        ("decimal", 0.5, '"fractional"'),
        ("decimal", "2²", "not a price"),
        ("decimal", -110, '"american"'),
        ("decimal", 0.4, '"probability"'),
        ("decimal", "1,500", "comma"),
        ("decimal", "1 1/2", "ambiguous"),
        ("decimal", "05-Feb", "date"),
        ("decimal", "5/2/2024", "date"),
        ("decimal", "05/02", "date"),
        ("decimal", "5/0", "0 below"),
        ("decimal", "+2.5", "sign"),
        ("decimal", "nan", "not a price"),
        ("decimal", "1_0", "not a price"),
        ("decimal", "1e999", "extreme"),
        ("decimal", "", "not a price"),
        ("decimal", "120%", "percentage"),
        ("american", 50, "at least 100"),
        ("fractional", -1, "at least 0"),
        ("indonesian", 0.5, "at least 1"),
        ("malay", 0, "not 0"),
        ("malay", 1.5, "-1 to 1"),
        ("probability", 1.2, "up to 1"),
        ("probability", "1/4", "could be"),
        ("amount", -5, "above 0"),
        ("amount", "5/2", "plain number"),
    ],
)
def test_bad_prices_are_explained(odds_format, price, hint):
    with pytest.raises(InvalidOddsError) as caught:
        read(price, odds_format)
    assert hint in caught.value.detail


def test_amounts_are_shares_of_the_pool_times_winners():
    odds = read_market([400, "300", None, 200, 100], OddsFormat.AMOUNT, winners=2)
    assert odds == approx([1.25, 1 / 0.6, np.nan, 2.5, 5], nan_ok=True)


def test_a_signed_price_makes_large_numbers_ambiguous_in_its_own_market_only():
    prices = ["-1000", "650", 1.01, 650.0, "-1000", "650/1"]
    markets = read_markets(prices, np.array([2, 2, 2]), OddsFormat.DECIMAL)
    assert list(markets.errors) == [0]
    assert '"american"' in markets.errors[0].detail
    assert markets.decimal_odds[2:] == approx([1.01, 650, 1.1, 651])


@pytest.mark.parametrize(
    ("odds_format", "printed"),
    [
        ("decimal", ["1.90", "2.00", "2.30", "3.59"]),
        ("american", ["-111", "+100", "+130", "+259"]),
        ("fractional", ["5/6", "1/1", "13/10", "5/2"]),
        ("hong_kong", ["0.90", "1.00", "1.30", "2.59"]),
        ("indonesian", ["-1.11", "1.00", "1.30", "2.59"]),
        ("malay", ["0.90", "1.00", "-0.77", "-0.39"]),
        ("probability", ["0.53", "0.50", "0.44", "0.28"]),
    ],
)
def test_prices_are_printed(odds_format, printed):
    assert [print_price(o, OddsFormat(odds_format)) for o in (1.909, 2, 2.3, 3.599)] == printed


@given(st.floats(1.01, 1e5), st.sampled_from([f for f in OddsFormat if f != "amount"]))
def test_a_printed_price_is_never_longer(odds, odds_format):
    assert 1 <= read(print_price(odds, odds_format), odds_format) <= odds * (1 + 1e-11)
