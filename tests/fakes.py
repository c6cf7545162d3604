"""Stand-ins for tests of logic and faults. End-to-end tests use the real models."""

import base64
import io
import math

from langchain_core.language_models.chat_models import BaseChatModel, generate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from PIL import Image

import arbiter
from arbiter import Claim, Evidence
from arbiter.claims.sentences import sentences
from arbiter.claims.values import YES_NO, named_in
from arbiter.testing import ScriptedWitness


def leaning(margin):
    """Scores for (yes, no) with `margin` in favour of yes."""
    return (-math.log1p(math.exp(-margin)), -math.log1p(math.exp(margin)))


def account(shown=8.0, joint=-3.0, **changes):
    branches = {"joint": leaning(joint), "reference": leaning(shown)}
    fields = {"modality": "image", "branches": branches, "support": leaning(shown)}
    return arbiter.Testimony(**fields | changes)


def claim(says="no", passage=0, confidence=0.99, quote="The gate is closed."):
    scores = leaning(6 if says == "yes" else -6)
    return Claim(passage=passage, quote=quote, scores=scores, confidence=confidence)


class GateWitness:
    """Sees an open gate; a sentence with "closed" claims no, and one with "open" claims yes."""

    def __init__(self, shown=8.0, before=None):
        self.shown, self.before, self.cases = shown, before, []

    def examine(self, case):
        if self.before:
            self.before()
        self.cases.append(case)
        claims = tuple(
            claim("no" if "closed" in part else "yes", index, quote=part)
            for index, passage in enumerate(case.passages)
            for part in sentences(passage.text)
            if "closed" in part or "open" in part
        )
        misled = any("closed" in found.quote for found in claims)
        media = tuple(origin.digest for origin in case.origins)
        testimony = account(self.shown, -3.0 if misled else 3.0, media=media)
        return Evidence(candidates=YES_NO, testimonies=(testimony,), claims=claims)

    def stance(self, text, question, candidates):
        return named_in(text, candidates)

    def check_claims(self, case, values=()):
        return []

    def read_request(self, text):
        return ScriptedWitness().read_request(text)

    def anticipate(self, cases):
        pass

    def warm(self):
        pass


class Credulous(BaseChatModel):
    """Says no whenever it reads "closed", and otherwise what it is told it sees."""

    sees: str = "Yes, open."
    requests: list = []  # noqa: RUF012 - pydantic copies it.

    @property
    def _llm_type(self):
        return "credulous"

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        self.requests.append(messages)
        is_misled = any("closed" in str(message.content) for message in messages)
        for word in ("No, shut." if is_misled else self.sees).partition(" "):
            yield ChatGenerationChunk(message=AIMessageChunk(word))
        usage = {"input_tokens": 10, "output_tokens": 3, "total_tokens": 13}
        yield ChatGenerationChunk(message=AIMessageChunk("", usage_metadata=usage))

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        return generate_from_stream(self._stream(messages))

    def bind_tools(self, tools, **kwargs):
        return self


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


PHOTO = encoded(Image.new("RGB", (8, 8), "teal"))


def block(media=PHOTO, kind="image"):
    mime = "image/png" if kind == "image" else "audio/wav"
    return {"type": kind, "base64": base64.b64encode(media).decode(), "mime_type": mime}


def text(words, **extras):
    return {"type": "text", "text": words} | ({"extras": extras} if extras else {})
