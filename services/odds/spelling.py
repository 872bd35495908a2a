"""One price as a person types it: "5/2F", "EVS", "+150", "2,60", "40%", "NR"."""

import re
from enum import IntEnum
from math import nan
from typing import NamedTuple

from services.odds.formats import OddsFormat


class Kind(IntEnum):
    """For the first two, `value` is a number in the stated format."""

    NUMBER = 0
    WITH_DECIMALS = 1
    FRACTION = 2  # `value` is decimal odds
    PERCENTAGE = 3  # so is this one's
    AMERICAN = 4  # signed under the default format, and `value` is American odds
    NON_RUNNER = 5
    BLANK = 6
    UNREADABLE = 7


class Reading(NamedTuple):
    kind: Kind
    value: float = nan
    reason: str = ""
    problem: str = ""


LONGEST_PRICE = 60
_DIGITS = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_FAVOURITE = r"(?:\s*(?:[jc]?f(?:av)?|[jc]))?"
NUMBER = re.compile(rf"[+-]?{_DIGITS}(?:e[+-]?[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]{1,2}\s*%?")
_FRACTION = re.compile(rf"({_DIGITS})\s*[/-]\s*({_DIGITS}){_FAVOURITE}")
_EVENS = re.compile(rf"(?:evs|evens?){_FAVOURITE}")
_PERCENT = re.compile(rf"({_DIGITS})\s*%")
# A racecard leaves the last price beside the mark.
_NON_RUNNER = re.compile(r"(?:[0-9][0-9.,/-]*\s*|evs\s+)?(?:n/?r|scr|w/?d)")
_MIXED_NUMBER = re.compile(r"[0-9]+[ -][0-9]{1,2}/[0-9]{1,2}")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"[0-9]+[ ./-]+{_MONTH}(?:[ ./-]+[0-9]+)?|{_MONTH}[ /-][0-9]+(?:[ ,/-]+[0-9]+)?"
    r"|[0-9]+([/.-])[0-9]+\1[0-9]+.*"
    r"|0[1-9][/-][0-9]+|[0-9]+[/-]0[1-9]"
)
# Full-width characters, and the minus sign. NFKC would also turn 2² into 22.
_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("−"): ord("-")}


def normalise(text: str) -> str:
    return (text if text.isascii() else text.translate(_TO_ASCII)).strip().lower()


def read_spelling(price: str, odds_format: OddsFormat) -> Reading:
    """Read a price that is not already a number.

    >>> read_spelling(" 11/4 JF", OddsFormat.DECIMAL).value
    3.75
    """
    text = normalise(price[: 10 * LONGEST_PRICE])
    if len(text) > LONGEST_PRICE or len(price) > 10 * LONGEST_PRICE:
        return _unreadable("not_a_price", "which is too long to be a price")
    if "," in text and _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if NUMBER.fullmatch(text):
        if text[0] in "+-" and odds_format is OddsFormat.DECIMAL:
            return Reading(Kind.AMERICAN, float(text))
        return Reading(Kind.WITH_DECIMALS if "." in text else Kind.NUMBER, float(text))
    if _NON_RUNNER.fullmatch(text):
        return Reading(Kind.NON_RUNNER)
    if _DATE.fullmatch(text):
        return _unreadable(
            "date_as_price",
            "which is a date. Spreadsheets turn fractions into dates: format the column as text",
        )
    if odds_format is OddsFormat.AMOUNT:
        return _unreadable("not_a_price", "and an amount is a plain number")
    return _read_own_format(text, odds_format)


def _read_own_format(text: str, odds_format: OddsFormat) -> Reading:
    if _EVENS.fullmatch(text):
        return Reading(Kind.FRACTION, 2.0)
    if fraction := _FRACTION.fullmatch(text):
        if odds_format is OddsFormat.PROBABILITY:
            return _unreadable(
                "ambiguous_format",
                "which could be a probability or fractional odds. Write a decimal",
            )
        if float(fraction[2]) == 0:
            return _unreadable("out_of_range", "and a fraction cannot have 0 below the line")
        return Reading(Kind.FRACTION, 1 + float(fraction[1]) / float(fraction[2]))
    if percent := _PERCENT.fullmatch(text):
        if float(percent[1]) == 0 and odds_format is OddsFormat.PROBABILITY:
            return Reading(Kind.NON_RUNNER)
        if not 0 < float(percent[1]) <= 100:
            return _unreadable("out_of_range", "and a percentage is above 0, up to 100")
        return Reading(Kind.PERCENTAGE, 100 / float(percent[1]))
    if "," in text and NUMBER.fullmatch(text.replace(",", "")):
        return _unreadable(
            "ambiguous_comma",
            "and its comma could mark decimals or thousands. Write a point, or no mark",
        )
    if _MIXED_NUMBER.fullmatch(text):
        return _unreadable(
            "ambiguous_fraction",
            'which is ambiguous. Write one fraction, such as "3/2", or a decimal',
        )
    return _unreadable(
        "not_a_price",
        'which is not a price. Write a number, "5/2", "EVS", "+150" or "40%", '
        'or "NR" for a non-runner',
    )


def _unreadable(reason: str, problem: str) -> Reading:
    return Reading(Kind.UNREADABLE, nan, reason, problem)
