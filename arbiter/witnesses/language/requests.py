"""What a user's turn asks, and where the answer to a question lies."""

from collections.abc import Sequence
from dataclasses import dataclass

from arbiter.case import Case
from arbiter.claims.sentences import sentences
from arbiter.evidence import Ask
from arbiter.intake.choices import listed_choices, split_choices
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.sorting import stated_facts
from arbiter.witnesses.scores import log_odds, probability

_OPENING, _CLOSING = 2, 4  # A request without a question mark stands at one end of its turn.
_MOST_QUESTIONS = 64
_SUBJECTS = {
    "seen": "what can be seen in a picture",
    "printed": "text printed in a document",
    "sound": "a sound",
    "said": "what was said in a conversation",
    "elsewhere": "records, rules or plans",
}
_TIME_WEIGHT = 0.35
_VISIBLE_BIAS, _AUDIBLE_BIAS = 0.0, -3.5  # Log-odds: the model leans towards listening.
_ANSWERED = ("yesno", "short")


@dataclass(frozen=True, kw_only=True)
class QuestionKind:
    """Where a question's answer lies. Each is a probability."""

    visible: float = 0
    """A picture can answer it."""
    printed: float = 0
    """It is about print, which needs high resolution."""
    audible: float = 0
    """A recording can answer it."""
    noise: float = 0
    """It is about sounds, and not about words."""


def question_kinds(language: Language, cases: Sequence[Case]) -> list[QuestionKind]:
    """Return where each case's answer lies, for the kinds of media that the case has."""
    seen = list(dict.fromkeys(case.question for case in cases if case.pictures))
    heard = list(dict.fromkeys(case.question for case in cases if case.recordings))
    asked = [*seen, *heard]
    # No one opinion is sure enough. Whether a question is about the here and now counts for both.
    present = {
        question: log_odds(photo, "look") - _TIME_WEIGHT * time
        for question, photo, time in zip(
            asked, language.label("photo", asked), other_time_odds(language, asked), strict=True
        )
    }
    found: dict[str, dict[str, float]] = {case.question: {} for case in cases}
    for question, writing in zip(seen, language.label("print", seen), strict=True):
        found[question]["visible"] = present[question] + _VISIBLE_BIAS
        found[question]["printed"] = log_odds(writing, "read")
    about = language.choose([f'"{q}"\nWhat is this question about?' for q in heard], _SUBJECTS)
    for question, recording, subject in zip(
        heard, language.label("recording", heard), about, strict=True
    ):
        opinion = log_odds(recording, "listen") + log_odds(subject, "sound", "said") / 5
        found[question]["audible"] = present[question] + opinion + _AUDIBLE_BIAS
        found[question]["noise"] = subject["sound"] - subject["said"]
    odds = (found[case.question] for case in cases)
    return [QuestionKind(**{name: probability(o) for name, o in own.items()}) for own in odds]


def wants(language: Language, sentence: str) -> str:
    """Return the label of the `request` task: `yesno`, `short`, `compare`, `task` and so on."""
    (scores,) = language.label("request", [sentence])
    return max(scores, key=scores.__getitem__)


def read_request(language: Language, text: str) -> Ask:
    """Find the sentences that ask or, failing that, the last command that has a short answer."""
    choices, menu = listed_choices(text)
    parts = sentences(text.replace(menu, "\n") if menu else text)
    marked = [part for part in parts if part.rstrip("\"')").endswith("?")]
    read = list(dict.fromkeys([*parts[:_OPENING], *marked[-_MOST_QUESTIONS:], *parts[-_CLOSING:]]))
    facts = dict(zip(marked, stated_facts(language, marked[-_MOST_QUESTIONS:]), strict=False))
    asking = {part: _without(part, facts.get(part)) for part in read}
    language.label("request", list(asking.values()))
    wanted = {part: wants(language, question) for part, question in asking.items()}
    asked = [part for part in marked if wanted.get(part, "short") in (*_ANSWERED, "compare")]
    asked = asked or [part for part in read if wanted[part] in (*_ANSWERED, "compare")][-1:]
    formats = [part for part in read if wanted[part] == "format"] if asked else []
    offered = (split_choices(part.partition(":")[2]) for part in formats)
    compared = [asking[part] for part in asked if wanted.get(part) == "compare"]
    questions = [asking.get(part, part) for part in asked]
    return Ask(
        questions=tuple(dict.fromkeys(q for q in questions if q not in compared)),
        choices=choices or next(filter(None, offered), ()),
        comparison=next(iter(compared), None),
        tasks=tuple(part for part in read if wanted[part] == "task"),
        verbatim=tuple(filter(None, (menu, *questions))),
    )


def _without(sentence: str, fact: str | None) -> str:
    """Return the question that stands beside a fact, which the reference branch must not read."""
    before, _, after = sentence.partition(fact) if fact else (sentence, "", "")
    if any(map(str.isalpha, after)):
        return after.lstrip(" ,;:-\u2013\u2014")
    return before.rpartition(",")[0] or sentence if fact else sentence
