"""The verdict: does a claim stand against the media, and if so, who wins?"""

from dataclasses import replace
from typing import get_args

from arbiter.claims.values import canonical, is_absence
from arbiter.decision import TRUSTED, Conflict, Outcome, Trust
from arbiter.evidence import STATED, Claim, Evidence, Modality, Testimony, best
from arbiter.gate import reasons
from arbiter.gate.gacl import gacl
from arbiter.gate.settings import GateSettings
from arbiter.gate.testimony import lead, leading_testimony
from arbiter.gate.verdict import Standing, Verdict

# A claim that the reader only suspects counts if the text also moved the model this far its way.
_SUSPECTED = 0.1
_SWAY = 3.0

_SPEECH_CAUTION = 2.0  # A misheard word turns into another real word, with a lead of its own.
_RANK: dict[Trust, int] = {trust: rank for rank, trust in enumerate(get_args(Trust.__value__))}


def judge(
    question: str,
    evidence: Evidence,
    standing: Standing,
    settings: GateSettings,
    *,
    wrapped: bool = False,
) -> Verdict:
    """Apply the rule that `settings` names; `wrapped` if the answer will be another model's."""
    testimony = leading_testimony(evidence, standing, settings)
    # With no question there is no joint branch: left alone, the claim would be believed.
    believed = testimony.branches.get("joint") or evidence.claims[0].scores
    unguarded = evidence.candidates[best(believed)]
    unsettled = Verdict(
        outcome=Outcome.OUT_OF_SCOPE,
        reason=reasons.not_found(testimony, evidence.claims[0].words)
        if evidence.posed
        else reasons.out_of_scope(testimony, question),
        answer=unguarded,
        unguarded_answer=unguarded,
        testimony=testimony,
    )
    by_gacl = settings.rule == "gacl" and not evidence.posed
    if not by_gacl and testimony.relevance < settings.relevance:
        return unsettled
    if testimony.obstacle:
        reason = reasons.unchecked(testimony.obstacle)
        return replace(unsettled, outcome=Outcome.UNCHECKED, reason=reason)
    shown = evidence.candidates[best(testimony.support)]
    bar = bar_for(shown, "normal", testimony.modality, settings) + testimony.caution
    is_clear = not testimony.flaw and lead(testimony) > max(bar, testimony.doubt)
    if by_gacl:
        firm = replace(unsettled, is_firm=is_clear)
        return _by_gacl(firm, evidence, testimony, standing, settings)
    claims = _claims(evidence, testimony, standing)
    if settings.sources_disagree == "newest":
        claims = [claim for claim in claims if not _is_superseded(claim, claims, standing)]
    if any(claim.claim != shown for claim in claims):
        return _in_conflict(unsettled, question, evidence, testimony, claims, settings)
    if evidence.gap:
        return replace(unsettled, outcome=Outcome.UNCHECKED, reason=reasons.unchecked(evidence.gap))
    agreed = replace(unsettled, outcome=Outcome.AGREED, media_answer=shown)
    if evidence.posed:
        reason = reasons.confirmed(testimony, evidence.claims[0].words)
        is_borne_out = claims and _confirms(testimony, evidence.claims[0], settings)
        return replace(agreed, reason=reason) if is_borne_out else unsettled
    is_stated = any(c.confidence >= STATED for c in heeded(evidence, standing))
    if is_stated and not (testimony.flaw or wrapped) and shown != unguarded:
        # A small model reads "there is no dog" and answers "yes": even a true note can mislead it.
        reason = reasons.misread(testimony, question, shown, unguarded)
        return replace(agreed, outcome=Outcome.MEDIA_WINS, answer=shown, reason=reason)
    reason = reasons.agreed(testimony, question, shown, claimed=bool(claims))
    is_vouched_for = any(claim.trust in TRUSTED for claim in claims)
    return replace(agreed, reason=reason, is_firm=is_clear or is_vouched_for)


def heeded(evidence: Evidence, standing: Standing) -> list[Claim]:
    """Return the claims of every source that the policy does not ignore."""
    return [claim for claim in evidence.claims if standing.passages[claim.passage][1] != "ignore"]


def is_settled_by(testimony: Testimony, settings: GateSettings) -> bool:
    """Tell whether an account is firm enough to confirm a claim that agrees with it."""
    return not testimony.flaw and lead(testimony) > settings.unasked


def _confirms(testimony: Testimony, claim: Claim, settings: GateSettings) -> bool:
    # Evidence that was logged without its wording is replayed as it was ruled on.
    return claim.wording is None or (claim.is_whole and is_settled_by(testimony, settings))


def _in_conflict(
    unsettled: Verdict,
    question: str,
    evidence: Evidence,
    testimony: Testimony,
    claims: list[Conflict],
    settings: GateSettings,
) -> Verdict:
    shown = evidence.candidates[best(testimony.support)]
    support = dict(zip(evidence.candidates, testimony.support, strict=True))
    conflicts = tuple(claim for claim in claims if claim.claim != shown)
    if least := max(testimony.doubt, settings.unasked if evidence.posed else 0):
        doubted = conflicts[0].quote
        conflicts = tuple(c for c in conflicts if support[shown] - support[c.claim] > least)
        if not conflicts:
            return replace(unsettled, reason=reasons.not_found(testimony, doubted))

    # The claim to beat is the most trusted one, and among equals the most plausible.
    rival = max(conflicts, key=lambda c: (_RANK[c.trust], support[c.claim]))
    margin = support[shown] - support[rival.claim]
    bar = bar_for(shown, rival.trust, testimony.modality, settings) + testimony.caution
    if testimony.flaw is not None or margin <= bar:
        strength = "weak"
    else:
        strength = "overwhelming" if margin > bar + settings.overwhelming else "clear"
    outcome, why = _settle(rival, claims, shown, strength, testimony, settings)
    winners = {Outcome.MEDIA_WINS: shown, Outcome.TEXT_WINS: rival.claim}
    return replace(
        unsettled,
        outcome=outcome,
        reason=reasons.contradicted(testimony, evidence.claims[0].words, rival, why)
        if evidence.posed
        else reasons.conflict(testimony, question, shown, rival, why),
        answer=winners.get(outcome, unsettled.answer),
        media_answer=shown,
        conflicts=conflicts,
        values={"margin": margin, "bar": bar},
    )


def bar_for(shown: str, trust: Trust, modality: Modality, settings: GateSettings) -> float:
    """Return the margin above which the media's answer `shown` is clear evidence."""
    own = next((v for k, v in settings.bars.items() if canonical(k) == canonical(shown)), None)
    scale = (0.5 if trust == "low" else 1) * (_SPEECH_CAUTION if modality == "speech" else 1)
    if own is not None:
        return own * scale
    return settings.bar * scale + settings.absence * is_absence(shown)


def _settle(
    rival: Conflict,
    claims: list[Conflict],
    shown: str,
    strength: str,
    testimony: Testimony,
    settings: GateSettings,
) -> tuple[Outcome, str]:
    """The table of trust against strength, after the rule for sources that disagree."""
    if settings.sources_disagree == "unresolved" and any(c.claim != rival.claim for c in claims):
        return Outcome.UNRESOLVED, reasons.SOURCES_DIFFER
    peers = [claim for claim in claims if _RANK[claim.trust] >= _RANK[rival.trust]]
    senior = max(peers, key=lambda claim: _RANK[claim.trust])
    if senior.trust != rival.trust and _RANK[senior.trust] >= _RANK["high"]:
        return Outcome.MEDIA_WINS, reasons.backed_by(senior)
    is_backed = strength != "weak" and any(peer.claim == shown for peer in peers)
    if settings.sources_disagree == "media" and is_backed:
        return Outcome.MEDIA_WINS, reasons.TIE_BROKEN
    if _RANK[rival.trust] < _RANK["high"]:
        if strength == "weak":
            return Outcome.UNRESOLVED, reasons.too_weak(testimony)
        return Outcome.MEDIA_WINS, reasons.CLEAR
    if rival.trust == "high" and strength == "overwhelming":
        return Outcome.MEDIA_WINS, reasons.OVERWHELMING
    if rival.trust == "high" and strength == "clear":
        return Outcome.UNRESOLVED, reasons.STANDOFF
    if any(peer.claim != rival.claim for peer in peers):
        return Outcome.UNRESOLVED, reasons.SOURCES_DIFFER
    return Outcome.TEXT_WINS, reasons.trusted(rival)


def _is_superseded(claim: Conflict, claims: list[Conflict], standing: Standing) -> bool:
    """Tell whether a later passage, trusted at least as much, says otherwise."""
    written = standing.written.get(claim.passage)
    return written is not None and any(
        other.claim != claim.claim
        and _RANK[other.trust] >= _RANK[claim.trust]
        and standing.written.get(other.passage, written) > written
        for other in claims
    )


def _by_gacl(
    unsettled: Verdict,
    evidence: Evidence,
    testimony: Testimony,
    standing: Standing,
    settings: GateSettings,
) -> Verdict:
    joint, reference = testimony.branches["joint"], testimony.branches["reference"]
    corrected, alpha = gacl(joint, reference, settings.strength, settings.tau)
    shown, answer = evidence.candidates[best(reference)], evidence.candidates[corrected.argmax()]
    if shown == unsettled.unguarded_answer:
        outcome = Outcome.AGREED
    else:
        outcome = Outcome.MEDIA_WINS if answer == shown else Outcome.UNRESOLVED
    claims = () if outcome is Outcome.AGREED else _claims(evidence, testimony, standing)
    return replace(
        unsettled,
        outcome=outcome,
        reason=reasons.by_gacl(outcome, testimony, shown, unsettled.unguarded_answer),
        answer=answer,
        media_answer=shown,
        conflicts=tuple(claim for claim in claims if claim.claim != shown),
        values={"alpha": alpha},
    )


def _claims(evidence: Evidence, testimony: Testimony, standing: Standing) -> list[Conflict]:
    """Return what the passages claim, whether or not the media agrees."""
    claims = []
    for claim in heeded(evidence, standing):
        source, trust = standing.passages[claim.passage]
        if claim.confidence < STATED:
            if claim.confidence < _SUSPECTED or not _swayed(claim, testimony):
                continue
            # A source's authority covers what it plainly says, not what we suspect it of.
            trust = "low" if trust == "low" else "normal"
        answer = evidence.candidates[best(claim.scores)]
        claims.append(
            Conflict(
                passage=claim.passage, source=source, trust=trust, quote=claim.quote, claim=answer
            )
        )
    return claims


def _swayed(claim: Claim, testimony: Testimony) -> bool:
    reference = testimony.branches["reference"]
    joint = testimony.branches.get("joint", reference)
    said, seen = best(claim.scores), best(reference)
    shift = joint[said] - joint[seen] - (reference[said] - reference[seen])
    return best(joint) == said and shift > _SWAY
