"""Which of several witnesses' accounts a verdict rests on."""

from collections.abc import Sequence
from dataclasses import replace

from arbiter.case import Case, Picture, Recording
from arbiter.claims.values import is_absence
from arbiter.evidence import Evidence, Testimony, best
from arbiter.gate.settings import GateSettings
from arbiter.gate.verdict import Standing


def leading_testimony(evidence: Evidence, standing: Standing, settings: GateSettings) -> Testimony:
    """Return the strongest relevant account, flawed if the others undercut it."""
    accounts = [
        replace(account, flaw="the policy distrusts the media's source or age")
        if standing.distrusted_media.intersection(account.media)
        else account
        for account in evidence.testimonies
    ]
    relevant = [account for account in accounts if account.relevance >= settings.relevance]
    if not relevant:
        return max(accounts, key=lambda account: account.relevance)

    def finds_nothing(account: Testimony) -> bool:
        return is_absence(evidence.candidates[best(account.support)])

    def is_clear(account: Testimony) -> bool:
        return not account.flaw and not account.obstacle and lead(account) >= settings.bar

    # Seen in one place is enough for "there"; "not there" must hold in every place.
    leading = max(
        relevant, key=lambda a: (is_clear(a), not a.obstacle, not finds_nothing(a), lead(a))
    )
    others = [account for account in relevant if account is not leading]
    if finds_nothing(leading):
        gap = next((a.flaw or a.obstacle for a in others if a.flaw or a.obstacle), None)
    else:
        rivals = (a for a in others if is_clear(a) and not finds_nothing(a))
        disputed = any(best(a.support) != best(leading.support) for a in rivals)
        gap = "the media disagree with each other" if disputed else None
    return replace(leading, flaw=leading.flaw or gap)


def lead(account: Testimony) -> float:
    """Return how far an account's answer is ahead of the next, in log-odds."""
    top, *rest = sorted(account.support, reverse=True)
    return top - rest[0] if rest else float("inf")


def with_unread(evidence: Evidence, case: Case) -> Evidence:
    """Make partly read media weak evidence, except for what it plainly shows to be there."""

    def weighed(testimony: Testimony) -> Testimony:
        is_seen = testimony.modality in ("image", "print")
        parts: Sequence[Picture | Recording] = case.pictures if is_seen else case.recordings
        own = (p for p in parts if not testimony.media or p.origin.digest in testimony.media)
        unread = next((part.unread for part in own if part.unread), None)
        # A yes to a whole statement may confirm that something is not there.
        is_found = evidence.candidates[best(testimony.support)] == "yes" and (
            not evidence.posed or testimony.modality == "sound"
        )
        return testimony if is_found else replace(testimony, flaw=testimony.flaw or unread)

    return replace(evidence, testimonies=tuple(map(weighed, evidence.testimonies)))
