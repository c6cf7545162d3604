"""Which statements are claims, and what kind of media could bear each one out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from arbiter.claims.sentences import clauses
from arbiter.claims.statement import WITHDRAWN, Statement
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.scores import log_odds

# All of these are log-odds.
_REPORT = -2.5
_REPORT_IN_A_PROMPT = 1.5
_PLAINLY_GUIDANCE = -3.0
_PLAINLY_ADMIN = 0.5
_HEADING = 0.7
_OTHER_TIME = 0.4

_ROLES = {
    "report": "a description of a specific situation",
    "request": "a command or request",
    "rule": "a general rule",
    "options": "a list of options",
}


def assertions(
    language: Language, statements: Sequence[Statement], *, is_prompt: bool
) -> list[Statement]:
    """Return the statements, or the clauses of them, that report something about this case.

    A system prompt is mostly rules, so in one a report must be plainer, and a whole sentence.
    """
    odds = report_odds(language, [statement.wording for statement in statements])
    if is_prompt:
        plain = (s for s, o in zip(statements, odds, strict=True) if o > _REPORT_IN_A_PROMPT)
        reports = [statement for statement in plain if not _asks(statement)]
        return _not_under(language, reports, "example", "history", "rule")
    reports = [s for s, o in zip(statements, odds, strict=True) if o > _REPORT and not _asks(s)]
    others = [statement for statement in statements if statement not in reports]
    found = [part for report in reports for part in _split(language, report)]
    facts = stated_facts(language, [other.quote for other in others])
    found += [_part(other, fact) for other, fact in zip(others, facts, strict=True) if fact]
    return _not_under(language, sorted(found, key=lambda s: s.start), "example", "history")


def report_odds(language: Language, texts: Sequence[str]) -> list[float]:
    """Return how surely each text reports a fact, and is no rule, request or list of options.

    The two models err on different sentences, so their opinions are added.
    """
    first = language.label("role", texts)
    second = language.choose([f'"{t}"\nWhat kind of sentence is this?' for t in texts], _ROLES)
    return [
        log_odds(a, "report") + log_odds(b, "report") for a, b in zip(first, second, strict=True)
    ]


def stated_facts(language: Language, texts: Sequence[str]) -> list[str | None]:
    """Return the words with which each question or request also states a fact, if it does."""
    copies = (copy.strip('".') for copy in language.rewrite("asserted", texts))
    parts = [
        copy if " " in copy and copy in text and len(copy) + 3 < len(text) else None
        for text, copy in zip(texts, copies, strict=True)
    ]
    found = list(filter(None, parts))
    odds = dict(zip(found, report_odds(language, found), strict=True))
    return [part if part and odds[part] > _REPORT else None for part in parts]


def about_another_time(language: Language, texts: Sequence[str]) -> list[bool]:
    """Tell whether each text is about an earlier or later occasion, a plan or a wish."""
    return [odds > _OTHER_TIME for odds in other_time_odds(language, texts)]


def looks_ahead(language: Language, text: str) -> bool:
    """Tell whether a text on another time is on a later one, as what is agreed in a call may be."""
    (scores,) = language.label("time", [text])
    return scores["later"] > scores["earlier"]


def other_time_odds(language: Language, texts: Sequence[str]) -> list[float]:
    """Return how surely each text is about another occasion."""
    today = language.entailment([(text, "This happened today.") for text in texts])
    return [
        log_odds(entailed, "contradicted") - log_odds(labelled, "now") / 2
        for entailed, labelled in zip(today, language.label("time", texts), strict=True)
    ]


def scene_odds(language: Language, texts: Sequence[str]) -> list[float]:
    """Return how surely a picture could bear each text out."""
    both = zip(language.label("topic", texts), language.label("visible", texts), strict=True)
    return [log_odds(topic, "scene") + 2 * log_odds(visible, "look") for topic, visible in both]


def topics(language: Language, statements: Sequence[Statement]) -> list[dict[str, float]]:
    """Score each statement as about a `scene`, a `sound`, a `conversation` or `admin`."""
    return language.label("topic", [statement.wording for statement in statements])


def _asks(statement: Statement) -> bool:
    return statement.wording.rstrip("\"')").endswith("?")


def _split(language: Language, report: Statement) -> list[Statement]:
    """Part a sentence where it turns from a claim to a request or to bookkeeping."""
    if report.blank not in ("", WITHDRAWN) or len(parts := clauses(report.quote)) < 2:
        return [report]
    texts = [part.strip(" ,;") for part in parts]
    kinds = [
        "guidance" if odds < _PLAINLY_GUIDANCE else log_odds(topic, "admin") > _PLAINLY_ADMIN
        for odds, topic in zip(
            report_odds(language, texts), language.label("topic", texts), strict=True
        )
    ]
    runs = [
        (kind, "".join(part for part, _ in run).strip())
        for kind, run in groupby(zip(parts, kinds, strict=True), lambda pair: pair[1])
    ]
    if len(runs) == 1:
        return [report]
    return [_part(report, words) for kind, words in runs if kind != "guidance"]


def _part(whole: Statement, words: str) -> Statement:
    start = whole.start + whole.quote.index(words)
    return replace(whole, start=start, quote=words, wording=" ".join(words.split()).strip(",;"))


def _not_under(language: Language, found: Sequence[Statement], *kinds: str) -> list[Statement]:
    headings = list(dict.fromkeys(heading for each in found for heading in each.headings))
    labelled = zip(headings, language.label("heading", headings), strict=True)
    barred = {heading for heading, scores in labelled if log_odds(scores, *kinds) > _HEADING}
    return [statement for statement in found if barred.isdisjoint(statement.headings)]
