"""One 30-second window, decoded with and without the prompt and arbitrated span by span."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from whisper.tokenizer import get_tokenizer

from arbiter import Arbiter, Case, Claim, Decision, Evidence, Testimony
from arbiter_whisper.spans import Word, departures, split_words, text_of

_NOTHING = "(nothing)"
_CLEAR_DECIBELS = 25
_SURE_OF_A_WORD = math.log(0.5)


@dataclass(frozen=True, kw_only=True)
class Window:
    """Arbitrates one of Whisper's decoding results."""

    model: Any
    arbiter: Arbiter
    case: Case
    subject: str | None
    mel: torch.Tensor
    options: Any
    prompted: Any

    def arbitrate(self) -> tuple[Any, list[Decision]]:
        """Return the result with overruled spans replaced, and the logged decisions."""
        bare = replace(self.options, prompt=None, temperature=0.0, best_of=None)
        unprompted = self.model.decode(self.prompted.audio_features, bare)
        is_silent = unprompted.no_speech_prob > 0.6 and unprompted.avg_logprob < -0.5
        tokens = list(self.prompted.tokens)
        written = split_words(self._tokenizer, tokens)
        heard = [] if is_silent else split_words(self._tokenizer, unprompted.tokens)
        if not (spans := departures(written, heard)):
            return self.prompted, [self._settle("What is said?", [text_of(written)], [0.0], [0.0])]

        decisions: list[Decision] = []
        for ours, theirs in reversed(spans):  # From the end, so that earlier places stay valid.
            silence = unprompted.no_speech_prob if is_silent else None
            decision = self._judge(written[ours], heard, theirs, silence)
            decisions.insert(0, decision)
            if decision.answer == (text_of(heard[theirs]) or _NOTHING):
                tokens = self._spliced(tokens, written, ours, heard[theirs])
        if (
            not any(token < self._tokenizer.eot for token in self.prompted.tokens)
            and tokens != self.prompted.tokens
        ):
            return unprompted, decisions  # The prompt silenced the window, timestamps and all.
        return replace(
            self.prompted, tokens=tokens, text=self._tokenizer.decode(tokens).strip()
        ), decisions

    @property
    def _tokenizer(self) -> Any:
        return get_tokenizer(
            self.model.is_multilingual,
            num_languages=self.model.num_languages,
            language=self.prompted.language,
            task=self.options.task,
        )

    def _judge(
        self, written: Sequence[Word], heard: Sequence[Word], span: slice, silence: float | None
    ) -> Decision:
        before, after = heard[: span.start], heard[span.stop :]
        lines = [_tokens([*before, *words, *after]) for words in (written, heard[span])]
        reference = [self._token_scores(line, []) for line in lines]
        joint = [float(self._token_scores(line, self.options.prompt).sum()) for line in lines]
        totals = [float(scores.sum()) for scores in reference]
        # The token after the span counts too: it is all that an empty span has to be sure of.
        own = reference[1][len(_tokens(before)) :][: len(_tokens(heard[span])) or 1]
        is_sure = float(own.mean()) > _SURE_OF_A_WORD and not self._is_noisy()
        if silence is not None:
            totals, is_sure = [math.log(max(1 - silence, 1e-6)), math.log(silence)], True
        joint[0] = max(
            joint[0], joint[1]
        )  # Whisper did write the first, under its timestamp rules.
        return self._settle(
            f'What is said after "{text_of(before[-4:])}"?' if before else "What is said first?",
            [text_of(written), text_of(heard[span])],
            joint,
            totals,
            flaw=None if is_sure else "the words are hard to make out",
            transcript=text_of(heard),
        )

    def _is_noisy(self) -> bool:
        """Tell whether the words barely rise above the noise, where Whisper is wrongly sure."""
        recorded = self.mel[:, self.mel.any(0)].float()  # The rest is padding.
        bands = recorded[len(recorded) // 10 : len(recorded) * 3 // 4]
        decibels = 10 * torch.log10((10 ** (4 * bands)).mean(0))
        return bool(decibels.quantile(0.95) - decibels.quantile(0.1) < _CLEAR_DECIBELS)

    def _settle(
        self,
        question: str,
        texts: list[str],
        joint: list[float],
        reference: list[float],
        flaw: str | None = None,
        transcript: str | None = None,
    ) -> Decision:
        def normalised(scores: list[float]) -> tuple[float, ...]:
            return tuple(torch.tensor(scores).log_softmax(0).tolist())

        testimony = Testimony(
            modality="speech",
            branches={"joint": normalised(joint), "reference": normalised(reference)},
            support=normalised(reference),
            media=tuple(origin.digest for origin in self.case.origins),
            flaw=flaw,
            transcript=transcript,
        )
        claim = Claim(
            passage=0, quote=self.case.passages[0].text, scores=normalised(joint), confidence=1
        )
        evidence = Evidence(
            candidates=tuple(text or _NOTHING for text in texts),
            testimonies=(testimony,),
            claims=(claim,) if len(texts) > 1 else (),
            models={"speech": f"openai-whisper, width {self.model.dims.n_audio_state}"},
        )
        return self.arbiter.settle(replace(self.case, question=question), evidence, self.subject)

    @torch.no_grad()
    def _token_scores(self, line: list[int], prompt: Sequence[int]) -> torch.Tensor:
        tokenizer, room = self._tokenizer, self.model.dims.n_text_ctx
        start = list(tokenizer.sot_sequence_including_notimestamps)
        targets = [*line, tokenizer.eot][: room - len(start)]
        if (kept := min(len(prompt), room // 2 - 1, room - len(start) - len(targets) - 1)) > 0:
            start = [tokenizer.sot_prev, *prompt[-kept:], *start]
        fed = torch.tensor([start + targets[:-1]], device=self.model.device)
        logits = self.model.logits(fed, self.prompted.audio_features[None])[0, len(start) - 1 :]
        return torch.as_tensor(logits.log_softmax(-1)[torch.arange(len(targets)), targets])

    def _spliced(
        self, tokens: list[int], written: Sequence[Word], span: slice, replacement: Sequence[Word]
    ) -> list[int]:
        removed = {word.start + step for word in written[span] for step in range(len(word.tokens))}
        if span.start < len(written):
            at = written[span.start].start
        else:
            at = written[-1].start + len(written[-1].tokens) if written else len(tokens)
        rest = [token for place, token in enumerate(tokens[at:], at) if place not in removed]
        return [*tokens[:at], *_tokens(replacement), *rest]


def _tokens(words: Sequence[Word]) -> list[int]:
    return [token for word in words for token in word.tokens]
