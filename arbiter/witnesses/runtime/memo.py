"""Results that are computed in batches and remembered, up to a bound."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from cachetools import LRUCache


class Memo[Key: Hashable, Value]:
    """Use it within `running.held()`."""

    def __init__(self, size: int) -> None:
        self._recent: LRUCache[Key, Value] = LRUCache(size)

    def get(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Value]]
    ) -> list[Value]:
        """Return each key's value. Those not known are computed together, each once."""
        known = {key: self._recent[key] for key in keys if key in self._recent}
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            computed = dict(zip(new, compute(new), strict=True))
            self._recent.update(computed)
            known |= computed
        return [known[key] for key in keys]


def by_length[Key: Hashable, Value](
    items: Sequence[Key],
    length: Callable[[Key], int],
    room: int,
    compute: Callable[[list[Key]], Iterable[Value]],
) -> list[Value]:
    """Compute in batches of like length, at most `room` in all, so that little is padding."""
    batches: list[list[Key]] = []
    for item in sorted(items, key=length):
        size = length(item)
        is_full = not batches or size * (len(batches[-1]) + 1) > room
        if is_full or size > 1.3 * length(batches[-1][0]) + 60:
            batches.append([])
        batches[-1].append(item)
    found = {
        item: value for batch in batches for item, value in zip(batch, compute(batch), strict=True)
    }
    return [found[item] for item in items]
