"""Amounts, dates, counts and short answers in one spelling, so that code can compare them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from text_to_num import alpha2digit

YES_NO = ("yes", "no")

_SHORT = 400  # Characters. Longer text is not worth remembering.
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_MONTH = "|".join(_MONTHS)
_SHORT_MONTHS = {month[:3]: month for month in _MONTHS} | {"sept": "september"}
_UNIT_SIGNS = {"$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "%": "percent"}
_UNIT_WORDS = {"usd": "dollar", "eur": "euro", "gbp": "pound"}
_CURRENCIES = {"dollar", "euro", "pound", "yen"}
_UNITS = {*_CURRENCIES, *_MONTHS, "am", "pm", "percent", "cent", "kg", "lb", "km", "mile"}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER = r"\d+(?:\.\d+)?"
_TOKEN = re.compile(
    rf"(?<![\w.])-{_NUMBER}|{_NUMBER}(?::\d\d)?|[^\W\d_]+(?:'t|[+#]+|-(?!\S))?|[<>≤≥]"
)
_FILLERS = {"a", "an", "the", "of"}
_NEGATIONS = {"no", "not", "never", "without", "non"}
_AUXILIARY = re.compile(r"(?:is|are|was|were|do|does|did|has|have) (?!.* or )", re.IGNORECASE)


def in_digits(text: str) -> str:
    """Return `text` with spoken numbers and amounts as they are usually typed."""
    text = re.sub(r"\b[Aa] (?=hundred|thousand|million)", "one ", text)
    text = re.sub(
        r"(?<![\d:])(1[3-9]|2[0-3])(:[0-5]\d)\b", lambda at: f"{int(at[1]) - 12}{at[2]} pm", text
    )
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    text = re.sub(
        rf"(?<!\d)({_NUMBER}) ({'|'.join(_SCALES)})\b",
        lambda found: format((Decimal(found[1]) * _SCALES[found[2]]).normalize(), "f"),
        text,
    )
    text = alpha2digit(text.encode(errors="replace").decode(), "en", threshold=0)
    text = re.sub(
        r"(?<!\d)(\d+) (dollar|euro)s? (?:and )?(\d\d?) cents?",
        lambda found: f"{found[1]}.{int(found[3]):02} {found[2]}s",
        text,
    )
    return re.sub(rf"\$?(?<!\d)({_NUMBER}) (?:dollar|buck)s?\b", r"$\1", text)


def words(text: str) -> list[str]:
    """Return the words of `text`, with numbers, amounts and dates in one spelling."""
    return list(_words(text) if len(text) > _SHORT else _words_of_short(text))


def _words(text: str) -> list[str]:
    text = in_digits(unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'"))
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)
    text = re.sub(r"\b([ap])\.m\b\.?", r"\1m", text).replace(":00", "")
    text = re.sub(rf"([$€£¥]) ?({_NUMBER})", r"\2\1", text)
    text = re.sub(r"[$€£¥%]", lambda sign: f" {_UNIT_SIGNS[sign[0]]} ", text)
    text = re.sub(
        r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b",
        lambda found: f"{_MONTHS[int(found[2]) - 1]} {int(found[3])} {found[1]}",
        text,
    )
    tokens = [_stem(token) for token in _TOKEN.findall(text)]
    text = " ".join([token for token in tokens if token not in _FILLERS] or tokens)
    return re.sub(rf"\b(\d\d?) ({_MONTH})\b", r"\2 \1", text).split()


_words_of_short = lru_cache(16_384)(_words)


def _stem(token: str) -> str:
    if re.fullmatch(r"-?\d+\.\d+", token):
        return format(Decimal(token).normalize(), "f")
    if token.endswith("n't"):
        return "not"
    if len(token) > 3 and token.endswith("s") and not token.endswith(("ss", "us", "is")):
        token = token[:-1]
    return _SHORT_MONTHS.get(token) or _UNIT_WORDS.get(token, token)


def canonical(answer: str) -> str:
    """Return one spelling for all the ways of writing `answer`."""
    return _canonical(answer) if len(answer) > _SHORT else _canonical_of_short(answer)


def _canonical(answer: str) -> str:
    if opening := re.match(r"\W*(yes|no)(?:\W*$|[,.;:!])", answer.casefold()):
        return opening[1]
    text = " ".join(words(answer)) or answer.strip()
    return "0" if text == "none" else text


_canonical_of_short = lru_cache(8192)(_canonical)


def numbers_in(text: str) -> list[str]:
    """Return the numbers in `text`, as digits."""
    return [word for word in canonical(text).split() if word[-1].isdigit()]


def same_answer(first: str, second: str) -> bool:
    """Tell whether two open answers agree: equal, or one only adds detail to the other."""
    both = (canonical(first).split(), canonical(second).split())
    short, long = sorted(both, key=lambda said: (len(set(said)), len(said)))
    if short == long:
        return True
    if not short or " ".join(short) in YES_NO:
        return False
    few, many = sorted((numbers_in(first), numbers_in(second)), key=len)
    adds_year = many[:-1] == few and bool(set(short) & set(_MONTHS))
    if few and few != many and not adds_year:
        return False
    return set(short) <= set(long) and not (set(long) - set(short)) & _NEGATIONS


def same_figures(first: str, second: str) -> bool:
    """Tell whether two answers give the same numbers, and no differing currency, month or time."""
    if not numbers_in(first) or numbers_in(first) != numbers_in(second):
        return False
    units = [set(words(answer)) & _UNITS for answer in (first, second)]
    return not all(units) or units[0] == units[1]


def same_words(first: str, second: str) -> bool:
    """Tell whether two texts differ only in how they spell numbers, amounts and dates."""
    return canonical(first) == canonical(second)


def distinct(answers: Iterable[str]) -> list[str]:
    """Return the first of each group of answers that agree."""
    kept: list[str] = []
    for answer in answers:
        if answer and not any(same_answer(answer, other) for other in kept):
            kept.append(answer)
    return kept


def mentions(text: str, answer: str) -> bool:
    """Tell whether `text` holds the words of `answer`, in any spelling."""
    wanted = set(words(answer))
    found = set(words(text))
    if not found & _CURRENCIES:
        wanted -= _CURRENCIES
    return bool(wanted) and wanted <= found


def named_in(reply: str, candidates: Sequence[str]) -> str | None:
    """Return the candidate that `reply` consists of, by name or by letter, if it is that plain."""
    plain = canonical(reply.strip().removeprefix("Answer:"))
    named = next((candidate for candidate in candidates if canonical(candidate) == plain), None)
    letter = re.match(r"\s*(?:Answer: )?\(?([A-Z])(?:[.)](?:\s|$)|\s*$)", reply)
    if named is None and letter and (index := ord(letter[1]) - ord("A")) < len(candidates):
        return candidates[index]
    return named


def is_yes_no(candidates: Sequence[str]) -> bool:
    """Tell whether the candidates are yes and no."""
    return sorted(map(canonical, candidates)) == ["no", "yes"]


def is_numeric(candidates: Sequence[str]) -> bool:
    """Tell whether every candidate is a bare whole number."""
    return all(canonical(candidate).isdigit() for candidate in candidates)


def is_absence(answer: str) -> bool:
    """Tell whether `answer` says that something is not there."""
    text = canonical(answer)
    return text in {"0", "nothing", "nobody", "absent"} or text.split(" ")[0] in _NEGATIONS


def asks_yes_no(question: str) -> bool:
    """Tell whether a question's grammar plainly calls for yes or no.

    It serves to catch typing mistakes in policies and case files, where no model is loaded.
    """
    return bool(_AUXILIARY.match(question))
