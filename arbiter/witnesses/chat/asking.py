"""Putting questions to a chat model: all of a medium's at once, and none of them twice."""

import threading
import time
import uuid
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from weakref import WeakValueDictionary

from cachetools import LRUCache, TTLCache

from arbiter.errors import DeadlineError
from arbiter.evidence import Usage
from arbiter.support.workers import Job, stop_if_abandoned
from arbiter.witnesses.chat.answers import Answer, Question, answers_in, messages_for, options_for
from arbiter.witnesses.chat.completions import Complete, Completion
from arbiter.witnesses.chat.media import Medium

_REMEMBERED = 50_000
_FAILURE_SECONDS = 10  # The other checks of the same call need not wait for it to fail again.
_BAD_REQUEST = (400, 422)


class Asker:
    """Remembers a model's answers. Safe to use from many threads."""

    def __init__(self, complete: Complete, seconds: float) -> None:
        self._complete, self._seconds = complete, seconds
        self._answers: LRUCache[Hashable, Answer] = LRUCache(_REMEMBERED)
        self._failures: TTLCache[Hashable, Answer] = TTLCache(_REMEMBERED, _FAILURE_SECONDS)
        self._turns: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()
        self._refused = 0
        """How many sets of options the server is known not to take."""

    def ask(
        self, media: Sequence[Medium], questions: Iterable[Question]
    ) -> list[dict[Question, Answer]]:
        """Return each medium's answers. A request that fails gives answers that say so."""
        wanted = list(dict.fromkeys(questions))
        jobs = [Job(partial(self._of_medium, medium, wanted)) for medium in media]
        return [job.result() for job in jobs]

    def _of_medium(self, medium: Medium, wanted: list[Question]) -> dict[Question, Answer]:
        with self._lock:
            turn = self._turns.setdefault(medium.key, threading.Semaphore())
        with turn:
            with self._lock:
                known = {
                    question: answer
                    for question in wanted
                    for store in (self._failures, self._answers)
                    if (answer := store.get((medium.key, question)))
                }
            if new := [question for question in wanted if question not in known]:
                found = dict(zip(new, self._request(medium, new), strict=True))
                with self._lock:
                    for question, answer in found.items():
                        store = self._failures if answer.failure else self._answers
                        store[medium.key, question] = answer
                known |= found
        return known

    def _request(self, medium: Medium, questions: list[Question]) -> list[Answer]:
        if medium.obstacle:
            return [Answer(failure=medium.obstacle)] * len(questions)
        name, start = uuid.uuid4().hex, time.perf_counter()
        try:
            reply = Job(partial(self._completion, medium, questions)).result(self._seconds)
            usage = Usage(
                id=name,
                seconds=time.perf_counter() - start,
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
            )
            return answers_in(reply, questions, usage)
        except DeadlineError:
            cause = f"the witness took longer than {self._seconds:g} s"
        except Exception as error:  # noqa: BLE001 - any client's; its message may quote the media.
            status = getattr(error, "status_code", None)
            cause = (
                f"the witness failed with {f'HTTP {status}' if status else type(error).__name__}"
            )
        stop_if_abandoned()
        usage = Usage(id=name, seconds=time.perf_counter() - start)
        return [Answer(failure=cause, usage=usage)] * len(questions)

    def _completion(self, medium: Medium, questions: list[Question]) -> Completion:
        messages, ways = messages_for(medium.blocks(), questions), options_for(questions)
        way = self._refused
        while True:
            stop_if_abandoned()
            try:
                reply = self._complete(messages, ways[way])
            except Exception as error:
                way += 1
                if getattr(error, "status_code", None) not in _BAD_REQUEST or way == len(ways):
                    raise
            else:
                self._refused = way
                return reply
