"""A claimed amount, date, count or code, held against the figures that stand in its role."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import OSA, Levenshtein

from arbiter.claims.dates import Day
from arbiter.claims.fields import Field
from arbiter.claims.figures import Figure, same_series, squeezed
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.print.document import Document, Entry
from arbiter.witnesses.print.reading import CLEAR, PLAIN, Reading
from arbiter.witnesses.print.roles import Role

DOUBTFUL = "a character in the print is doubtful"

# How well a figure fits a role, as `Role` gives it.
_FITS, _FITS_WELL, _FITS_PLAINLY = 0.4, 0.75, 0.93
_AS_GOOD = 0.5  # As a share of the best fit.
_SURE = 0.9  # The probability of a character.
_LOOK_ALIKE = str.maketrans("oqdilzsb", "00011258")


def check_figure(language: Language, document: Document, field: Field, claimed: Figure) -> Reading:
    """Return what the print says of a figure. Only a rival in its role contradicts it."""
    role = Role(language, document, field, claimed)
    fits = role.fits
    own = max((e for e in fits if _shows(e, claimed)), key=fits.__getitem__, default=None)
    # Nearly every document has a total, so a fair label will do for that.
    least = {"total": 0.3, "subtotal": 0.6}.get(role.kind, _FITS)
    rivals = [entry for entry in fits if not _shows(entry, claimed) and fits[entry] >= least]
    rival = max(reversed(rivals), key=fits.__getitem__, default=None)
    if own and rival and not _is_misplaced(role, own, rival):
        return Reading(odds=CLEAR, row=own.row)
    if own and not rival:
        is_telling = len(squeezed(claimed.text)) > 3 and not (role.is_sorted and own.label)
        is_found = fits[own] > _FITS / 2 or (role.is_printed and is_telling)
        return Reading(odds=CLEAR, row=own.row) if is_found else Reading()
    if not own and role.is_printed and (twin := _near_miss(document, claimed)):
        rival, rivals, fits = twin, [twin], {twin: _FITS_WELL}
    is_printed = any(_shows(entry, claimed) for entry in document.entries)
    # A code of another series is the office's own, whatever the field is called.
    if rival is None or not (
        is_printed or claimed.kind != "code" or same_series(claimed, rival.figure)
    ):
        return Reading()
    if (doubted := _misread(rivals, claimed)) is not None:
        return Reading(row=doubted.row, flaw=DOUBTFUL)
    is_sure = min(rival.certainties) >= _SURE
    return Reading(
        odds=-PLAIN if is_sure and fits[rival] >= _FITS_WELL and not own else -CLEAR,
        row=rival.row,
        rival=rival.figure.text,
        is_misplaced=is_printed,
    )


def _is_misplaced(role: Role, own: Entry, rival: Entry) -> bool:
    fits = role.fits
    if role.is_sorted:
        return fits[own] < fits[rival] * (_FITS_WELL if rival in role.namesakes else _AS_GOOD)
    # A price may be the unit's or the line's, and a heading seldom settles which.
    if own.row is rival.row:
        return not own.figure.is_amount and fits[rival] > max(_FITS_PLAINLY, fits[own] + 0.05)
    return fits[rival] - fits[own] > 0.3


def _near_miss(document: Document, claimed: Figure) -> Entry | None:
    """A long code that is printed but for a slip or two is that code, whatever its label."""
    wanted = squeezed(claimed.text)
    if claimed.kind in ("date", "time") or claimed.is_amount or len(wanted) < 6:
        return None
    codes = (
        e for e in document.entries if e.figure.kind == claimed.kind and not e.figure.is_amount
    )
    return next(
        (e for e in codes if OSA.distance(squeezed(e.figure.text), wanted) <= len(wanted) // 6),
        None,
    )


def _shows(entry: Entry, claimed: Figure) -> bool:
    return entry.figure.matches(claimed) or (
        not claimed.is_amount
        and claimed.kind in ("code", "number")
        and holds_code(entry.row.text, claimed.text)
    )


def holds_code(text: str, code: str) -> bool:
    """Tell whether a long code stands in a text, however it is spaced."""
    characters = squeezed(code)
    spaced = r"[ /_-]{0,2}".join(map(re.escape, characters))
    return len(characters) > 5 and bool(
        re.search(rf"(?<!\d)(?<!\d[.,]){spaced}(?![^\W_]|[.,/-]\d)", text.casefold())
    )


def _misread(rivals: Sequence[Entry], claimed: Figure) -> Entry | None:
    """Return a rival that may be the claimed value, misread. One that is clear elsewhere is not."""
    for entry in rivals:
        copies = (
            other for other in rivals if other is not entry and other.figure.matches(entry.figure)
        )
        is_clear = any(min(other.certainties) >= _SURE for other in copies)
        if not is_clear and is_misread(entry.figure, entry.certainties, claimed):
            return entry
    return None


def is_misread(printed: Figure, certainties: Sequence[float], claimed: Figure) -> bool:
    """Tell whether two figures differ only in doubtful characters, or in ones that look alike."""
    is_code = "code" in (printed.kind, claimed.kind)
    pairs = zip(printed.text.casefold(), certainties, strict=False)
    read = [(c, certainty) for c, certainty in pairs if c.isdigit() or (is_code and c.isalpha())]
    characters = "".join(character for character, _ in read).translate(_LOOK_ALIKE)
    for spelling in _spellings(claimed, printed):
        if len(spelling) > len(characters) + 1:
            continue
        edits = Levenshtein.editops(characters, spelling.translate(_LOOK_ALIKE))
        doubts = (read[min(edit.src_pos, len(read) - 1)][1] < _SURE for edit in edits)
        # With no edit, a number or date has the same digits, but its point or its order differs.
        if (edits or is_code) and len(edits) <= 2 and all(doubts):
            return True
    return False


def _spellings(claimed: Figure, printed: Figure) -> set[str]:
    """Return the characters that the claimed value would have, printed as its rival is."""
    if claimed.kind == "date":
        days = (day for day in claimed.readings if isinstance(day, Day))
        orders = ("{d}{m}{y}", "{m}{d}{y}", "{y}{m}{d}", "{d}{y}")
        return {
            order.format(d=f"{day.day or 0:02}", m=f"{day.month or 0:02}", y=year)
            for day in days
            for year in (str(day.year), str(day.year)[2:])
            for order in orders[: 3 + any(map(str.isalpha, printed.text))]
        }
    if claimed.kind == "number" and printed.is_amount:
        return {squeezed(f"{reading:.2f}") for reading in claimed.readings}
    return {squeezed(claimed.text)}
