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
from arbiter.witnesses.speech.decoding import Batch, loops

Samples = NDArray[np.float32]

_FULL_WINDOW = 30
_TRAILING_SILENCE = 3  # Seconds. With less, the decoder runs on past the end of the speech.
_TOO_SHORT_TO_PLACE = 4  # Seconds. Whisper cannot tell the language of a word or two.
_TASKS = ("transcribe", "translate")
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


@dataclass(frozen=True)
class _Guess:
    """What Whisper takes a window for, before it decodes a word."""

    language: str
    sureness: float
    silence: float

    @property
    def is_silent(self) -> bool:
        return self.silence > _SURELY_SILENT

    @property
    def is_foreign(self) -> bool:
        """Noise and music have a likeliest language too, but not a likely one."""
        return self.language != "en" and self.sureness > 0.5 and self.silence < 0.3

    @property
    def rejected(self) -> Heard:
        return (
            Heard(language=self.language)
            if self.is_foreign
            else Heard(is_garbled=not self.is_silent)
        )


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
        self, encoded: Sequence[torch.Tensor], seconds: Sequence[float], spoken: set[str]
    ) -> list[Heard]:
        """Decode greedily, and keep the words only if they are likely to have been spoken.

        Args:
            encoded: Some windows of one channel, the longest first.
            seconds: How much sound each one holds.
            spoken: The channel's languages so far. Those that are found here are added.
        """
        batch = Batch(self._model, encoded, [self._start] * len(encoded))
        pairs = zip(batch.logits[:, 0].float(), seconds, strict=True)
        guesses = [self._guess(logits, length, spoken) for logits, length in pairs]
        found = [guess.rejected for guess in guesses]
        # Whisper takes some British accents for Welsh; real Welsh then fails as English.
        rows = [
            at for at, g in enumerate(guesses) if g.language in ("en", "cy") and not g.is_silent
        ]
        for at, decoded in zip(rows, batch.greedy(rows, self._allowed, self._end), strict=True):
            found[at] = self._in_english(guesses[at], *decoded)
        rows = [at for at, g in enumerate(guesses) if g.is_foreign and g.language in TRANSLATED]
        if rows:
            starts = [self._start_of(guesses[at].language, task) for at in rows for task in _TASKS]
            batch = Batch(self._model, [encoded[at] for at in rows for _ in _TASKS], starts)
            both = batch.greedy(range(len(starts)), self._allowed, self._end)
            for at, original, (tokens, _) in zip(rows, both[::2], both[1::2], strict=True):
                found[at] = self._translated(guesses[at].language, *original, tokens)
        return found

    def _guess(self, logits: torch.Tensor, seconds: float, spoken: set[str]) -> _Guess:
        """A turn that is too short or too unclear to place is in the channel's one language."""
        (language, sureness), silence = (
            self._language(logits),
            float(logits.softmax(-1)[self._no_speech]),
        )
        usual = min(spoken) if len(spoken) == 1 else None
        is_unclear = usual in TRANSLATED and (language == usual or sureness < 0.9)
        if usual and (seconds < _TOO_SHORT_TO_PLACE or is_unclear):
            language, sureness = usual, 1.0
        if sureness > 0.5 and silence < 0.3:
            spoken.add("en" if language == "cy" else language)
        return _Guess(language, sureness, silence)

    def _in_english(self, guess: _Guess, tokens: list[int], scores: list[float]) -> Heard:
        text, is_sure = self.text(tokens).strip(), guess.sureness >= 0.9
        certainty = float(np.mean(scores or [-np.inf]))
        repeats = len(text.encode()) / len(zlib.compress(text.encode())) > 2.4 or loops(tokens)
        is_plainly_english = guess.language == "en" and guess.sureness >= 0.7
        is_doubtful = not is_plainly_english and (guess.silence > 0.25 or certainty < -0.7)
        if certainty < -1 or is_doubtful or (repeats and not is_sure):
            return guess.rejected
        return Heard(
            language="en", text=text, tokens=tuple(tokens), log_probabilities=tuple(scores)
        )

    def _translated(
        self, language: str, spoken: list[int], scores: list[float], english: list[int]
    ) -> Heard:
        """The reader gets the translation. The original shows whether that kept a value."""
        if not (spoken and english) or loops(spoken) or loops(english) or np.mean(scores) < -1:
            return Heard(language=language)
        return Heard(
            language=language,
            text=self.text(english).strip(),
            original=self.text(spoken).strip(),
            tokens=tuple(spoken),
            log_probabilities=tuple(scores),
        )

    def _start_of(self, language: str | None, task: str = "transcribe") -> list[int]:
        if language not in TRANSLATED:
            return self._start
        own = self.tokenizer.convert_tokens_to_ids([f"<|{language}|>", f"<|{task}|>"])
        return [self._start[0], *own, self._start[-1]]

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
        ids = torch.tensor([line], device=self._model.device)
        output = self._model(encoder_outputs=(encoded,), decoder_input_ids=ids, use_cache=True)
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

    def _allowed(self, logits: torch.Tensor) -> torch.Tensor:
        return (logits.float().cpu() + self._never).log_softmax(-1)

    def _language(self, logits: torch.Tensor) -> tuple[str, float]:
        if not self._languages:
            return "en", 1.0
        sureness, index = logits[list(self._languages.values())].softmax(-1).max(-1)
        return list(self._languages)[int(index)].strip("<|>"), float(sureness)
