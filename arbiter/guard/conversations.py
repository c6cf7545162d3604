"""A conversation as the scopes of a plan: which text and questions go with which media."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import partial

from arbiter.case import ASSISTANT, SYSTEM, Case, Context, Media
from arbiter.decision import TRUSTED
from arbiter.errors import ArbiterError, InputError, UnsupportedError
from arbiter.evidence import Ask
from arbiter.guard.checker import Checker
from arbiter.guard.holds import without_own_words
from arbiter.guard.plan import Scope
from arbiter.guard.steps import Step
from arbiter.intake.attachments import Attachment
from arbiter.intake.grouping import Group, Passage
from arbiter.intake.media import Decoded, decode
from arbiter.intake.messages import Conversation
from arbiter.intake.parts import Part, Place
from arbiter.intake.request import checked_passages, with_decoded
from arbiter.policy.rules import matches
from arbiter.policy.ruling import standing_of
from arbiter.policy.schema import Policy

_TOO_OLD = "earlier turns hold more media than limits.media, and only the latest were checked"


class Request:
    """One conversation, as it is read for a plan. What `last` has dealt with is left out."""

    def __init__(
        self, checker: Checker, conversation: Conversation, last: Step | None = None
    ) -> None:
        self.conversation = conversation
        self.ask = Ask()
        self.places: dict[Scope, list[Place]] = {}
        """The block that each of a scope's passages stands in."""
        self._checker = checker
        self._last = last or Step()
        self._files: dict[Part, bytes] = {}
        self._scopes: dict[Group, Scope] = {}

    def scopes(self) -> list[Scope]:
        """Find the questions, and group them and the passages by their media."""
        conversation = self.conversation
        unread = [
            _failing(
                UnsupportedError(cause),
                [p for p, c in conversation.obstacles.items() if c == cause],
            )
            for cause in dict.fromkeys(conversation.obstacles.values())
        ]
        try:
            skipped = self._group() if conversation.may_claim or self._checker.policy.checks else []
        except ArbiterError as error:
            # It is raised again within a check, where the policy says what a failure means.
            self.places.clear()
            return [_failing(error, conversation.attachments)]
        too_old = [_failing(UnsupportedError(_TOO_OLD), skipped)] if skipped else []
        return [*self._scopes.values(), *unread, *too_old]

    def current(self) -> Scope | None:
        """Return the media that a tool's arguments are held against, if there is any."""
        media = self.conversation.current
        known = (scope for group, scope in self._scopes.items() if group.media == media)
        return next(known, None) or (self._new_scope(Group(media, ())) if media else None)

    def read(self) -> None:
        """Tell the conversation's questions from its context."""
        if self.conversation.attachments:
            tidy = partial(without_own_words, self._checker.log)
            self.ask = self.conversation.read(self._checker.read_request, tidy)

    def refuse_too_much(self) -> None:
        """Raise `LimitError` if the request brings more media than the policy allows."""
        moments = self.conversation.moments
        new = _fingerprints(moments.arrived(moments.last))
        self._checker.policy.limits.check("media", len(new), "The number of media")

    def media(self, parts: Sequence[Part], unread: list[ArbiterError] | None = None) -> Case:
        """Return a case with these attachments decoded, each fetched once.

        Given `unread`, a file that fails is noted there, as long as another can be read.
        """
        self.refuse_too_much()
        self._checker.policy.limits.check("media", len(_fingerprints(parts)), "The number of media")
        decoded, failures = [], list[ArbiterError]()
        for part in parts:
            try:
                decoded.append(self._decoded(part))
            except (InputError, UnsupportedError) as error:
                failures.append(error)
        if failures and (unread is None or not decoded):
            raise min(failures, key=lambda error: isinstance(error, UnsupportedError))
        if unread is not None:
            unread += {str(error): error for error in failures}.values()
        return with_decoded(Case(question=""), decoded)

    def withdrawable(self) -> list[Passage]:
        """Return the notes on the current media that no rule of the policy protects."""
        current = set(self.conversation.current)
        notes = [
            passage
            for passage in self.conversation.passages
            if passage.part.source not in (SYSTEM, ASSISTANT)
            and current.intersection(passage.about)
        ]
        sources = standing_of(self._checker.policy, None, _contexts(notes), (), datetime.now(UTC))
        trusts = zip(notes, sources.passages, strict=True)
        return [note for note, (_, trust) in trusts if trust not in ("ignore", *TRUSTED)]

    @property
    def prompts(self) -> frozenset[int]:
        """A hash of each system prompt."""
        return frozenset(
            hash(p.text) for p in self.conversation.passages if p.part.source == SYSTEM
        )

    def _decoded(self, part: Part) -> Decoded:
        policy, file, moment = self._checker.policy, part.value, part.moment
        assert isinstance(file, Attachment)
        try:
            if part not in self._files:
                self._files[part] = file.content(partial(fetch_under, policy))
            return decode(Media(self._files[part], part.source, captured_at=moment), policy.limits)
        except InputError as error:
            # A fetched page, or a tool's mention of a file, is not the application's to mend.
            is_own = file.is_inline or not (part in self._files or part.source.startswith("tool:"))
            raise file.failure(error, is_own=is_own) from error.__cause__

    def _group(self) -> list[Part]:
        """Make the scopes, and return the media for which the limit left no room."""
        conversation, policy = self.conversation, self._checker.policy
        self.read()
        policy.limits.check("questions", len(self.ask.questions), "The number of questions")
        due = [passage for passage in conversation.passages if self._is_due(passage)]
        is_new = any(map(self._is_new, conversation.asking))
        for question in self.ask.questions:
            choices = self.ask.choices if question == self.ask.questions[-1] else ()
            for worded, group in conversation.groups(question, None if is_new else due):
                self._scope(group).questions.append((worded, choices))
        groups = [group for _, group in conversation.groups(passages=due)]
        if policy.checks:
            groups += self._unmentioned(groups)
        skipped = self._beyond_the_limit(groups)
        for group in groups:
            if skipped.isdisjoint(group.media):
                self._scope(group).in_full = True
        return list(skipped)

    def _unmentioned(self, groups: Sequence[Group]) -> list[Group]:
        """Whether a tool is held must not hang on there being any text about the media."""
        conversation, covered = self.conversation, {part for g in groups for part in g.media}
        current = [] if covered.issuperset(conversation.current) else [conversation.current]
        covered.update(conversation.current)
        past = [(p,) for p in conversation.attachments if self._is_new(p) and p not in covered]
        return [Group(media, ()) for media in (*past, *current)]

    def _beyond_the_limit(self, groups: Sequence[Group]) -> set[Part]:
        """A process that meets a long conversation checks its latest media, and says so."""
        current = self.conversation.current
        room, skipped = _fingerprints(current), set[Part]()
        older = {part for group in groups for part in group.media}.difference(current)
        for part in sorted(older, key=lambda part: part.place, reverse=True):
            if len(more := room | _fingerprints([part])) > self._checker.policy.limits.media:
                skipped.add(part)
            else:
                room = more
        return skipped

    def _is_new(self, part: Part) -> bool:
        return part.place[0] >= self._last.seen

    def _is_due(self, passage: Passage) -> bool:
        part, last = passage.part, self._last
        if self._is_new(part) or any(map(self._is_new, passage.about)):
            return True
        if part.source == SYSTEM and hash(passage.text) not in last.prompts:
            return True
        return part.place in last.open_places and {*passage.about} <= {*self.conversation.current}

    def _scope(self, group: Group) -> Scope:
        if group not in self._scopes:
            scope = self._scopes[group] = self._new_scope(group)
            self.places[scope] = [passage.part.place for passage in group.passages]
        return self._scopes[group]

    def _new_scope(self, group: Group) -> Scope:
        unread: list[ArbiterError] = []
        return Scope(
            passages=checked_passages(_contexts(group.passages), self._checker.policy.limits),
            load=partial(self.media, group.media, unread),
            unread=unread,
            references=partial(_references, group.media),
            in_full=False,
        )


def fetch_under(policy: Policy, address: str) -> bytes:
    """Download media within the policy's limits."""
    from arbiter.intake.fetch import fetch  # An HTTP client is slow to import.

    return fetch(
        address, policy.limits, lambda host: any(matches(host, h) for h in policy.allow_hosts)
    )


def _contexts(passages: Iterable[Passage]) -> list[Context]:
    return [Context(p.text, p.part.source, written_at=p.part.moment) for p in passages]


def _failing(error: ArbiterError, parts: Sequence[Part]) -> Scope:
    def fail() -> Case:
        raise error

    return Scope(load=fail, references=partial(_references, parts))


def _fingerprints(parts: Iterable[Part]) -> set[int]:
    return {part.value.fingerprint for part in parts if isinstance(part.value, Attachment)}


def _references(parts: Iterable[Part]) -> list[str]:
    return [part.value.reference for part in parts if isinstance(part.value, Attachment)]
