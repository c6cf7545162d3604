"""The currencies that a sign, code or name may stand for, from the Unicode locale data."""

import re
from collections import defaultdict
from functools import cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_symbol, get_territory_currencies

# Where a currency has a sign of its own at home. Loading every locale would take 90 MB.
_HOMES = ("en", "en_001", "en_MY", "en_PK", "en_ID", "fr", "sv", "da", "nb", "pl", "cs", "hu", "tr")


def currencies_of(mark: str) -> frozenset[str]:
    """Return the ISO codes that `mark` may mean: "$" may mean many, and "£" a few."""
    known = _marks()
    return frozenset(known.get(mark) or known.get(mark.upper()) or known.get(mark.lower()) or ())


@cache
def mark_pattern() -> str:
    """Return a pattern for any currency's mark, where it is no part of a word."""
    marks = sorted(_marks(), key=len, reverse=True)
    names = "|".join(re.escape(mark) for mark in marks if mark.islower() and len(mark) > 2)
    signs = "|".join(map(re.escape, marks))
    return rf"(?<![^\W\d_])(?:(?i:{names})|{signs})(?![^\W\d_])"


@cache
def countries() -> dict[str, frozenset[str]]:
    """Return the currencies of each country, by its English name."""
    names = Locale("en").territories
    used = ((t, get_territory_currencies(t)) for t in get_global("territory_currencies"))
    return {names[t]: frozenset(codes) for t, codes in used if codes and t in names}


@cache
def _marks() -> dict[str, set[str]]:
    marks: dict[str, set[str]] = defaultdict(set)
    for code in frozenset.union(*countries().values()):
        names = {get_currency_name(code, count, "en").lower() for count in (1, 2)}
        signs = {get_currency_symbol(code, home) for home in _HOMES}
        for mark in {code, *names, *signs, *(name.split()[-1] for name in names)}:
            if len(mark) > 1 or not mark.isalpha():
                marks[mark].add(code)
    # A country writes its own dollar, pound or crown without the letters that mark it abroad.
    shared = {"$": ("dollars", "pesos"), "£": ("pounds",), "¥": ("yuan",), "Rs": ("rupees",)}
    for sign, units in (shared | {"kr": ("kroner", "kronor", "krónur")}).items():
        marks[sign].update(*(marks[unit] for unit in units))
    return dict(marks)
