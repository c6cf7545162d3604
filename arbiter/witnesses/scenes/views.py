"""Pictures as an image-language model is shown them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import ImageOps
from PIL.Image import Image

from arbiter.case import Picture
from arbiter.intake.images import shrunk
from arbiter.witnesses.multimodal.model import MultimodalModel, View
from arbiter.witnesses.multimodal.prompts import yes_or_no

_OVERVIEW_EDGE = 768  # For processors that size their input by the image.
_MOST_TILES = 64
_KINDS = (
    yes_or_no("Is this image mostly text?"),
    yes_or_no("Is this a photo of people, animals, objects or a place?"),
)
_DOCUMENT = 3.0  # Log-odds.


def is_mostly_print(model: MultimodalModel, picture: Picture) -> bool:
    """Tell a document from a scene that has some print in it."""
    view = view_of(model, [picture], detailed=False)
    text, photo = model.score(view, [("", form) for form in _KINDS])
    return bool(text[0] - text[1] - (photo[0] - photo[1]) > _DOCUMENT)


def view_of(model: MultimodalModel, pictures: Sequence[Picture], *, detailed: bool) -> View:
    """Show each picture as one tile or, if `detailed`, at its own resolution."""
    images = [
        shrunk(picture.legible())
        if detailed and picture.origin.kind == "document"
        else picture.image
        for picture in pictures
    ]
    edge = max(max(image.size) for image in images)
    options: dict[str, object] = {}
    if tile := getattr(model.processor.image_processor, "max_image_size", None):
        room = max(1, math.isqrt(_MOST_TILES // len(images)))
        across = min(math.ceil(edge / tile["longest_edge"]), room) if detailed else 1
        edge = across * tile["longest_edge"]
        options = {"do_image_splitting": across > 1, "size": {"longest_edge": edge}}
    elif not detailed:
        edge = min(edge, _OVERVIEW_EDGE)
    key = (edge, *(picture.key for picture in pictures))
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
