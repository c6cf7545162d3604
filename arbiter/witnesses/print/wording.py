"""Claimed names and statements, held against the printed words."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from arbiter.claims.figures import figures_in, squeezed
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.print.document import Document, Row
from arbiter.witnesses.print.reading import CLEAR, Reading
from arbiter.witnesses.scores import log_odds

_SAME, _SIMILAR = 88, 76  # Out of 100.
_TOP_ROWS = 8
_WELL_READ = 0.9
_NEAREST = 3
_ONLY_WORDING = "only the wording of the print differs"
_RELATED, _SAME_TOPIC, _SYNONYMS = 0.3, 0.45, 0.7  # Cosines.
_ENTAILED, _CONTRADICTED = 0.0, 2.0  # Log-odds.


def find_name(document: Document, name: str) -> tuple[float, Row | None]:
    """Return how closely a name is printed, out of 100, and where. It may run over two rows."""
    wanted, lines = _plain(name), [_plain(row.text) for row in document.rows]
    if len(wanted) < 7:  # So few letters turn up by chance within other words.
        pattern = re.compile(r"(?<!\w)" + r"\W?".join(wanted) + r"(?!\w)", re.IGNORECASE)
        row = next((row for row in document.rows if pattern.search(_unaccented(row.text))), None)
        return (100, row) if row and wanted else (0, None)
    text = "".join(lines).ljust(len(wanted))
    found = fuzz.partial_ratio_alignment(wanted, text)
    if found is None or not lines:
        return 0, None
    middle = (found.dest_start + found.dest_end) // 2
    at = int(np.searchsorted(np.cumsum([len(line) for line in lines]), middle, "right"))
    return found.score, document.rows[min(at, len(lines) - 1)]


def check_name(document: Document, name: str) -> Reading:
    """Confirm a name if each of its words is printed whole, in one row or the next."""
    score, row = find_name(document, name)
    if row is None or score < _SAME:
        return Reading()
    at = document.rows.index(row)
    printed = {
        _plain(w) for near in document.rows[max(0, at - 1) : at + 2] for w in near.text.split()
    }
    is_whole = printed.issuperset(filter(None, map(_plain, name.split())))
    return (
        Reading(odds=CLEAR, row=row)
        if is_whole
        else Reading(row=row, flaw="a similar name is printed")
    )


def check_issuer(language: Language, document: Document, name: str) -> Reading:
    """Return what the print says of the business that issued it."""
    score, row = find_name(document, name)
    if row and score >= _SAME and not _is_addressee(language, document, row, name):
        return Reading(odds=CLEAR, row=row)
    words = name.split()
    # A record may add a branch or a legal form to the name that is printed.
    opening = " ".join(words[: math.ceil(len(words) * 0.6)])
    is_opening = opening != name and len(opening) > 8 and find_name(document, opening)[0] >= _SAME
    if score < _SAME and (score >= _SIMILAR or is_opening):
        return Reading(row=row, flaw="a similar name is printed")
    top = [r for r in document.rows[:_TOP_ROWS] if sum(map(str.isalpha, r.text)) > 2]
    if not top or not document.has_pages:
        return Reading()
    names = [max((phrase.text for phrase in r.phrases), key=len) for r in top]
    question = "What is the name of the business that issued this?"
    (answer,) = language.reader.answer([f"{' ; '.join(r.text for r in top)}\n\n{question}"])
    rival = max(
        top, key=lambda r: fuzz.partial_ratio(_plain(answer), _plain(r.text)) + len(r.text) / 1e3
    )
    printed = answer if _plain(answer) in _plain(rival.text) else names[top.index(rival)]
    if rival is row and score >= _SAME:
        return Reading(odds=CLEAR, row=row)
    is_address = sum(map(str.isdigit, printed)) > 2
    if (
        rival.certainty < _WELL_READ
        or is_address
        or (len(printed) > 3 and _plain(printed) in _plain(name))
    ):
        return Reading(row=rival, flaw="the printed name is doubtful")
    return Reading(odds=-CLEAR, row=rival, rival=printed)


def nearest_rows(
    language: Language,
    document: Document,
    texts: Sequence[str],
    most: int = _NEAREST,
    least: float = _RELATED,
) -> list[Row]:
    """Return the rows that bear most on any of the texts, the nearest first."""
    if not document.rows:
        return []
    lines = [row.text.lower() for row in document.rows]
    likeness = language.multilingual.similarity([text.lower() for text in texts], lines).max(0)
    return [document.rows[at] for at in np.argsort(-likeness)[:most] if likeness[at] > least]


def check_state(
    language: Language, document: Document, name: str, value: str, kind: str
) -> Reading:
    """Judge a field such as a status by what the reader finds for it, in whatever words."""
    answer, row = _state(language, document, name, value, kind)
    if row is None or figures_in(answer):
        return Reading()
    (scores,) = language.entailment([(f"The {name} is {answer}.", f"The {name} is {value}.")])
    if _plain(answer) == _plain(value) or log_odds(scores, "entailed") > _CONTRADICTED:
        return Reading(odds=CLEAR, row=row)
    # The reader takes two words for two things, above all in two languages.
    if kind == "payment":
        both = language.label("amount", [answer, value])
        if all(log_odds(kinds, "cash") > 0 for kinds in both):
            return Reading(odds=CLEAR, row=row)
    is_alike = language.multilingual.similarity([answer.lower()], [value.lower()])[0, 0] > _SYNONYMS
    if (
        log_odds(scores, "contradicted") < _CONTRADICTED * (1 + is_alike)
        or row.certainty < _WELL_READ
    ):
        return Reading(row=row)
    return Reading(odds=-CLEAR, row=row, rival=answer, flaw=_ONLY_WORDING)


def _state(
    language: Language, document: Document, name: str, value: str, kind: str
) -> tuple[str, Row | None]:
    """Return the printed words for a field, and their row."""
    rows = [row for row in document.rows if _plain(name.split()[-1]) in _plain(row.text)]
    rows = [row for label in rows[:2] for row in document.rows[document.rows.index(label) :][:2]]
    if not rows and kind == "status":  # A stamp or a banner has no label.
        near = nearest_rows(language, document, [value], least=_SAME_TOPIC)
        stamp = next((r for r in near if len(r.text.split()) < 4 and not figures_in(r.text)), None)
        return stamp.text.lower() if stamp else "", stamp
    if kind == "payment":
        rows += nearest_rows(language, document, [name, value, "cash", "credit card"], 2 * _NEAREST)
    text = "; ".join(document.spelt_out(row) for row in document.rows if row in rows)
    (answer,) = language.reader.answer([f"{text}\n\nWhat is the {name}?"]) if rows else [""]
    return answer, next(
        (r for r in rows if _plain(answer) and _plain(answer) in _plain(r.text)), None
    )


def check_statement(
    language: Language, document: Document, claim: str, rows: Sequence[Row], known: str = ""
) -> Reading:
    """Judge a statement by entailment from some rows, and from what is `known` already."""
    if not rows and not known:
        return Reading()
    lines = [document.spelt_out(row) for row in document.rows if row in rows]
    premise = f"The document says: {'; '.join(lines)}. {known}".strip()
    (scores,) = language.entailment([(premise, claim)])
    row = rows[0] if rows else None
    if log_odds(scores, "entailed") > _ENTAILED:
        return Reading(odds=CLEAR, row=row)
    if row and log_odds(scores, "contradicted") > _CONTRADICTED and row.certainty >= _WELL_READ:
        return Reading(odds=-CLEAR, row=row, flaw=_ONLY_WORDING)
    return Reading()


def _is_addressee(language: Language, document: Document, row: Row, name: str) -> bool:
    at = document.rows.index(row)
    label, colon, _ = row.text.partition(":")
    if not colon or _plain(name)[:5] in _plain(label):
        label = document.rows[at - 1].phrases[0].text.strip(" :") if at else ""
    if not label or len(label.split()) > 3 or figures_in(label):
        return False
    return log_odds(language.label("party", [label])[0], "buyer") > 0.5


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _plain(text: str) -> str:
    return squeezed(_unaccented(text))
