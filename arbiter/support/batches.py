"""Cutting a list of requests into batches whose work can be shared."""

from collections.abc import Callable, Iterable, Iterator

_MOST_ITEMS = 48
_MOST_MEDIA = 4  # They are held decoded all at once.


def batches[Item](
    items: Iterable[Item], media_of: Callable[[Item], object]
) -> Iterator[list[Item]]:
    """Yield the items in order, a few media at a time."""
    batch: list[Item] = []
    media: set[object] = set()
    for item in items:
        if len(batch) == _MOST_ITEMS or len(media | {media_of(item)}) > _MOST_MEDIA:
            yield batch
            batch, media = [], set()
        batch.append(item)
        media.add(media_of(item))
    if batch:
        yield batch
