"""A witness that asks a chat model about the media, and reads the text with the local models."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from arbiter.case import Case
from arbiter.claims.passages import statements
from arbiter.claims.values import YES_NO, distinct, same_answer
from arbiter.evidence import STATED, Ask, Evidence, Testimony, leaning
from arbiter.limits import Limits
from arbiter.policy.schema import Models
from arbiter.witnesses.chat.accounts import Accounts, Reply
from arbiter.witnesses.chat.answers import UNKNOWN, Question
from arbiter.witnesses.chat.asking import Asker
from arbiter.witnesses.chat.completions import Complete
from arbiter.witnesses.chat.media import Medium
from arbiter.witnesses.chat.questions import HAS_PRINT, ClaimQuestions, questions_on
from arbiter.witnesses.claim_search import ClaimSearch
from arbiter.witnesses.language import english, requests
from arbiter.witnesses.local import LocalWitness
from arbiter.witnesses.runtime import running


class ChatModelWitness:
    """Shows a chat model each medium with neutral questions, and compares its answers by code.

    The local language models read the passages, so no passage goes to the chat model. No local
    vision or speech model is loaded.

    Args:
        complete: Sends one request.
        name: What the log calls the model.
        seconds: How long to wait for a reply. After that its claims are `unchecked`.
        models: The local models that read the text.
        limits: How much text is read.
    """

    def __init__(
        self,
        complete: Complete,
        name: str,
        *,
        seconds: float = 120,
        models: Models | None = None,
        limits: Limits | None = None,
    ) -> None:
        self._asker, self._name, self._limits = Asker(complete, seconds), name, limits or Limits()
        self._local = LocalWitness(models or Models())
        self._language, self._reader = self._local.examiners.language, self._local.examiners.reader

    def warm(self) -> None:
        """Load the models that read the text."""
        running.run(self._language.warm)

    def read_request(self, text: str) -> Ask:
        """Find what a turn asks."""
        return self._local.read_request(text)

    def stance(self, text: str, question: str, candidates: Sequence[str]) -> str | None:
        """Return the candidate that a reply gives, or None if it gives none."""
        return self._local.stance(text, question, candidates)

    def anticipate(self, cases: Sequence[Case]) -> None:
        """Ask each medium at once all that these cases' questions and claims will need."""
        media: dict[object, tuple[Medium, list[Question]]] = {}
        for case in cases:
            asked = [running.run(partial(self._question, case))] if case.question else []
            asked += _questions(self._claims(case, ())[1], case)
            for medium in Medium.all_of(case):
                media.setdefault(medium.key, (medium, []))[1].extend(asked)
        batches: dict[tuple[Question, ...], list[Medium]] = {}
        for medium, asked in media.values():
            batches.setdefault(tuple(asked), []).append(medium)
        for questions, alike in batches.items():
            self._asker.ask(alike, questions)

    def examine(self, case: Case) -> Evidence:
        """Put the case's question to each medium, and read what the passages answer."""
        self.anticipate([case])
        question, media = running.run(partial(self._question, case)), Medium.all_of(case)
        answers = zip(media, self._asker.ask(media, [question]), strict=True)
        replies = [Reply(medium, question, own[question]) for medium, own in answers]
        return running.run(partial(self._evidence, case, question, replies))

    def check_claims(self, case: Case, values: Sequence[str] = ()) -> list[Evidence]:
        """Find the passages' claims, and put each to the media."""
        (search, claims), media = self._claims(case, values), Medium.all_of(case)
        answers = zip(media, self._asker.ask(media, _questions(claims, case)), strict=True)
        accounts = Accounts(self._language, self._name, list(answers))

        def weigh() -> list[Evidence]:
            found = [(claim.found, posed) for claim in claims for posed in accounts.of(claim)]
            found += search.unread.items()
            found.sort(key=lambda pair: (pair[0].passage, pair[0].statement.start))
            return [search.evidence(*pair, self._models) for pair in found]

        return running.run(weigh)

    @property
    def _models(self) -> dict[str, str]:
        return {"chat": self._name, **self._local.examiners.revisions()}

    def _claims(
        self, case: Case, values: Sequence[str]
    ) -> tuple[ClaimSearch, list[ClaimQuestions]]:
        search = ClaimSearch(self._language, case, self._limits)
        find = partial(
            questions_on, self._language, search, values, has_sound=bool(case.recordings)
        )
        return search, running.run(find) if case.passages else []

    def _question(self, case: Case) -> Question:
        is_polar = not case.choices and requests.forms(self._language, [case.question]) == ["yesno"]
        return Question(case.question, YES_NO if is_polar else case.choices)

    def _evidence(self, case: Case, question: Question, replies: list[Reply]) -> Evidence:
        reader, embedder = self._reader, self._language.embedder
        candidates = list(question.options)
        if not candidates:
            seen = (reply.answer.text or "" for reply in replies)
            for answer in distinct([*seen, *reader.proposals(case.passages, case.question)]):
                if not any(reader.means_the_same(case.question, answer, c) for c in candidates):
                    candidates.append(answer)
        candidates = candidates or [UNKNOWN]
        claims = reader.claims(case.passages, case.question, candidates, None)
        stated = [claim for claim in claims if claim.confidence >= STATED]

        def account(reply: Reply) -> Testimony:
            said = reply.answer.text or ""
            alike = (c for c in candidates if same_answer(c, said))
            shown = said if said in candidates else next(alike, candidates[0])
            own = reply.account(leaning(candidates, shown, reply.answer.margin), self._name)
            # The model never reads the text, so the answer with it is taken to be the text's.
            joint = stated[0].scores if stated else own.support
            relevance = float(bool(said or own.obstacle))
            return replace(own, branches={**own.branches, "joint": joint}, relevance=relevance)

        written = (found.wording for passage in case.passages for found in statements(passage.text))
        return Evidence(
            candidates=tuple(candidates),
            testimonies=tuple(map(account, replies)),
            claims=claims,
            models=self._models,
            gap=english.OBSTACLE if any(english.is_foreign(w, embedder) for w in written) else None,
        )


def _questions(claims: Sequence[ClaimQuestions], case: Case) -> list[Question]:
    asked = [probe.question for claim in claims for probe in claim.probes]
    is_in_doubt = case.pictures and any(claim.needs_words for claim in claims)
    return [*asked, HAS_PRINT] if is_in_doubt else asked
