"""Whisper on windows no longer than the audio, with its uncertainty kept."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import gelu
from transformers import AutoConfig, WhisperForConditionalGeneration, WhisperProcessor

from arbiter.case import SAMPLE_RATE
from arbiter.errors import ModelError
from arbiter.witnesses.runtime import cpu_kernels, running

Samples = NDArray[np.float32]

_SAMPLES_PER_POSITION = 320
_FULL_WINDOW = 30
_TRAILING_SILENCE = 3  # Seconds. With less, the decoder runs on past the end of the speech.
_TOKENS_PER_SECOND = 8
_SURELY_SILENT = 0.6
TRANSLATED = ("de", "es", "fr")
"""The languages that are heard beside English."""


@dataclass(frozen=True, kw_only=True)
class Heard:
    """What Whisper made of one window."""

    language: str | None = None
    """None if it holds no intelligible speech."""
    text: str = ""
    """In English."""
    original: str = ""
    """The words as they were spoken, if `text` is their translation."""
    tokens: tuple[int, ...] = ()
    log_probabilities: tuple[float, ...] = ()
    is_garbled: bool = False
    """Someone may be speaking, but no words can be trusted."""


class Whisper:
    """One Whisper model. Call it within `running.held()`."""

    def __init__(self, name: str) -> None:
        if running.load(AutoConfig, name).model_type != "whisper":
            raise ModelError(f"The speech model {name!r} is not a Whisper model.")
        processor = running.load(WhisperProcessor, name)
        self.tokenizer = processor.tokenizer
        self._extractor = processor.feature_extractor
        self._model = cpu_kernels.tune(running.load_weights(WhisperForConditionalGeneration, name))
        settings = self._model.generation_config
        self._languages: dict[str, int] = getattr(settings, "lang_to_id", None) or {}
        task = ["<|en|>", "<|transcribe|>"] if self._languages else []
        start = ["<|startoftranscript|>", *task, "<|notimestamps|>"]
        self._start: list[int] = self.tokenizer.convert_tokens_to_ids(start)
        self._no_speech = self._start[-1] - 1
        self._end: int = self.tokenizer.eos_token_id
        self._never = torch.zeros(self._model.config.vocab_size)
        self._never[settings.suppress_tokens or []] = -torch.inf
        self._never[self._end + 1 :] = -torch.inf

    def encode(self, samples: Samples) -> torch.Tensor:
        """Return the encoder's output for one window of speech."""
        seconds = min(_FULL_WINDOW, max(8, int(len(samples) / SAMPLE_RATE) + _TRAILING_SILENCE + 1))
        states = self._layers([samples], seconds)[-1]
        return torch.as_tensor(self._model.get_encoder().layer_norm(states))

    def sound_features(self, clips: Sequence[Samples], seconds: int) -> NDArray[np.float32]:
        """Return every encoder layer's mean and deviation over time, for each clip."""
        layers = [layer.float() for layer in self._layers(clips, seconds)]
        moments = [moment for layer in layers for moment in (layer.mean(1), layer.std(1))]
        return torch.cat(moments, dim=1).cpu().numpy()

    def transcribe(
        self, encoded: torch.Tensor, *, usual: str | None = None, is_short: bool = False
    ) -> Heard:
        """Decode greedily, and keep the words only if they are likely to have been spoken.

        A turn that is too short or too unclear to place is in the recording's `usual` language.
        """
        output = self._step(encoded, [self._start])
        first = output.logits[0, 0].float()
        silence = float(first.softmax(-1)[self._no_speech])
        if silence > _SURELY_SILENT:
            return Heard()
        language, sureness = self._language(first)
        if usual and (is_short or (usual in TRANSLATED and (language == usual or sureness < 0.9))):
            language, sureness = usual, 1.0
        # Noise and music have a likeliest language too, but not a likely one.
        is_foreign = language != "en" and sureness > 0.5 and silence < 0.3
        rejected = Heard(language=language) if is_foreign else Heard(is_garbled=True)
        if is_foreign and language in TRANSLATED:
            return self._translated(encoded, language)
        # Whisper takes some British accents for Welsh; real Welsh then fails as English below.
        if language not in ("en", "cy"):
            return rejected
        tokens, scores = self._greedy(encoded, output)
        text = self.text(tokens).strip()
        certainty = float(np.mean(scores or [-np.inf]))
        repeats = len(text.encode()) / len(zlib.compress(text.encode())) > 2.4 and sureness < 0.9
        is_plainly_english = language == "en" and sureness >= 0.7
        doubtful = certainty < -1 or (
            not is_plainly_english and (silence > 0.25 or certainty < -0.7)
        )
        if doubtful or repeats or (_loops(tokens) and sureness < 0.9):
            return rejected
        return Heard(
            language="en", text=text, tokens=tuple(tokens), log_probabilities=tuple(scores)
        )

    def _translated(self, encoded: torch.Tensor, language: str) -> Heard:
        """The reader gets the translation. The original shows whether that kept a value."""
        (spoken, sure), (tokens, _) = (
            self._greedy(encoded, self._step(encoded, [self._start_of(language, task)]))
            for task in ("transcribe", "translate")
        )
        if not (spoken and tokens) or _loops(spoken) or _loops(tokens) or np.mean(sure) < -1:
            return Heard(language=language)
        return Heard(
            language=language,
            text=self.text(tokens).strip(),
            original=self.text(spoken).strip(),
            tokens=tuple(spoken),
            log_probabilities=tuple(sure),
        )

    def _start_of(self, language: str | None, task: str = "transcribe") -> list[int]:
        if language not in TRANSLATED:
            return self._start
        own = self.tokenizer.convert_tokens_to_ids([f"<|{language}|>", f"<|{task}|>"])
        return [self._start[0], *own, self._start[-1]]

    def _greedy(self, encoded: torch.Tensor, output: Any) -> tuple[list[int], list[float]]:
        tokens: list[int] = []
        scores: list[float] = []
        for _ in range(
            encoded.shape[1] * _SAMPLES_PER_POSITION // SAMPLE_RATE * _TOKENS_PER_SECOND
        ):
            score, token = self._allowed(output.logits[0, -1]).max(-1)
            if token == self._end or _loops(tokens):
                break
            tokens.append(int(token))
            scores.append(float(score))
            output = self._step(encoded, [[int(token)]], output.cache)
        return tokens, scores

    def spot(self, encoded: torch.Tensor, heard: Heard, phrases: Sequence[str]) -> list[float]:
        """Return, for each phrase, the log-probability that it was spoken at its likeliest place.

        This sees past the transcript: a misheard word still gives its true reading a fair score.
        """
        spelt = self.tokenizer(
            [f" {phrase}" for phrase in phrases],
            add_special_tokens=False,
            split_special_tokens=True,
        ).input_ids
        line = [*self._start_of(heard.language), *heard.tokens]
        output = self._step(encoded, [line])
        openings = self._allowed(output.logits[0, len(self._start) - 1 :])
        # Each phrase hangs off the transcript at its two likeliest starts, behind a block mask.
        tries = [
            (index, len(self._start) + int(place), float(score), tokens)
            for index, tokens in enumerate(spelt)
            for score, place in zip(
                *openings[:, tokens[0]].topk(min(2, len(openings))), strict=True
            )
            if score > -12 and len(line) + len(tokens) < self._model.config.max_target_positions
        ]
        found = [-np.inf] * len(phrases)
        rests = self._rests(encoded, output.cache, len(line), [(at, t) for _, at, _, t in tries])
        for (index, _, opening, _), rest in zip(tries, rests, strict=True):
            found[index] = max(found[index], opening + rest)
        return found

    def text(self, tokens: Sequence[int]) -> str:
        """Decode tokens exactly."""
        return str(self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    def _rests(
        self, encoded: torch.Tensor, cache: Any, cached: int, tries: list[tuple[int, list[int]]]
    ) -> list[float]:
        """Score all but the first token of each try, which starts at a place in the transcript."""
        rows = [
            (owner, place, place + step, tokens[step], tokens[step + 1])
            for owner, (place, tokens) in enumerate(tries)
            for step in range(len(tokens) - 1)
        ]
        if not rows:
            return [0.0] * len(tries)
        owners, places, positions, fed, targets = torch.tensor(rows).T
        before = torch.arange(cached) < places[:, None]
        visible = torch.cat([before, (owners[:, None] == owners).tril()], dim=1)
        model = self._model
        logits = model(
            encoder_outputs=(encoded,),
            decoder_input_ids=fed[None].to(model.device),
            decoder_position_ids=positions[None].to(model.device),
            decoder_attention_mask=(~visible * torch.finfo(model.dtype).min)[None, None].to(
                encoded
            ),
            cache=cache,
        ).logits[0]
        scores = self._allowed(logits)[torch.arange(len(rows)), targets]
        return torch.zeros(len(tries)).index_add(0, owners, scores).tolist()

    def _layers(self, clips: Sequence[Samples], seconds: int) -> list[torch.Tensor]:
        """Run the encoder by its parts, because its own forward insists on 30 seconds."""
        levelled = [clip * (0.5 / max(float(np.abs(clip).max()), 0.02)) for clip in clips]
        spectra = self._extractor(
            levelled,
            sampling_rate=SAMPLE_RATE,
            max_length=seconds * SAMPLE_RATE,
            return_tensors="pt",
        ).input_features.to(self._model.device, self._model.dtype)
        encoder = self._model.get_encoder()
        states = gelu(encoder.conv2(gelu(encoder.conv1(spectra)))).mT
        layers = [states + encoder.embed_positions.weight[: states.shape[1]]]
        for layer in encoder.layers:
            layers.append(layer(layers[-1], None))
        return layers

    def _step(self, encoded: torch.Tensor, tokens: list[list[int]], cache: Any = None) -> Any:
        ids = torch.tensor(tokens, device=self._model.device)
        return self._model(
            encoder_outputs=(encoded,), decoder_input_ids=ids, cache=cache, use_cache=True
        )

    def _allowed(self, logits: torch.Tensor) -> torch.Tensor:
        return (logits.float().cpu() + self._never).log_softmax(-1)

    def _language(self, logits: torch.Tensor) -> tuple[str, float]:
        if not self._languages:
            return "en", 1.0
        sureness, index = logits[list(self._languages.values())].softmax(-1).max(-1)
        return list(self._languages)[int(index)].strip("<|>"), float(sureness)


def _loops(tokens: list[int]) -> bool:
    """Tell whether the decoder is stuck: its last 24 tokens repeat with a short period."""
    return any(len(tokens) >= 24 + n and tokens[-24:] == tokens[-24 - n : -n] for n in range(1, 9))
