"""What to check in a request: its own questions, the policy's, and its statements."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from arbiter.answers import asks_to_compare, mentions
from arbiter.case import Case, Context, Media
from arbiter.check import Check
from arbiter.decision import Outcome
from arbiter.errors import ArbiterError
from arbiter.evidence import STATED
from arbiter.gate import reasons
from arbiter.gate.verdict import Verdict
from arbiter.intake.blocks import Attachment
from arbiter.intake.exhibits import Exhibit
from arbiter.intake.messages import Conversation, Withdrawal
from arbiter.intake.parts import Part
from arbiter.intake.questions import is_open_task
from arbiter.intake.request import checked_passages, text_case, with_media
from arbiter.pipeline import Pipeline
from arbiter.policy.rules import matches
from arbiter.policy.schema import Policy, StandingCheck
from arbiter.statements import sentences

_STATEMENTS = "What does the written context say about the media?"
_UNANSWERED = (Outcome.OUT_OF_SCOPE, Outcome.UNCHECKED)


class Docket:
    """The checks on one set of media and passages."""

    def __init__(self, pipeline: Pipeline, load: Callable[[], Case], *, wrapped: bool) -> None:
        self.checks: list[Check] = []
        self._pipeline = pipeline
        self._load = load
        self._loaded: Case | ArbiterError | None = None
        self._wrapped = wrapped

    def ask(self, questions: Sequence[tuple[str, Sequence[str]]], *, standing: bool) -> None:
        """Put the caller's questions, each with its choices, and with `standing` the policy's."""
        policy = self._pipeline.policy
        checks = [
            Check(
                case=Case(question=text, choices=tuple(choices)),
                standing=policy.check_for(text),
                wrapped=self._wrapped,
            )
            for text, choices in questions
        ]
        covered = [check.standing for check in (*self.checks, *checks)]
        checks += [
            Check(
                case=Case(question=own.question, choices=own.choices),
                standing=own,
                is_asked=False,
                wrapped=self._wrapped,
            )
            for own in (policy.checks if standing else ())
            if own not in covered and self._has_media_for(own)
        ]
        self._pipeline.examine([(check, partial(self._complete, check)) for check in checks])
        self.checks += checks

    def survey(self, values: Sequence[str] = ()) -> list[Check]:
        """Test the statements, or those that hold `values`, that no check has dealt with."""
        if isinstance(self._loaded, ArbiterError) and self.checks:
            return []  # The failure is on record already.
        read = {
            claim.quote
            for check in self.checks
            if check.evidence
            and not check.evidence.posed
            and check.verdict.outcome not in _UNANSWERED
            for claim in check.evidence.claims
            if claim.confidence >= STATED
        }
        posed = {
            (check.evidence.posed, check.evidence.candidates)
            for check in self.checks
            if check.evidence
        }
        checks = [
            check
            for check in self._pipeline.survey(self._whole(), self._with_media, values)
            if (found := check.evidence) is None
            or (
                (found.posed, found.candidates) not in posed
                and {c.quote for c in found.claims} - read
            )
        ]
        self.checks += checks
        return checks

    def note_silence(self) -> None:
        """Put on record that the context was read, and said nothing that could be tested."""
        check = self._whole()
        check.case = self._with_media(check.case)
        check.verdict = Verdict(outcome=Outcome.OUT_OF_SCOPE, reason=reasons.NO_STATEMENT)
        self.checks.append(check)

    def untested(self, values: Sequence[str]) -> list[str]:
        """Return those of `values` that a passage holds and no check has weighed."""
        passages = self._loaded.passages if isinstance(self._loaded, Case) else None
        weighed = [
            candidate
            for check in self.checks
            if check.evidence and check.verdict.outcome not in _UNANSWERED
            for candidate in check.evidence.candidates
        ]
        return [
            value
            for value in values
            if not any(mentions(value, candidate) for candidate in weighed)
            if passages is None or any(mentions(passage.text, value) for passage in passages)
        ]

    def _whole(self) -> Check:
        return Check(case=Case(question=_STATEMENTS), is_asked=False, wrapped=self._wrapped)

    def _with_media(self, bare: Case) -> Case:
        if self._loaded is None:
            try:
                self._loaded = self._load()
            except ArbiterError as error:
                self._loaded = error
        if isinstance(self._loaded, ArbiterError):
            raise self._loaded
        return replace(self._loaded, question=bare.question, choices=bare.choices)

    def _complete(self, check: Check, bare: Case) -> Case:
        case = self._with_media(
            text_case(bare.question, None, bare.choices, self._pipeline.policy.limits)
        )
        return _narrowed(case, check.standing) if check.standing and not check.is_asked else case

    def _has_media_for(self, check: StandingCheck) -> bool:
        try:
            return bool(_narrowed(self._with_media(Case(question="")), check).origins)
        except ArbiterError:
            return (
                True  # It may have been the right kind, so the check fails and its tools stay held.
            )


def _narrowed(case: Case, check: StandingCheck) -> Case:
    return replace(
        case,
        pictures=() if check.media == "audio" else case.pictures,
        recordings=() if check.media == "image" else case.recordings,
    )


class Agenda:
    """Every check on one conversation, and the statements that they overrule."""

    def __init__(self, pipeline: Pipeline, conversation: Conversation, *, wrapped: bool) -> None:
        self.is_comparison = any(map(asks_to_compare, conversation.ask.questions))
        self._pipeline = pipeline
        self._conversation = conversation
        self._wrapped = wrapped
        self._dockets: dict[Exhibit, Docket] = {}
        self._files: dict[Part, Media] = {}

    @property
    def checks(self) -> list[Check]:
        """The checks so far, the caller's own questions first."""
        found = (check for docket in self._dockets.values() for check in docket.checks)
        return sorted(found, key=lambda check: not check.is_asked)

    def run(self) -> None:
        """Make the checks that need no reply."""
        ask, conversation = self._conversation.ask, self._conversation
        asked: dict[Exhibit, list[tuple[str, Sequence[str]]]] = {}
        for question in ask.questions[: self._pipeline.policy.limits.questions]:
            choices = ask.choices if question == ask.questions[-1] else ()
            if choices or not (is_open_task(question) or asks_to_compare(question)):
                for worded, exhibit in conversation.exhibits(question):
                    asked.setdefault(exhibit, []).append((worded, choices))
        everything = [exhibit for _, exhibit in conversation.exhibits()]
        for exhibit in dict.fromkeys([*asked, *everything]):
            self._docket(exhibit).ask(asked.get(exhibit, ()), standing=exhibit in everything)
        is_answered = any(c.is_asked and c.verdict.outcome not in _UNANSWERED for c in self.checks)
        if not is_answered or any(map(is_open_task, ask.questions)) or self.is_comparison:
            for exhibit in everything:
                self._docket(exhibit).survey()
        if not self.checks:
            self._docket(everything[0]).note_silence()

    def check_arguments(self, values: Sequence[str]) -> list[Check]:
        """Test the statements from which a tool call's arguments may have been taken."""
        checks = []
        for _, exhibit in self._conversation.exhibits():
            written = [v for v in values if any(mentions(p.text, v) for p in exhibit.passages)]
            if untested := self._docket(exhibit).untested(written):
                checks += self._docket(exhibit).survey(untested)
        return checks

    def contradicted(self, check: Check, *, everything: bool = False) -> set[Withdrawal]:
        """Return the statements that stand against the media in `check`, or else all of them."""
        exhibit = next(e for e, docket in self._dockets.items() if check in docket.checks)
        quotes = [] if everything else [(c.passage, c.quote) for c in check.verdict.conflicts]
        # GACL, or a misread note, gives no claim to blame; the reference has no text at all.
        quotes = quotes or [
            (at, part)
            for at, passage in enumerate(exhibit.passages)
            for part in sentences(passage.text)
        ]
        return {
            (exhibit.passages[at].part.place, part)
            for at, quote in quotes
            for part in sentences(quote)
        }

    def media(self, parts: Sequence[Part]) -> Case:
        """Return a case with these attachments decoded, each fetched once."""
        policy = self._pipeline.policy
        distinct = {
            p.value.fingerprint
            for p in self._conversation.attachments
            if isinstance(p.value, Attachment)
        }
        policy.limits.check("media", len(distinct), "The number of media")
        for part in parts:
            if part not in self._files and isinstance(part.value, Attachment):
                content = part.value.content(partial(fetch_under, policy))
                self._files[part] = Media(content, part.source, captured_at=part.moment)
        files = list(dict.fromkeys(self._files[part] for part in parts))
        return with_media(Case(question=""), files, policy.limits)

    def _docket(self, exhibit: Exhibit) -> Docket:
        if exhibit not in self._dockets:
            load = partial(self._case, exhibit)
            self._dockets[exhibit] = Docket(self._pipeline, load, wrapped=self._wrapped)
        return self._dockets[exhibit]

    def _case(self, exhibit: Exhibit) -> Case:
        limits = self._pipeline.policy.limits
        limits.check("questions", len(self._conversation.ask.questions), "The number of questions")
        context = [
            Context(p.text, p.part.source, written_at=p.part.moment) for p in exhibit.passages
        ]
        passages = checked_passages(context, limits)
        return replace(self.media(exhibit.media), passages=passages)


def fetch_under(policy: Policy, address: str) -> bytes:
    """Download media within the policy's limits."""
    from arbiter.intake.fetch import fetch  # An HTTP client is slow to import.

    return fetch(
        address, policy.limits, lambda host: any(matches(host, h) for h in policy.allow_hosts)
    )
