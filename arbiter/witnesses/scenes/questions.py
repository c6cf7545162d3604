"""Pictures and video frames, examined by an image-language model."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from PIL import ImageOps
from PIL.Image import Image

from arbiter.case import Picture
from arbiter.claims.values import YES_NO, canonical, is_absence, is_numeric
from arbiter.evidence import Scores, Testimony, best
from arbiter.witnesses.inquiry import Inquiry
from arbiter.witnesses.multimodal.branches import own_answers, score_branches, score_contexts
from arbiter.witnesses.multimodal.model import NO_MEDIA, MultimodalModel, View
from arbiter.witnesses.multimodal.prompts import brief
from arbiter.witnesses.scenes.clarity import picture_flaw
from arbiter.witnesses.sounds.heads import log_softmax

_OVERVIEW_EDGE = 768  # For processors that size their input by the image.
_MOST_TILES = 64
_READING = 0.3  # From this probability that a question is about print, look closely.
_ZERO_BIAS = 1.0  # Log-odds. A model counts none of whatever it is slow to recognise.
_FRAME_GAP = 1.5


def view_of(model: MultimodalModel, pictures: Sequence[Picture], *, detailed: bool) -> View:
    """Show each picture as one tile or, if `detailed`, at its own resolution."""
    images = [picture.image for picture in pictures]
    edge = max(max(image.size) for image in images)
    options: dict[str, object] = {}
    if tile := getattr(model.processor.image_processor, "max_image_size", None):
        room = max(1, math.isqrt(_MOST_TILES // len(images)))
        across = min(math.ceil(edge / tile["longest_edge"]), room) if detailed else 1
        edge = across * tile["longest_edge"]
        options = {"do_image_splitting": across > 1, "size": {"longest_edge": edge}}
    elif not detailed:
        edge = min(edge, _OVERVIEW_EDGE)
    key = (edge, *((picture.origin.digest, picture.at) for picture in pictures))
    return View(key, _Shrunk(images, edge), options)


class _Shrunk(Sequence[Mapping[str, Any]]):
    """Image blocks that are resized only if read: a view that is encoded already never is."""

    def __init__(self, images: Sequence[Image], edge: int) -> None:
        self._images = images
        self._edge = edge

    def __len__(self) -> int:
        return len(self._images)

    def __getitem__(self, index: Any) -> Any:
        image, edge = self._images[index], self._edge
        # Pillow shrinks a large photo several times faster than the processors do.
        shown = ImageOps.contain(image, (edge, edge)) if max(image.size) > edge else image
        return {"type": "image", "image": shown}


@cached(LRUCache(4096), lambda picture: (picture.origin.digest, picture.at))
def _flaw_of(picture: Picture) -> str | None:
    return picture_flaw(picture.image)


class Sight:
    """The examination of a case's pictures."""

    def __init__(self, model: MultimodalModel, inquiry: Inquiry) -> None:
        self._model = model
        self._inquiry = inquiry
        self._pictures = inquiry.case.pictures

    @cached_property
    def _reads_print(self) -> bool:
        """Whether the question is about print, and an overview shows that there is some."""
        if self._inquiry.kind.read < _READING:
            return False
        probe = brief("Are there any words or numbers written in the image?", YES_NO)
        overview = view_of(self._model, self._pictures, detailed=False)
        return bool(self._model.score(overview, [("", probe)])[0][0] > math.log(0.2))

    @cached_property
    def view(self) -> View:
        """The pictures, at the resolution that the question needs."""
        return view_of(self._model, self._pictures, detailed=self._reads_print)

    def propose(self, claimed: Sequence[str]) -> list[str]:
        """Return the branches' own short answers, the media's first."""
        answers = own_answers(self._model, self.view, self._inquiry)
        return [*answers, "1"] if canonical(answers[0]) == "0" else answers

    def testify(self, candidates: Sequence[str]) -> Testimony:
        """Score the candidates in every branch."""
        branches = score_branches(self._model, self.view, self._inquiry, candidates)
        is_zero = np.array([canonical(candidate) == "0" for candidate in candidates])
        seen = np.array(branches["reference"])
        if (plain := self._inquiry.plain_count) and is_numeric(candidates):
            seen = (seen + self._model.score(self.view, [("", brief(plain, candidates))])[0]) / 2
        support = tuple(log_softmax(seen - _ZERO_BIAS * is_zero).tolist())
        kind = self._inquiry.kind
        return Testimony(
            modality="image",
            branches=branches,
            support=support,
            media=tuple(dict.fromkeys(picture.origin.digest for picture in self._pictures)),
            relevance=kind.seen + kind.anything + kind.read * self._reads_print,
            flaw=self._flaw(candidates[best(support)]),
        )

    def joint(
        self, contexts: Sequence[str], candidates: Sequence[str], *, with_media: bool = True
    ) -> list[Scores]:
        """Score the joint branch under other contexts, or the text-only one."""
        view = self.view if with_media else NO_MEDIA
        return score_contexts(self._model, view, self._inquiry, contexts, candidates)

    def _flaw(self, answer: str) -> str | None:
        flaws = list(map(_flaw_of, self._pictures))
        frames = [picture.at for picture in self._pictures if picture.at is not None]
        if is_absence(answer):
            if any(later - earlier > _FRAME_GAP for earlier, later in pairwise(frames)):
                return "only sampled frames of the video were seen"
        elif (frames or canonical(answer) == "yes") and None in flaws:
            return None  # One good picture can show that something is there.
        return next(filter(None, flaws), None)
