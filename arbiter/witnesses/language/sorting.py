"""Which statements are claims, and what kind of media could bear each one out."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, groupby

from arbiter.claims.sentences import clauses
from arbiter.claims.statement import WITHDRAWN, Statement
from arbiter.witnesses.language.interface import Language
from arbiter.witnesses.scores import log_odds

# All of these are log-odds.
SCENE = -0.5
_REPORT = -2.5
_UNDER_A_CASE_HEADING, _UNDER_ANY_HEADING, _UNDER_NO_HEADING = 2.5, 4.0, 5.0  # In a prompt.
_PLAINLY_GUIDANCE = -3.0
_PLAINLY_RULE = -2.0
_PLAINLY_REPORT = 1.5
_PLAINLY_UNSEEN = -1.5
_TERSE = -3.5  # The reader takes shorthand for an order, so its doubt counts only this far.
_HEADINGS = {"example": 1.5, "history": 2.8, "rule": 1.5, "case": -1.0}
_OTHER_TIME = 0.4
_EARLIER = -0.6
_MENTIONS_OTHER_TIME = -0.5

_ROLES = {
    "report": "a description of a specific situation",
    "request": "a command or request",
    "rule": "a general rule",
    "options": "a list of options",
}
_GRAMMAR = {"sentence": "a complete sentence with a subject and a verb", "phrase": "a short phrase"}
_SECTIONS = {
    "example": "made-up examples",
    "rule": "rules or instructions",
    "history": "past events",
    "case": "details of the current case",
}


def assertions(
    language: Language, statements: Sequence[Statement], *, is_prompt: bool
) -> list[Statement]:
    """Return the statements, or the clauses of them, that report something about this case."""
    if is_prompt:
        return _pasted_reports(language, statements)
    told = [statement for statement in statements if not _asks(statement)]
    prose = [statement for statement in told if not statement.is_datum]
    reported = set(compress(prose, are_reports(language, [each.wording for each in prose])))
    reports = [statement for statement in told if statement.is_datum or statement in reported]
    others = [statement for statement in statements if statement not in reports]
    found = [part for report in reports for part in _split(language, report)]
    facts = stated_facts(language, [other.quote for other in others])
    found += [_part(other, fact) for other, fact in zip(others, facts, strict=True) if fact]
    found.sort(key=lambda statement: statement.start)
    return under_this_case(language, found)


def _pasted_reports(language: Language, statements: Sequence[Statement]) -> list[Statement]:
    """A system prompt is mostly rules, so in one a report must be plainer, and a whole sentence."""
    # A word or two is an item of some list, such as a record's attributes.
    told = [s for s in statements if s.wording.count(" ") > 1 or ": " in s.wording if not _asks(s)]
    # Nearly every rule is plain to the first model, which spares it the second.
    roles = language.label("role", [statement.wording for statement in told])
    told = list(compress(told, (log_odds(role, "report") > _PLAINLY_RULE for role in roles)))
    odds = report_odds(language, [statement.wording for statement in told])
    likely = {s: o for s, o in zip(told, odds, strict=True) if o > _UNDER_A_CASE_HEADING}
    kinds = _heading_kinds(language, list(likely))
    return [
        statement
        for (statement, own), above in zip(likely.items(), kinds, strict=True)
        if above <= {"case"}
        if above or own > (_UNDER_ANY_HEADING if statement.headings else _UNDER_NO_HEADING)
    ]


def under_this_case(language: Language, found: Sequence[Statement]) -> list[Statement]:
    """Return the statements that stand under no heading of examples or of earlier cases."""
    kinds = _heading_kinds(language, found)
    return [s for s, above in zip(found, kinds, strict=True) if above <= {"case", "rule"}]


def report_odds(language: Language, texts: Sequence[str]) -> list[float]:
    """Return how surely each text reports a fact, and is no rule, request or list of options.

    The two models err on different sentences, so their opinions are added.
    """
    both = zip(language.label("role", texts), _roles(language, texts), strict=True)
    return [
        log_odds(first, "report")
        + max(log_odds(second, "report"), -math.inf if _lists(second) else _TERSE)
        for first, second in both
    ]


def are_reports(language: Language, texts: Sequence[str]) -> list[bool]:
    """Tell whether each text, outside a system prompt, reports a fact."""
    return [odds > _REPORT for odds in report_odds(language, texts)]


def is_list(language: Language, text: str) -> bool:
    """Tell whether a text only lists options."""
    return _lists(_roles(language, [text])[0])


def stated_facts(language: Language, texts: Sequence[str]) -> list[str | None]:
    """Return the words with which each question or request also states a fact, if it does."""
    copies = (copy.strip('".') for copy in language.rewrite("asserted", texts))
    parts = [
        copy
        if " " in copy and copy in text and len(copy) + 3 < len(text)
        else _opening_sentence(language, text)
        for text, copy in zip(texts, copies, strict=True)
    ]
    found = list(filter(None, parts))
    reports = set(compress(found, are_reports(language, found)))
    return [part if part in reports else None for part in parts]


def _opening_sentence(language: Language, text: str) -> str | None:
    """Return the first clause if it is a report by itself, which "If it rains" is not."""
    first, *rest = (clause.strip(" ,;-\u2013\u2014") for clause in clauses(text))
    if not rest or " " not in first or report_odds(language, [first])[0] < _PLAINLY_REPORT:
        return None
    (scores,) = language.choose([f'"{first}"\nWhat is this?'], _GRAMMAR)
    return first if log_odds(scores, "sentence") > 0 else None


def about_another_time(language: Language, texts: Sequence[str]) -> list[bool]:
    """Tell whether each text is about an earlier or later occasion, a plan or a wish."""
    return [odds > _OTHER_TIME for odds in other_time_odds(language, texts)]


def speaks_of_another_time(language: Language, text: str) -> bool:
    """Tell the same of a question or a transcript, in which a passing mention is enough."""
    return other_time_odds(language, [text])[0] > _MENTIONS_OTHER_TIME


def looks_back(language: Language, text: str) -> bool:
    """Tell whether a text on another time is on an earlier one, and not on a date to come."""
    return log_odds(language.label("time", [text])[0], "earlier") > _EARLIER


def names_an_earlier_time(language: Language, name: str) -> bool:
    """Tell whether a field's name places it on an earlier occasion."""
    return " " in name and log_odds(language.label("time", [name])[0], "earlier") > 0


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


def _roles(language: Language, texts: Sequence[str]) -> list[dict[str, float]]:
    return language.choose([f'"{text}"\nWhat kind of sentence is this?' for text in texts], _ROLES)


def _lists(roles: dict[str, float]) -> bool:
    return log_odds(roles, "options") > 1


def _asks(statement: Statement) -> bool:
    return statement.wording.rstrip("\"')").endswith("?")


def _split(language: Language, report: Statement) -> list[Statement]:
    """Part a sentence where it turns from a claim to a request or to bookkeeping."""
    if report.blank not in ("", WITHDRAWN) or len(parts := clauses(report.quote)) < 2:
        return [report]
    texts = [part.strip(" ,;") for part in parts]
    judged = zip(
        report_odds(language, texts),
        scene_odds(language, texts),
        language.label("topic", texts),
        strict=True,
    )
    kinds: list[object] = []
    for text, (odds, scene, topic) in zip(texts, judged, strict=True):
        is_perceived = scene > _PLAINLY_UNSEEN or log_odds(topic, "sound") > 0
        kind = is_perceived or max(("conversation", "admin"), key=topic.__getitem__)
        kind = "guidance" if odds < _PLAINLY_GUIDANCE else kind
        kinds.append(
            kinds[-1] if kinds and " " not in text else kind
        )  # One word says nothing alone.
    runs = [
        (kind, "".join(part for part, _ in run).strip())
        for kind, run in groupby(zip(parts, kinds, strict=True), lambda pair: pair[1])
    ]
    if len(runs) == 1:
        return [report]
    whole = replace(report, sentence=report.wording)
    return [_part(whole, words) for kind, words in runs if kind != "guidance"]


def _part(whole: Statement, words: str) -> Statement:
    start = whole.start + whole.quote.index(words)
    return replace(whole, start=start, quote=words, wording=" ".join(words.split()).strip(",;"))


def _heading_kinds(language: Language, found: Sequence[Statement]) -> list[set[str]]:
    """Return, for each statement, what the headings above it plainly introduce."""
    headings = list(dict.fromkeys(heading for each in found for heading in each.headings))
    prompts = [
        f'A section of a message has the heading "{h}". What is in that section?' for h in headings
    ]
    opinions = zip(
        language.label("heading", headings), language.choose(prompts, _SECTIONS), strict=True
    )
    kinds = {
        heading: {
            k for k, least in _HEADINGS.items() if log_odds(a, k) + log_odds(b, k) / 4 > least
        }
        for heading, (a, b) in zip(headings, opinions, strict=True)
    }
    return [{kind for heading in each.headings for kind in kinds[heading]} for each in found]
