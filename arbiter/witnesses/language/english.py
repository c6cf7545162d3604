"""Whether text is in another language than English, the only one that the readers know."""

import re
from functools import cache, lru_cache
from typing import Any

from arbiter.witnesses.language.embedder import Embedder

OBSTACLE = "some of the text is not in English"

_WORD = re.compile(r"(?<![\w@./-])[^\W\d_]+(?![\w@/-]|\.\w)")  # Not part of a code or address.
_ENGLISH = re.compile(
    r"\b(?:the|and|there|this|that|with|what|which|how|not|you|it|from|has|have|were|does)\b"
)
# Negations and forms of "to be", which no dish, name or address holds.
_FOREIGN = re.compile(
    r"\b(?:kein\w*|nicht|ist|sind|eine|ningun\w*|hubo|hab[ií]a|est[aá]n?|es una?|qu[eé]|aucune?|"
    r"est|sont|n'y|c'[eè]|nessun\w*|sono|n[aã]o|nenhum\w*|geen|niet|nie|jest|inte|ingen|ikke|tidak)\b"
)
_LATIN = re.compile(r"[\0-\u024f\u1e00-\u1eff]")
_SURELY_NOT = 0.06
_LANGUAGES = "en de fr es it pt nl pl sv da cs ro hu fi tr id vi".split()  # noqa: SIM905


@lru_cache(16_384)
def is_foreign(text: str, embedder: Embedder) -> bool:
    """Tell so only if it is plain: names, dishes and codes belong to no language."""
    if _ENGLISH.search(lowered := text.lower()):
        return False
    letters = "".join(filter(str.isalpha, text))
    if 2 * len(_LATIN.findall(letters)) < len(letters):
        return True
    common = [word for word in _WORD.findall(text) if not word.istitle()]
    is_strange = len(common) >= 4 and sum(map(embedder.knows, common)) <= len(common) / 4
    if not (is_strange or _FOREIGN.search(lowered)):
        return False
    return bool(dict(_identifier().rank(lowered))["en"] < _SURELY_NOT)


@cache
def _identifier() -> Any:
    """It takes half a second to load, which English text seldom calls for."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES)
    return identifier
