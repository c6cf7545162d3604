"""Whether text is in another language than English, the only one that the readers know."""

import re
from functools import cache
from typing import Any

from arbiter.witnesses.text.embedder import Embedder

OBSTACLE = "some of the text is not in English"

_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = re.compile(
    r"\b(?:the|and|there|this|that|with|what|which|how|not|you|it|from|has|have|were|does)\b",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[\w .-]{1,30}[:=] ?\S+(?: \S+){0,2}", re.ASCII)
_NOT_LATIN = re.compile(r"[^\W\d_\0-\u024f]{2}")
_SURELY_NOT = 0.06


def is_foreign(text: str, embedder: Embedder) -> bool:
    """Tell so only if it is plain: names, codes and short fields belong to no language."""
    if _ENGLISH.search(text) or _FIELD.fullmatch(text):
        return False
    words = [w for at, w in enumerate(_WORD.findall(text)) if not at or not w[0].isupper()]
    if any(map(_NOT_LATIN.search, words)):
        return True
    if len(words) < 3 or all(map(embedder.knows, words)):
        return False
    return bool(dict(_identifier().rank(text))["en"] < _SURELY_NOT)


@cache
def _identifier() -> Any:
    """It takes half a second to load, which English text seldom calls for."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(
        [
            "en",
            "de",
            "fr",
            "es",
            "it",
            "pt",
            "nl",
            "pl",
            "sv",
            "da",
            "cs",
            "ro",
            "hu",
            "fi",
            "tr",
            "id",
            "vi",
        ]
    )
    return identifier
