"""A chat request as media, questions and passages."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypeAlias

from langchain_core.messages import BaseMessage

from arbiter.claims.sentences import is_rule
from arbiter.decision import ids_in
from arbiter.intake.attachments import Attachment
from arbiter.intake.blocks import blocks_of, text_block, withdrawn_from
from arbiter.intake.exhibits import (
    Exhibit,
    exhibits_of,
    numbered,
    passages_of,
    unnumbered,
    with_other_kinds,
)
from arbiter.intake.parts import Part, Place, parts_of
from arbiter.intake.questions import Ask, find_questions

Withdrawal: TypeAlias = tuple[Place, str]
"""A statement, and the block that it is taken out of."""


class Conversation:
    """The messages of one call. They are never changed; rewrites are copies."""

    def __init__(self, messages: Sequence[BaseMessage]) -> None:
        self.messages = list(messages)
        self._parts = list(parts_of(self.messages))
        files = {p: p.value.obstacle for p in self._parts if isinstance(p.value, Attachment)}
        self.attachments = [part for part, obstacle in files.items() if not obstacle]
        self.obstacle = next(filter(None, files.values()), None)
        """Why some attachment cannot be examined. The others still are."""
        self.ask = Ask((), (), ())
        self._asking: list[Part] = []
        texts = self._split_text() if files else []
        self._passages = passages_of(texts, self.attachments, self._parts)
        # What cannot be read may be written context, or media, or both.
        self.needs_check = bool(texts or self.obstacle)

    def exhibits(self, question: str = "") -> list[tuple[str, Exhibit]]:
        """Return the media that `question` is about, with its passages, and the question for it."""
        about: Sequence[Part] = self.attachments
        if question and self._asking:
            where = self._asking[-1]
            if named := numbered(question, where, self.attachments):
                about, question = named, unnumbered(question) if len(named) == 1 else question
            elif any(part.place[0] == where.place[0] for part in self.attachments):
                since = [part for part in self.attachments if part.place[0] >= where.place[0]]
                about = with_other_kinds(since, self.attachments)
        return [(question, exhibit) for exhibit in exhibits_of(self._passages, about)]

    def prefixes(self) -> list[int]:
        """Return a hash of the first message, the first two, and so on, system prompts aside."""
        contents: list[list[object]] = [[] for _ in self.messages]
        for part in self._parts:
            if part.source != "system":  # It often holds the time of day.
                value = part.value
                contents[part.place[0]].append(
                    value if isinstance(value, str) else value.fingerprint
                )
        return list(
            accumulate(filter(None, contents), lambda past, new: hash((past, *new)), initial=0)
        )

    def cited_decisions(self) -> list[str]:
        """Return the ids of decisions that earlier turns carry or quote, the latest last."""
        carried = (d["id"] for m in self.messages for d in m.response_metadata.get("arbiter", ()))
        texts = (part.value for part in self._parts if isinstance(part.value, str))
        return [*carried, *(found for text in texts for found in ids_in(text))]

    def without(self, withdrawals: Iterable[Withdrawal]) -> list[BaseMessage]:
        """Return the messages less some statements and replies' echoes of them, but no rule."""
        systems = {part.place for part in self._parts if part.source == "system"}
        removed: dict[Place, list[str]] = {}
        for place, quote in sorted(withdrawals, key=lambda pair: -len(pair[1])):
            if not (place in systems and is_rule(quote)):
                echoes = (
                    part.place
                    for part in self._parts
                    if part.source == "assistant"
                    and part.place > place
                    and quote in str(part.value)
                )
                for each in (place, *echoes):
                    removed.setdefault(each, []).append(quote)
        known = {part.place for part in self._parts}
        return self._with_blocks(
            {
                p: withdrawn_from(self._block(p), quotes)
                for p, quotes in removed.items()
                if p in known
            }
        )

    def without_media(self) -> list[BaseMessage]:
        """Return the messages with a note in place of each attachment."""
        places = {part.place for part in self.attachments}
        return self._with_blocks({p: self._blanked(self._block(p), p) for p in places})

    def with_finding(self, finding: str) -> list[BaseMessage]:
        """Return the messages with `finding` added to the turn that asks."""
        place = (self._asking or self._parts)[-1].place
        message, messages = self.messages[place[0]], list(self.messages)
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

    def _split_text(self) -> list[tuple[Part, str]]:
        texts = [(p, p.value) for p in self._parts if isinstance(p.value, str) and p.value.strip()]
        last_turn = max((part.place[0] for part, _ in texts if part.may_ask), default=None)
        from_user = [part for part, _ in texts if part.may_ask and part.place[0] == last_turn]
        for self._asking in (from_user, [part for part, _ in texts if part.source == "system"]):
            self.ask = find_questions("\n\n".join(str(part.value) for part in self._asking))
            if self.ask.questions:
                break
        context = []
        for part, text in texts:
            rest = text
            if part in self._asking:
                for stretch in self.ask.verbatim:
                    rest = rest.replace(stretch, "\n")
            if any(character.isalnum() for character in rest):
                context.append((part, rest.strip()))
        return context
