"""Which media is current at each point of a conversation, so that no stale screenshot counts."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from arbiter.intake.attachments import Attachment
from arbiter.intake.parts import Part


class Moments:
    """A moment is all that arrives between two replies.

    Recordings, documents and what a user sends stay current. A picture that the agent's own action
    brings is a view, which the next view of the same width replaces.
    """

    def __init__(
        self, messages: Sequence[BaseMessage], attachments: Sequence[Part], most: int
    ) -> None:
        self._of_message = list(accumulate(isinstance(m, AIMessage) for m in messages))
        acted = {
            moment
            for moment, message in zip(self._of_message, messages, strict=True)
            if isinstance(message, ToolMessage) or getattr(message, "tool_calls", None)
        }
        self._most = most
        self._arrived: dict[int, list[Part]] = {}
        self._lasting: list[Part] = []
        self._views: dict[int, dict[int, list[Part]]] = {}
        for part in attachments:
            assert isinstance(part.value, Attachment)
            moment = self.of(part)
            self._arrived.setdefault(moment, []).append(part)
            if moment in acted and (width := part.value.screen_width) is not None:
                self._views.setdefault(width, {}).setdefault(moment, []).append(part)
            else:
                self._lasting.append(part)
        self._times = {width: list(views) for width, views in self._views.items()}
        self._first_view = min((times[0] for times in self._times.values()), default=0)
        self.last = self._of_message[-1] if messages else 0
        self.current = cache(self._current)

    def of(self, part: Part) -> int:
        """Return the moment that a part belongs to."""
        return self._of_message[part.place[0]]

    def arrived(self, moment: int) -> list[Part]:
        """Return the media that came in one moment."""
        return self._arrived.get(moment, [])

    def _current(self, moment: int) -> tuple[Part, ...]:
        """Return the latest media that counts in a moment. Before any view, the first does."""
        found = list(self._lasting)
        for width, times in self._times.items():
            if at := bisect_right(times, max(moment, self._first_view)):
                found += self._views[width][times[at - 1]]
        found.sort(key=lambda part: part.place)
        return tuple(found[-max(self._most, len(self.arrived(self.last))) :])
