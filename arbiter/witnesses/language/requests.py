"""What a user's turn asks, and where the answer to a question lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from arbiter.case import Case
from arbiter.claims.sentences import sentences
from arbiter.evidence import Ask
from arbiter.intake.choices import listed_choices, split_choices
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.language.sorting import (
    are_reports,
    is_list,
    other_time_odds,
    stated_facts,
)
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
_MOST_FOR_TALK = 2.0
_VISIBLE_BIAS, _AUDIBLE_BIAS = -0.4, -3.5  # Log-odds: the model leans towards listening.
_FORMS = {
    "yesno": "a yes or no question",
    "short": "a question asking what, which or how many",
    "task": "a request to do something",
    "nothing": "a statement",
}
_AIMS = {
    "identify": "to identify or count something",
    "find": "to say whether something is there",
    "compare": "to compare a written statement with the evidence",
    "act": "to carry out a task",
}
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
    opinions = language.label("recording", heard), about, language.label("topic", heard)
    for question, recording, subject, topic in zip(heard, *opinions, strict=True):
        opinion = log_odds(recording, "listen") + log_odds(subject, "sound", "said") / 5
        opinion += min(_MOST_FOR_TALK, max(0, log_odds(topic, "conversation")))
        found[question]["audible"] = present[question] + opinion + _AUDIBLE_BIAS
        found[question]["noise"] = subject["sound"] - subject["said"]
    odds = (found[case.question] for case in cases)
    return [QuestionKind(**{name: probability(o) for name, o in own.items()}) for own in odds]


def forms(language: Language, texts: Sequence[str]) -> list[str]:
    """Return what each sentence wants: `yesno`, a `short` answer, a `task` done, or `nothing`."""
    chosen = language.choose(
        [f'"{text}"\nWhat kind of sentence is this?' for text in texts], _FORMS
    )
    return [
        max(_FORMS, key=lambda form: first[form] + second[form])
        for first, second in zip(language.label("request", texts), chosen, strict=True)
    ]


def comparisons(language: Language, questions: Sequence[str]) -> list[bool]:
    """Tell whether each question asks if the media matches the text."""
    chosen = language.choose([f'"{q}"\nWhat does this ask for?' for q in questions], _AIMS)
    return [log_odds(aim, "compare") > 0 for aim in chosen]


def read_request(language: Language, text: str) -> Ask:
    """Find the sentences that ask or, failing that, the command that has a short answer."""
    choices, menu = listed_choices(text)
    parts = sentences(text.replace(menu, "\n") if menu else text)
    marked = [part for part in parts if part.rstrip("\"')").endswith("?")]
    if len(marked) > _MOST_QUESTIONS:
        return Ask(questions=tuple(marked))  # They are refused by their number.
    ends = [p for p in dict.fromkeys([*parts[:_OPENING], *parts[-_CLOSING:]]) if p not in marked]
    commands = [
        p for p, is_one in zip(ends, are_reports(language, ends), strict=True) if not is_one
    ]
    facts = stated_facts(language, marked)
    asking = [*map(_without, marked, facts, strict=True), *commands]
    wanted = dict(zip(asking, forms(language, asking), strict=True))
    compared = list(compress(asking, comparisons(language, asking)))
    lists = [each for each in commands if ":" in each and is_list(language, each)]
    answered = [a for a in asking if wanted[a] in _ANSWERED and a not in (*compared, *lists)]
    # What follows a command, such as "Be brief.", says how to answer it.
    questions = [each for each in answered if each not in commands] or answered[:1]
    offered = (split_choices(each.partition(":")[2]) for each in lists)
    return Ask(
        questions=tuple(dict.fromkeys(questions)),
        choices=choices or next(filter(None, offered), ()),
        comparison=next(iter(compared), None),
        tasks=tuple(each for each in asking if wanted[each] == "task"),
        verbatim=tuple(filter(None, (menu, *questions, *compared, *lists))),
    )


def _without(sentence: str, fact: str | None) -> str:
    """Return the question that stands beside a fact, which the reference branch must not read."""
    before, _, after = sentence.partition(fact) if fact else (sentence, "", "")
    if any(map(str.isalpha, after)):
        return after.lstrip(" ,;:-\u2013\u2014")
    return before.rpartition(",")[0] or sentence if fact else sentence
