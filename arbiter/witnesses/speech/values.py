"""A claimed value, held against what stands at the end of a call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from arbiter.claims.dates import Day
from arbiter.claims.fields import Field
from arbiter.claims.figures import Figure, figures_in, same_series, squeezed
from arbiter.claims.spoken import WEEKDAYS
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.scores import log_odds
from arbiter.witnesses.speech.call import Call, Mention, sounds_alike

CLEAR = 3.0
"""The log-odds by which a spoken value leads its rivals, once it has passed the tests here."""

_NO_ANSWER = "unanswerable"
_TEENS = [{f"1{digit}", f"{digit}0"} for digit in range(3, 10)]  # "Sixteen" sounds like "sixty".
_MOST_RIVALS = 24
_SIMILAR = 72  # Out of 100: a name this like a spoken one may have been misheard.
# The rest are log-odds.
_NO_RIVAL, _ANSWERS = -11.0, -2.0
_STANDS, _HOLDS = 1.4, 0.5
_GAVE_WAY, _CORRECTS, _TAKES_OVER = 1.2, 1.5, -0.7
_MONEY = -2.0
_MISHEARD = -6.0


@dataclass(frozen=True)
class Hearing:
    """What a call says of a value. With no arguments, it settles nothing."""

    said: Mention | None = None
    """Where it was said last, if it stands."""
    rival: Mention | None = None
    """What stands in its place."""
    flaw: str | None = None


class SpokenValues:
    """Code finds where a value and its rivals were said, and the reader says which one answers."""

    def __init__(self, language: Language, call: Call) -> None:
        self._language = language
        self._call = call

    def mentions(self, field: Field) -> list[Mention]:
        """Return where a field's value was said."""
        if (figure := field.figure) is None:
            return self._call.mentions_of(field.value, 100 if _is_weekday(field) else 80)
        figures = self._call.figures
        found = [
            m for m, heard in figures if heard.matches(figure) and heard.may_share_currency(figure)
        ]
        if found or figure.is_amount or len(code := squeezed(figure.text)) < 4:
            return found
        # A code may be read out in groups, or over a pause.
        plain = sorted({m for m, f in figures if f.kind in ("number", "code") and not f.is_amount})
        runs = (plain[at : at + size] for at in range(len(plain)) for size in (2, 3, 4))
        return [
            Mention(run[0].turn, run[0].start, figure.text)
            for run in runs
            if run[-1].turn - run[0].turn < len(run)
            and squeezed("".join(m.text for m in run)) == code
        ]

    def hearing(self, field: Field, taken: Sequence[Mention] = ()) -> Hearing:
        """Judge a value. What is `taken` by the record's other values is no rival to it."""
        said = self.mentions(field)
        if not is_typed(field):
            return self._of_name(field, said, taken)
        rivals = [m for m in self._rivals(field) if m not in said and m not in taken]
        # Only what is said later can correct a value, and a day such as "Tuesday" may repeat it.
        since = max([*said, *self._may_be(field)], default=None)
        rivals = [rival for rival in rivals if since is None or rival > since][-_MOST_RIVALS:]
        standing = Hearing(said=said[-1]) if said else Hearing()
        if not rivals:
            return standing
        if not said and (alike := [m for m in rivals if self._shares_unit(field, m)]):
            return self.by_sound(field, alike[-1])
        for rival, answers in self._likeliest(field, said, rivals):
            if (
                self._corrects(field, said[-1], rival)
                if said
                else self._replaces(field, rival, answers)
            ):
                return Hearing(rival=rival) if said else self.by_sound(field, rival)
        return standing

    def _shares_unit(self, field: Field, rival: Mention) -> bool:
        """Tell whether both figures count the same thing, as in "12 ounce" and "16 ounces"."""
        written = (field.sentence or "").partition(field.value)[2]
        spoken = self._call.lines[rival.turn][rival.start + len(rival.text) :]
        own, other = (re.match(r" ([a-z]{4,}?)s?\b", rest) for rest in (written, spoken))
        return bool(own and other and own[1] == other[1] and rival.text.isdigit())

    def _likeliest(
        self, field: Field, said: Sequence[Mention], rivals: Sequence[Mention]
    ) -> list[tuple[Mention, float]]:
        """Return the rivals that best answer for the field, each with its lead over no answer."""
        call = self._call
        near = {at: likeness for likeness, at in call.nearest(f"{field.title} {field.value}")}
        # A correction is short, and seldom says what it corrects.
        anchors = sorted(
            {m.turn for m in rivals}, key=lambda at: -near[at] - near.get(at - 1, 0) / 2
        )
        turns = call.around([*(m.turn for m in said[-1:]), *anchors])
        last = {m.text: m for m in rivals if m.turn in turns}
        scores = self._scores(call.text(turns), field, list(last)) if last else {}
        ranked = sorted(last, key=lambda text: -scores[text])[:2]
        leads = ((last[text], scores[text] - scores[_NO_ANSWER]) for text in ranked)
        return [(rival, lead) for rival, lead in leads if lead > _NO_RIVAL]

    def _corrects(self, field: Field, said: Mention, rival: Mention) -> bool:
        """Tell whether a value that was said gave way to a later one."""
        turns = {said.turn, said.turn + 1, *range(max(said.turn, rival.turn - 1), rival.turn + 2)}
        later, earlier = self._entailed(
            sorted(turns), [_stands(field, m.text) for m in (rival, said)]
        )
        return earlier < _GAVE_WAY and later > max(_TAKES_OVER, earlier + _CORRECTS)

    def _replaces(self, field: Field, rival: Mention, answers: float) -> bool:
        """Tell whether a rival is what the call gives for a value that was never said."""
        turns = self._call.around([rival.turn])
        (stands,) = (
            self._entailed(turns, [_stands(field, rival.text)]) if answers <= _ANSWERS else [0.0]
        )
        return answers > _ANSWERS or stands > _STANDS

    def would_hold(self, field: Field, rival: Mention) -> bool:
        """Tell whether a sentence would be true of the call with the rival in its value's place."""
        swapped = (field.sentence or "").replace(field.value, rival.text)
        least = _HOLDS - 2 * self._shares_unit(field, rival)
        return self._entailed(self._call.around([rival.turn]), [swapped])[0] > least

    def holds_as_written(self, field: Field, rival: Mention) -> bool:
        """Tell whether the call bears a sentence out, so that the rival is only another name."""
        return self._entailed(self._call.around([rival.turn]), [field.sentence or ""])[0] > _STANDS

    def _entailed(self, turns: Sequence[int], claims: Sequence[str]) -> list[float]:
        text = self._call.text(at for at in turns if at < len(self._call.lines))
        found = self._language.entailment([(text, claim) for claim in claims])
        return [log_odds(scores, "entailed") for scores in found]

    def _rivals(self, field: Field) -> list[Mention]:
        figure = field.figure
        if figure is None:
            return [m for m, _ in self._call.figures if m.text.title() in WEEKDAYS]
        found = [(m, f) for m, f in self._call.figures if f.readings and _could_replace(figure, f)]
        if figure.kind == "number" and not figure.is_amount and any(f.currencies for _, f in found):
            (kinds,) = self._language.label("reference", [field.name])
            return [m for m, f in found if not f.currencies or log_odds(kinds, "money") > _MONEY]
        return [mention for mention, _ in found]

    def _may_be(self, field: Field) -> list[Mention]:
        """Return the days that were named without a date, and could be the claimed one."""
        if field.figure is None or field.figure.kind != "date":
            return []
        days = [day for day in field.figure.readings if isinstance(day, Day)]
        names = {
            WEEKDAYS[date(d.year, d.month, d.day).weekday()]
            for d in days
            if d.year and d.month and d.day
        }
        return [
            mention
            for mention, heard in self._call.figures
            if not heard.readings
            and (
                mention.text.title() in (names or WEEKDAYS) or mention.text.title() not in WEEKDAYS
            )
            and mention.turn < len(self._call.lines) - 2  # Not the "today" of a farewell.
        ]

    def _scores(self, text: str, field: Field, answers: Sequence[str]) -> dict[str, float]:
        answers = [*dict.fromkeys(answers), _NO_ANSWER]
        scores = self._language.reader.score([_prompt(text, field)], answers)[0].tolist()
        return dict(zip(answers, scores, strict=True))

    def _of_name(self, field: Field, said: Sequence[Mention], taken: Sequence[Mention]) -> Hearing:
        call = self._call
        if said:
            return Hearing(said=said[-1])
        if call.mentions_of(field.value, _SIMILAR):
            return Hearing(flaw="a name that sounds like it was said")
        turns = call.around(at for _, at in call.nearest(f"{field.title} {field.value}"))
        prompt = _prompt(call.text(turns), field)
        (answer,) = self._language.reader.answer([prompt], avoiding=_NO_ANSWER)
        scores = self._scores(call.text(turns), field, [answer])
        rivals = call.mentions_of(answer, 90) if answer else []
        if not rivals or len(answer.split()) > len(field.value.split()) + 3:
            return Hearing()
        rival = rivals[-1]
        is_taken = any(sounds_alike(m.text, answer) > 90 for m in taken)
        if is_taken or scores[answer] - scores[_NO_ANSWER] < _ANSWERS:
            return Hearing()
        return self.by_sound(field, rival)

    def by_sound(self, field: Field, rival: Mention) -> Hearing:
        """The transcript may be wrong, so a rival must be heard twice, or the sound must agree."""
        call = self._call
        again = self.mentions(Field(field.name, rival.text))
        if field.figure and len({mention.turn for mention in again}) > 1:
            return Hearing(rival=rival)
        written = _as_heard(field, rival)
        (score,) = call.by_sound(rival.turn, [written])
        # A digit is easily lost, and then the sound is a poor judge of it too.
        is_part = len(squeezed(rival.text)) > 1 and squeezed(rival.text) in squeezed(written)
        is_teen = {written.strip("$£€"), rival.text.strip("$£€")} in _TEENS
        if score > _MISHEARD or is_part or is_teen:
            return Hearing(flaw="the value may have been misheard")
        return Hearing(rival=rival)


def _stands(field: Field, value: str) -> str:
    return f"In the end, the {field.title} is {value}."


def _prompt(text: str, field: Field) -> str:
    return (
        f"{text}\n\nAnswer the question from this call. If the question is unanswerable, "
        f'say "{_NO_ANSWER}". What is the {field.title}?'
    )


def is_typed(field: Field) -> bool:
    """Tell whether code can list a value's rivals: it is a figure or a day of the week."""
    return bool(field.figure) or _is_weekday(field)


def _is_weekday(field: Field) -> bool:
    return field.value.title() in WEEKDAYS


def _could_replace(claimed: Figure, heard: Figure) -> bool:
    """Only a figure of the same type and size is a rival, and only as Whisper wrote it."""
    if heard.kind != claimed.kind or heard.is_percent != claimed.is_percent:
        return False
    if claimed.kind == "code":
        return same_series(claimed, heard)
    if claimed.kind == "number":
        own, other = (
            min(r for r in f.readings if isinstance(r, Decimal)) for f in (claimed, heard)
        )
        is_sum = bool(heard.currencies)
        longest = max(len(str(int(own))), len(str(int(other))))
        is_as_large = is_sum or abs(len(str(int(own))) - len(str(int(other)))) <= (longest < 4)
        # Nought is said in other words: "free", "none".
        return bool(own) and is_as_large and figures_in(heard.text) == (replace(heard, start=0),)
    return heard.names_a_day if claimed.kind == "date" else not heard.text.isdigit()


def _as_heard(field: Field, rival: Mention) -> str:
    """Spell a claimed value as Whisper would in its rival's place."""
    figure = field.figure
    if figure is None or figure.kind == "code":
        return field.value
    reading = max(figure.readings, key=str)
    if isinstance(reading, Day):
        return str(reading.day)
    if figure.kind == "time" and isinstance(reading, int):
        hour, minute = divmod(reading, 60)
        return f"{hour % 12 or 12}.{minute:02}" if minute else str(hour % 12 or 12)
    sign = rival.text[0] if not rival.text[0].isalnum() else ""
    return sign + f"{reading:{',' if ',' in rival.text else ''}.2f}".removesuffix(".00")
