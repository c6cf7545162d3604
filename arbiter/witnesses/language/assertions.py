"""What a statement asserts about the media, when nobody has asked a question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from safetensors.torch import load_file

from arbiter.support.workers import stop_if_abandoned
from arbiter.witnesses.language.reader import Reader
from arbiter.witnesses.runtime.memo import Memo, by_length
from arbiter.witnesses.sounds.heads import BUILT_IN

SCOPES = ("seen", "heard", "anything", "stated", "elsewhere")
"""What could bear a statement out: a scene, a sound, either, spoken or printed words, nothing."""
TAGS = ("other", "thing", "no thing", "value", "no value", "count")
WEIGHTS = BUILT_IN / "assertions.safetensors"
WORD = re.compile(r"[$€£]?\d+(?:[.,:]\d+)*|[^\W\d_]+(?:'[a-z]+)?|\S")

_BATCH_CHARACTERS = 2400
_BENEFIT_OF_DOUBT = 6


@dataclass(frozen=True, kw_only=True)
class Assertion:
    """One checkable part of a statement: a thing, its count or its state, or a bare value."""

    thing: str = ""
    value: str = ""
    count: str = ""
    is_denied: bool = False


@dataclass(frozen=True, kw_only=True)
class Parsed:
    """A statement, taken apart."""

    scope: dict[str, float]
    """The probability of each of `SCOPES`."""
    assertions: tuple[Assertion, ...]


class Tagger(torch.nn.Module):
    """Labels words, and the statement as a whole, from the reader's frozen encoder states."""

    def __init__(self, features: int, width: int = 192) -> None:
        super().__init__()
        self.project = torch.nn.Linear(features, width)
        self.neighbours = torch.nn.Conv1d(width, width, 3, padding=1)
        self.tags = torch.nn.Linear(2 * width, len(TAGS))
        self.scopes = torch.nn.Linear(2 * width, len(SCOPES))

    def forward(self, words: torch.Tensor, kept: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the logits of each word's tag and of each statement's scope."""
        gelu, kept = torch.nn.functional.gelu, kept[..., None]
        own = gelu(self.project(words)) * kept
        mixed = gelu(self.neighbours(own.mT).mT) * kept
        whole = torch.cat([own.sum(1) / kept.sum(1), mixed.amax(1).clamp(min=0)], dim=-1)
        return self.tags(torch.cat([own, mixed], dim=-1)), self.scopes(whole)


def padded(states: Sequence[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    """Return statements' word states as one batch, with a mask of the real words."""
    words = torch.nn.utils.rnn.pad_sequence(list(states), batch_first=True).float()
    return words, torch.arange(words.shape[1]) < torch.tensor([len(s) for s in states])[:, None]


class AssertionParser:
    """Parses statements with the tagger that `training/fit_assertions.py` fits."""

    def __init__(self, encoder: Reader) -> None:
        weights = load_file(WEIGHTS)
        self._encoder = encoder
        self._tagger = Tagger(weights["project.weight"].shape[1]).eval()
        self._tagger.load_state_dict(weights)
        self._parsed = Memo[str, Parsed](16_384)

    def parse(self, statements: Sequence[str]) -> list[Parsed]:
        """Parse each statement."""
        return self._parsed.get(
            statements, lambda new: by_length(new, len, _BATCH_CHARACTERS, self._parse_batch)
        )

    def _parse_batch(self, texts: list[str]) -> Iterator[Parsed]:
        stop_if_abandoned()
        spans = [[word.span() for word in WORD.finditer(text)] for text in texts]
        tags, scopes = self._tagger(*padded(self._encoder.word_states(texts, spans)))
        for text, words, tagged, scope in zip(texts, spans, tags, scopes, strict=True):
            yield Parsed(
                scope=dict(zip(SCOPES, scope.softmax(-1).tolist(), strict=True)),
                assertions=assemble(_phrases(text, words, tagged.softmax(-1))),
            )


def _phrases(
    text: str, words: Sequence[tuple[int, int]], shares: torch.Tensor
) -> list[tuple[str, str]]:
    """Join neighbouring words of one role; a phrase is denied or not as a whole."""
    pairs = ([0], [1, 2], [3, 4], [5])
    odds = torch.stack([shares[: len(words), pair].sum(-1) for pair in pairs])
    if not odds.argmax(0).any():  # It is only used if it is about the media, so look again.
        odds[0] /= _BENEFIT_OF_DOUBT
    roles = odds.argmax(0).tolist()
    phrases = []
    for role, group in groupby(range(len(words)), roles.__getitem__):
        run = list(group)
        phrase = text[words[run[0]][0] : words[run[-1]][1]].strip("\"'()., ")
        if role and (len(phrase) > 1 or phrase.isdigit()):
            tag = pairs[role][int(shares[run][:, pairs[role]].sum(0).argmax())]
            phrases.append((TAGS[tag], phrase))
    return phrases


def assemble(phrases: Sequence[tuple[str, str]]) -> tuple[Assertion, ...]:
    """Give each count and value, as (tag, words), to the thing that it belongs to."""
    things = [at for at, (tag, _) in enumerate(phrases) if tag.endswith("thing")]
    assertions, described = [], set()
    for at, (tag, words) in enumerate(phrases):
        if at in things:
            continue
        before, after = [t for t in things if t < at][-1:], [t for t in things if t > at][:1]
        # "Two dogs", but "the gate is shut".
        owners = (after + before if tag == "count" else before + after)[:1]
        described.update(owners)
        thing = phrases[owners[0]][1] if owners else ""
        if tag != "count":
            assertions.append(Assertion(thing=thing, value=words, is_denied=tag == "no value"))
        elif thing:
            assertions.append(Assertion(thing=thing, count=words))
    bare = (phrases[at] for at in things if at not in described)
    assertions += [Assertion(thing=words, is_denied=tag == "no thing") for tag, words in bare]
    return tuple(dict.fromkeys(assertions))
