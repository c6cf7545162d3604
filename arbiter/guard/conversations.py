"""A conversation as the scopes of a plan: which text and questions go with which media."""

from collections.abc import Sequence
from functools import partial

from arbiter.case import Case, Context, Media
from arbiter.errors import ArbiterError, UnsupportedError
from arbiter.evidence import Ask
from arbiter.guard.checker import Checker
from arbiter.guard.holds import without_own_words
from arbiter.guard.plan import Scope
from arbiter.intake.attachments import Attachment
from arbiter.intake.grouping import Group
from arbiter.intake.messages import Conversation
from arbiter.intake.parts import Part, Place
from arbiter.intake.request import checked_passages, with_media
from arbiter.policy.rules import matches
from arbiter.policy.schema import Policy


class Request:
    """One conversation, as it is read for a plan."""

    def __init__(self, checker: Checker, conversation: Conversation) -> None:
        self.conversation = conversation
        self.ask = Ask()
        self.places: dict[Scope, list[Place]] = {}
        """The block that each of a scope's passages stands in."""
        self._checker = checker
        self._files: dict[Part, Media] = {}
        self._scopes: dict[Group, Scope] = {}

    def scopes(self) -> list[Scope]:
        """Find the questions, and group them and the passages by their media."""
        conversation, limits = self.conversation, self._checker.policy.limits
        unread: list[ArbiterError] = []
        if conversation.obstacle:
            unread.append(UnsupportedError(conversation.obstacle))
        try:
            self.read()
            limits.check("questions", len(self.ask.questions), "The number of questions")
            for question in self.ask.questions:
                choices = self.ask.choices if question == self.ask.questions[-1] else ()
                for worded, group in conversation.groups(question):
                    self._scope(group).questions.append((worded, choices))
            groups = [group for _, group in conversation.groups()]
            # Whether a tool is held must not hang on a model's taking all the text for a question.
            if not groups and conversation.attachments and self._checker.policy.checks:
                groups = [Group(tuple(conversation.attachments), ())]
            for group in groups:
                self._scope(group).in_full = True
        except ArbiterError as error:
            # It is raised again within a check, where the policy says what a failure means.
            return [Scope(load=partial(_fail, error))]
        return [*self._scopes.values(), *(Scope(load=partial(_fail, each)) for each in unread)]

    def read(self) -> None:
        """Tell the conversation's questions from its context."""
        if self.conversation.attachments:
            tidy = partial(without_own_words, self._checker.log)
            self.ask = self.conversation.read(self._checker.read_request, tidy)

    def media(self, parts: Sequence[Part], unread: list[UnsupportedError] | None = None) -> Case:
        """Return a case with these attachments decoded, each fetched once."""
        policy = self._checker.policy
        distinct = {
            p.value.fingerprint
            for p in self.conversation.attachments
            if isinstance(p.value, Attachment)
        }
        policy.limits.check("media", len(distinct), "The number of media")
        for part in parts:
            if part not in self._files and isinstance(part.value, Attachment):
                content = part.value.content(partial(fetch_under, policy))
                self._files[part] = Media(content, part.source, captured_at=part.moment)
        files = list(dict.fromkeys(self._files[part] for part in parts))
        return with_media(Case(question=""), files, policy.limits, unread)

    def _scope(self, group: Group) -> Scope:
        if group not in self._scopes:
            texts = [
                Context(p.text, p.part.source, written_at=p.part.moment) for p in group.passages
            ]
            unread: list[UnsupportedError] = []
            scope = self._scopes[group] = Scope(
                passages=checked_passages(texts, self._checker.policy.limits),
                load=partial(self.media, group.media, unread),
                unread=unread,
                in_full=False,
            )
            self.places[scope] = [passage.part.place for passage in group.passages]
        return self._scopes[group]


def fetch_under(policy: Policy, address: str) -> bytes:
    """Download media within the policy's limits."""
    from arbiter.intake.fetch import fetch  # An HTTP client is slow to import.

    return fetch(
        address, policy.limits, lambda host: any(matches(host, h) for h in policy.allow_hosts)
    )


def _fail(error: ArbiterError) -> Case:
    raise error
