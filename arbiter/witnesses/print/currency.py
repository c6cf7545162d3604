"""A claimed currency, held against the signs and codes in the print."""

import re

from arbiter.claims.currencies import countries, currencies_of, mark_pattern
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.print.document import Document, Row
from arbiter.witnesses.print.reading import CLEAR, Reading

_ADDRESS_ROWS = 6
_SURELY_ELSEWHERE = 3.0  # Log-odds.
_SURE = 0.9


def check_currency(language: Language, document: Document, claimed: frozenset[str]) -> Reading:
    """Return what the print says of a currency, given the codes that the claim may mean."""
    marks = [(m[0], row) for row in document.rows for m in re.finditer(mark_pattern(), row.text)]
    for mark, row in marks:
        if currencies_of(mark) <= claimed:
            return Reading(odds=CLEAR, row=row)
    # A code away from any amount may be an ordinary word, so it contradicts nothing.
    priced = [e for e in document.entries if e.figure.currencies and min(e.certainties) >= _SURE]
    shared = [entry for entry in priced if entry.figure.currencies & claimed]
    named = [
        (m, row)
        for m, row in marks
        if m.isupper() and len(m) == 3 and re.search(r"\d[.,]\d", row.text)
    ]
    for mark, row in named:
        is_repeated = sum(other == mark for other, _ in marks) > 1
        explains_sign = shared and currencies_of(mark) & shared[0].figure.currencies
        if explains_sign or (not shared and is_repeated):
            return Reading(odds=-CLEAR, row=row, rival=mark)
    if shared:
        return _by_address(
            language, document, claimed, shared[-1].figure.currencies, shared[-1].row
        )
    if not priced:
        return Reading()
    mark = re.findall(mark_pattern(), priced[-1].figure.text)[0]
    is_plain = len(priced) > 1 or not mark.isalpha()
    return Reading(odds=-CLEAR, row=priced[-1].row, rival=mark) if is_plain else Reading()


def _by_address(
    language: Language,
    document: Document,
    claimed: frozenset[str],
    possible: frozenset[str],
    row: Row,
) -> Reading:
    """Many countries write "$", so the issuer's address has to tell which one this is."""
    places = {name: codes for name, codes in countries().items() if codes & possible}
    top = ", ".join(row.text for row in document.rows[:_ADDRESS_ROWS])
    prompt = f'{top}\n\nWhich country is this address in? If there is no address, say "unknown".'
    *scores, unknown = language.reader.score([prompt], [*places, "unknown"])[0].tolist()
    ranked = sorted(zip(scores, places, strict=True), reverse=True)
    own = next(score for score, name in ranked if places[name] & claimed)
    if ranked[0][0] - own < _SURELY_ELSEWHERE / 2:
        return Reading(odds=CLEAR, row=row)
    if ranked[0][0] - max(own, unknown) < _SURELY_ELSEWHERE:
        return Reading(row=row, flaw="the sign stands for several currencies")
    return Reading(
        odds=-CLEAR,
        row=row,
        rival=min(places[ranked[0][1]] & possible),
        flaw=f"only the address, which seems to be in {ranked[0][1]}, tells the currency",
    )
