"""What to check in a conversation, and against which of its media."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from arbiter.case import Case, Context, Media
from arbiter.claims.sentences import sentences
from arbiter.claims.values import asks_to_compare, mentions
from arbiter.errors import UnsupportedError
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.docket import UNANSWERED, Docket
from arbiter.intake.attachments import Attachment
from arbiter.intake.exhibits import Exhibit
from arbiter.intake.messages import Conversation, Withdrawal
from arbiter.intake.parts import Part
from arbiter.intake.questions import is_open_task
from arbiter.intake.request import checked_passages, with_media
from arbiter.policy.rules import matches
from arbiter.policy.schema import Policy


class Agenda:
    """Every check on one conversation, and the statements that they overrule."""

    def __init__(self, checker: Checker, conversation: Conversation, *, wrapped: bool) -> None:
        self.is_comparison = any(map(asks_to_compare, conversation.ask.questions))
        self._checker = checker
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
        for question in ask.questions[: self._checker.policy.limits.questions]:
            choices = ask.choices if question == ask.questions[-1] else ()
            if choices or not (is_open_task(question) or asks_to_compare(question)):
                for worded, exhibit in conversation.exhibits(question):
                    asked.setdefault(exhibit, []).append((worded, choices))
        everything = [exhibit for _, exhibit in conversation.exhibits()]
        for exhibit in dict.fromkeys([*asked, *everything]):
            self._docket(exhibit).ask(asked.get(exhibit, ()), standing=exhibit in everything)
        is_answered = any(c.is_asked and c.verdict.outcome not in UNANSWERED for c in self.checks)
        if not is_answered or any(map(is_open_task, ask.questions)) or self.is_comparison:
            for exhibit in everything:
                self._docket(exhibit).survey()
        if conversation.obstacle:
            unread = Docket(self._checker, self._refuse, wrapped=self._wrapped)
            self._dockets[Exhibit((), ())] = unread
            unread.ask((), standing=True)
            unread.survey()
        if not self.checks:
            self._docket(everything[0]).note_silence()

    def check_arguments(self, values: Sequence[str]) -> None:
        """Test the statements from which a tool call's arguments may have been taken."""
        for _, exhibit in self._conversation.exhibits():
            written = [v for v in values if any(mentions(p.text, v) for p in exhibit.passages)]
            self._docket(exhibit).survey_values(written)

    def contradicted(self, check: Check, *, everything: bool = False) -> set[Withdrawal]:
        """Return the statements that stand against the media in `check`, or else all of them."""
        exhibit = next(e for e, docket in self._dockets.items() if check in docket.checks)
        quotes = [] if everything else check.contradicted()
        # GACL, or a misread note, gives no claim to blame; the reference has no text at all.
        quotes = quotes or [
            (at, part)
            for at, passage in enumerate(exhibit.passages)
            for part in sentences(passage.text)
        ]
        return {(exhibit.passages[at].part.place, quote) for at, quote in quotes}

    def media(self, parts: Sequence[Part]) -> Case:
        """Return a case with these attachments decoded, each fetched once."""
        policy = self._checker.policy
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
            self._dockets[exhibit] = Docket(self._checker, load, wrapped=self._wrapped)
        return self._dockets[exhibit]

    def _refuse(self) -> Case:
        raise UnsupportedError(self._conversation.obstacle)

    def _case(self, exhibit: Exhibit) -> Case:
        limits = self._checker.policy.limits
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
