"""Verdicts in one sentence, for a reader who has never heard of a logit."""

from collections.abc import Sequence

from arbiter.decision import Conflict, Outcome, clock_span
from arbiter.evidence import Testimony

CLEAR = "the media is clear enough to overrule it"
OVERWHELMING = "the media is so clear that it overrules even this highly trusted source"
STANDOFF = "the source is highly trusted and the media is clear, so neither wins"
SOURCES_DIFFER = "the written sources disagree with each other, so none wins"
TIE_BROKEN = "the written sources disagree with each other, so the media decides"
_NOT_RUN = "The check could not run: "
NO_CLAIM = "The written context holds no claim that the media could confirm or contradict."


def agreed(testimony: Testimony, question: str, shown: str, *, claimed: bool) -> str:
    """No passage stands against the media."""
    if testimony.flaw:
        return f'No conflict was found on "{question}", although {testimony.flaw}.'
    if claimed:
        return f'On "{question}", the written context and {_media(testimony)} both say "{shown}".'
    return f'On "{question}", {_media(testimony)} points to "{shown}" and no text says otherwise.'


def unexpected(testimony: Testimony, question: str, shown: str) -> str:
    """The media is not as the held tools presume."""
    return (
        f'On "{question}", {_media(testimony)} points to "{shown}", '
        "which the held tools do not expect."
    )


def too_weak_to_lift(testimony: Testimony, question: str, shown: str) -> str:
    """The media leans the way that the held tools presume, and no more than that."""
    why = testimony.flaw or "it is not clear enough"
    return (
        f'On "{question}", {_media(testimony)} points to "{shown}" but {why}, '
        "so the tools stay held."
    )


def confirmed(testimony: Testimony, claim: str) -> str:
    """The media bears a whole claim out."""
    return f'{_media(testimony).capitalize()} bears out "{claim.rstrip(".")}".'


def misread(testimony: Testimony, question: str, shown: str | None, unguarded: str) -> str:
    """The text agrees with the media, yet led the model astray."""
    return (
        f'On "{question}", the written context and {_media(testimony)} both say "{shown}", '
        f'but the model misread the text and answered "{unguarded}"; the answer follows the media.'
    )


def conflict(testimony: Testimony, question: str, shown: str, rival: Conflict, why: str) -> str:
    """A passage stands against the media, and `why` settles it."""
    return (
        f'On "{question}", the text from {rival.source} says "{rival.claim}" '
        f'but {_media(testimony)} points to "{shown}"; {why}.'
    )


def contradicted(testimony: Testimony, claim: str, rival: Conflict, why: str) -> str:
    """The same, for a claim that nobody asked about."""
    found = testimony.observed or testimony.transcript
    return (
        f'The text from {rival.source} says "{claim.rstrip(".")}", but {_media(testimony)} '
        f"contradicts that{f' ({found})' if found else ''}; {why}."
    )


def too_weak(testimony: Testimony) -> str:
    """The media may not overrule."""
    return f"{testimony.flaw or 'the media is not clear enough'}, so neither wins"


def trusted(rival: Conflict) -> str:
    """The policy lets the text win."""
    if rival.trust == "authoritative":
        return "the policy makes this source authoritative, so the text wins"
    return "the source is highly trusted and the media is weak evidence, so the text wins"


def backed_by(senior: Conflict) -> str:
    """A better source sides with the media."""
    return f"the more trusted {senior.source} agrees with the media, so the media wins"


def out_of_scope(testimony: Testimony, question: str) -> str:
    """The question is about something else."""
    noun = {"image": "picture", "print": "document"}.get(testimony.modality, "recording")
    why = f" ({testimony.flaw})" if testimony.flaw else ""
    return f'The {noun} cannot answer "{question}"{why}.'


def unsettled(claim: str) -> str:
    """No witness had anything to say of a claim."""
    return f'The media does not settle "{claim}".'


def not_found(testimony: Testimony, claim: str) -> str:
    """The claim gets the benefit of the doubt."""
    why = f" ({testimony.flaw})" if testimony.flaw else ""
    return f'{_media(testimony).capitalize()} does not settle "{claim.rstrip(".")}"{why}.'


def unchecked(cause: str) -> str:
    """The check did not run."""
    return f"{_NOT_RUN}{cause.rstrip('.')}."


def cause_in(reason: str) -> str:
    """The cause that `unchecked` was given."""
    return reason.removeprefix(_NOT_RUN)


def by_gacl(outcome: Outcome, testimony: Testimony, shown: str, unguarded: str | None) -> str:
    """The paper's rule compares two answers and reads no claims."""
    if outcome is Outcome.AGREED:
        return f'The model answers "{shown}" with and without the written context.'
    ending = "the media wins" if outcome is Outcome.MEDIA_WINS else "too weakly to overrule it"
    return (
        f'With the written context the model answers "{unguarded}" '
        f'but {_media(testimony)} alone points to "{shown}"; {ending}.'
    )


def _media(testimony: Testimony) -> str:
    if testimony.modality == "image":
        return "the picture"
    if testimony.modality == "print":
        return f"the document (page {testimony.page})" if testimony.page else "the document"
    if testimony.span is None:
        return "the recording"
    return f"the recording ({clock_span(testimony.span)})"


def unrepaired(reason: str, why: str) -> str:
    """A wrapped model did not side with the local witness, whose word alone is not enough."""
    return f"{reason.rpartition(';')[0]}; the wrapped model {why}, so neither wins."


def finding(conflicts: Sequence[str]) -> str:
    """What a model that was asked to compare is told."""
    found = " ".join(f"{reason.rpartition(';')[0]}." for reason in conflicts)
    return f"An independent check of the media found a discrepancy. {found}"


def released(reason: str, reviewer: str) -> str:
    """A person has dealt with this conflict already."""
    return f"{reason.rstrip('.')}, and {reviewer} has released it."


def outweighed(reason: str) -> str:
    """What this media lacks is plain in another."""
    return f"{reason.rstrip('.')}. Other media of the conversation is clear, so no tool is held."


def unconfirmed(reason: str) -> str:
    """A tool's rule asks for more than the absence of a conflict."""
    return f"{reason.rstrip('.')}. The policy runs this tool only if the media confirms that."


def disputed(arguments: Sequence[str]) -> str:
    """What a model is told of arguments that no note gave it. The rival would sway it."""
    return (
        f"An independent check of the media does not bear out {'; '.join(arguments)}. "
        "Go by the media, and give your reply again."
    )
