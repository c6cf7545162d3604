"""A chat request as media, questions and passages."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate, groupby

from langchain_core.messages import BaseMessage

from arbiter.case import ASSISTANT, SYSTEM, Context
from arbiter.claims.json_fields import json_spans
from arbiter.claims.sentences import clauses, sentences
from arbiter.evidence import Ask
from arbiter.intake.attachments import Attachment
from arbiter.intake.blocks import blocks_of, text_block, withdrawn_from
from arbiter.intake.grouping import (
    Group,
    Passage,
    groups_of,
    numbered,
    passages_of,
    unnumbered,
    with_other_kinds,
)
from arbiter.intake.moments import Moments
from arbiter.intake.parts import Part, Place, parts_of
from arbiter.limits import Limits
from arbiter.support.text import encodable

type Withdrawal = tuple[Place, str]
"""A claim, and the block that it is taken out of."""

_TOO_MANY = "a text holds more media than limits.media, and only the first were checked"


class Conversation:
    """The messages of one call. They are never changed; rewrites are copies."""

    def __init__(self, messages: Sequence[BaseMessage], limits: Limits | None = None) -> None:
        self.messages = list(messages)
        most = (limits or Limits()).media
        self._parts, files = _within(most, list(parts_of(self.messages)))
        self.attachments = [part for part, obstacle in files.items() if not obstacle]
        self.obstacles = {part: obstacle for part, obstacle in files.items() if obstacle}
        """Why some attachments cannot be examined. The others still are."""
        self.moments = Moments(self.messages, self.attachments, most)
        self.passages: list[Passage] = []
        self.asking: list[Part] = []
        """The text that the questions were found in."""
        self._texts = [
            (part, part.value)
            for part in (self._parts if files else ())
            if isinstance(part.value, str) and part.value.strip()
        ]

    @property
    def current(self) -> tuple[Part, ...]:
        """The media that the next reply is about."""
        return self.moments.current(self.moments.last)

    @property
    def may_claim(self) -> bool:
        """Whether the text has room for a claim, which takes no model to tell."""
        return not all(
            (part.may_ask or part.source == SYSTEM) and _is_one_question(text)
            for part, text in self._texts
        )

    def read(self, find: Callable[[str], Ask], tidy: Callable[[str], str] = str) -> Ask:
        """Have `find` say what the last turn asks; the other text, once tidied, is the context."""
        texts = [(part, tidy(text)) for part, text in self._texts]
        last_turn = max((part.place[0] for part, _ in texts if part.may_ask), default=None)
        from_user = [part for part, _ in texts if part.may_ask and part.place[0] == last_turn]
        ask, self.asking, tasks = Ask(), from_user, list[str]()
        for parts in (from_user, [part for part, _ in texts if part.source == SYSTEM]):
            asked = "\n\n".join(text for part, text in texts if part in parts)
            # A prompt's commands are its rules, so there a question needs its mark.
            if asked.strip() and (parts is from_user or "?" in asked or len(sentences(asked)) < 3):
                found = find(asked)
                tasks += found.tasks
                if found.questions or found.comparison:
                    ask, self.asking = found, parts
                    break
        context = []
        for part, text in texts:
            rest = text  # Cutting a question out of JSON would break its other fields.
            for stretch in (
                ask.verbatim if part in self.asking and not any(json_spans(text)) else ()
            ):
                rest = rest.replace(stretch, "\n")
            if any(character.isalnum() for character in rest):
                context.append((part, rest.strip()))
        self.passages = passages_of(context, self.attachments, self._parts, tasks, self.moments)
        return ask

    def groups(
        self, question: str = "", passages: Sequence[Passage] | None = None
    ) -> list[tuple[str, Group]]:
        """Return the media that `question` is about, with its passages, and the question for it."""
        about: Sequence[Part] | None = self.current if question else None
        if question and self.asking:
            where = self.asking[-1]
            if named := numbered(question, where, self.attachments):
                about, question = named, unnumbered(question) if len(named) == 1 else question
            elif any(part.place[0] == where.place[0] for part in self.attachments):
                since = [part for part in self.current if part.place[0] >= where.place[0]]
                about = with_other_kinds(since, self.current)
        found = groups_of(self.passages if passages is None else passages, about)
        return [(question, group) for group in found]

    def contexts(self) -> list[Context]:
        """Return all the text, whether or not there is media."""
        texts = (part for part in self._parts if isinstance(part.value, str))
        return [Context(encodable(str(p.value)), p.source, written_at=p.moment) for p in texts]

    def prefixes(self, seed: Hashable) -> list[int]:
        """Return a hash of the first message, the first two, and so on, system prompts aside."""
        contents: list[list[object]] = [[] for _ in self.messages]
        for part in self._parts:
            if part.source != SYSTEM:  # It often holds the time of day.
                value = part.value
                own = value if isinstance(value, str) else value.fingerprint
                contents[part.place[0]] += (own, part.source, str(part.time))
        return list(accumulate(contents, lambda past, new: hash((past, *new)), initial=hash(seed)))

    def without(self, withdrawals: Iterable[Withdrawal]) -> list[BaseMessage]:
        """Return the messages less some claims, and later replies' copies of them."""
        replies = {part.place for part in self._parts if part.source == ASSISTANT}
        removed: dict[Place, list[str]] = {}
        for place, claim in withdrawals:
            for each in (place, *(reply for reply in replies if reply > place)):
                removed.setdefault(each, []).append(claim)
        known = {part.place for part in self._parts}
        edited = {p: withdrawn_from(self._block(p), removed[p]) for p in removed.keys() & known}
        return self._with_blocks({p: new for p, new in edited.items() if new != self._block(p)})

    def without_media(self) -> list[BaseMessage]:
        """Return the messages with a note in place of each attachment."""
        places = {part.place for part in self.attachments}
        return self._with_blocks({p: self._blanked(self._block(p), p) for p in places})

    def with_finding(self, finding: str, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
        """Return a copy of these messages with `finding` added to the last that is no reply."""
        place = next(p.place for p in reversed(self._parts) if p.source != ASSISTANT)
        message, messages = messages[place[0]], list(messages)
        content = message.content
        added = text_block(finding, like=self._block(place))
        content = f"{content}\n\n{finding}" if isinstance(content, str) else [*content, added]
        messages[place[0]] = message.model_copy(update={"content": content})
        return messages

    def _blanked(self, block: object, place: Place) -> object:
        texts = [p.value for p in self._parts if p.place == place and isinstance(p.value, str)]
        note = "\n".join([*texts, "[attachment withdrawn]"])
        if isinstance(block, dict) and block.get("type") == "tool_result":
            return block | {"content": note}  # It must go on answering its call.
        return note if isinstance(block, str) else text_block(note, like=block)

    def _block(self, place: Place) -> object:
        return blocks_of(self.messages[place[0]].content)[place[1]]

    def _with_blocks(self, changed: dict[Place, object]) -> list[BaseMessage]:
        messages = list(self.messages)
        for (index, position), block in changed.items():
            message = messages[index]
            blocks = list(blocks_of(message.content))
            blocks[position] = block
            content = block if isinstance(message.content, str) else blocks
            messages[index] = message.model_copy(update={"content": content})
        # Given a later reply's id, a client would send only what follows it, and none of the edit.
        for index in range(min(changed, default=(len(messages), 0))[0], len(messages)):
            if "id" in (known := messages[index].response_metadata):
                rest = {key: value for key, value in known.items() if key != "id"}
                messages[index] = messages[index].model_copy(update={"response_metadata": rest})
        return messages


def _within(most: int, parts: list[Part]) -> tuple[list[Part], dict[Part, str | None]]:
    """Return the parts that count, and each file's obstacle.

    An agent cannot choose what its tools bring, so icons and a page's pictures never pass a limit.
    """
    files = {part: part.value for part in parts if isinstance(part.value, Attachment)}
    obstacles = {part: file.obstacle for part, file in files.items()}
    icons: set[Part] = set()
    for _, message in groupby(files, lambda part: part.place[0]):
        if len(own := [part for part in message if not obstacles[part]]) > most:
            icons.update(part for part in own if files[part].is_tiny)
            rest = sorted((p for p in own if p not in icons), key=lambda p: files[p].is_embedded)
            excess = rest[most // 4 :] if len(rest) > most else []  # The other media needs room.
            obstacles |= {part: _TOO_MANY for part in excess if files[part].is_embedded}
    kept = [part for part in parts if part not in icons]
    return kept, {part: why for part, why in obstacles.items() if part not in icons}


def _is_one_question(text: str) -> bool:
    """Tell, with no model, that there is no room for a claim."""
    first, *rest = sentences(text)
    return not rest and first.endswith("?") and len(clauses(first)) == 1 and first.count(" ") < 8
