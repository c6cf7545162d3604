"""`/v1/decide`, and `/v1/witness`, which lends the server's models to a remote Arbiter."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import to_jsonable_python

from arbiter.case import Case, Context, Media
from arbiter.core import Arbiter
from arbiter.errors import InputError
from arbiter.guard.conversations import fetch_under
from arbiter.intake.attachments import Attachment
from arbiter.intake.request import checked_passages, text_case, with_media
from arbiter.support.text import encodable
from arbiter.wire.dialect import read_body


def _each(field: str) -> BeforeValidator:
    """Take one item or a list, and a bare string for an object with only `field`."""

    def listed(value: object) -> list[object]:
        items = value if isinstance(value, list) else [] if value is None else [value]
        return [{field: item} if isinstance(item, str) else item for item in items]

    return BeforeValidator(listed)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _File(_Strict):
    data: str
    """Base64, a data address or a web address."""
    source: str = "media"
    captured_at: datetime | None = None


class _Passage(_Strict):
    text: str
    source: str = "context"
    written_at: datetime | None = None


class _Question(_Strict):
    media: Annotated[list[_File], _each("data")] = []
    context: Annotated[list[_Passage], _each("text")] = []
    question: str | None = None
    choices: list[str] | None = None

    def files(self, arbiter: Arbiter) -> list[Media]:
        arbiter.policy.limits.check("media", len(self.media), "The number of media")
        fetch = partial(fetch_under, arbiter.policy)
        blocks = ({"url" if ":" in file.data[:8] else "base64": file.data} for file in self.media)
        return [
            Media(Attachment(block).content(fetch), file.source, captured_at=file.captured_at)
            for file, block in zip(self.media, blocks, strict=True)
        ]

    def passages(self) -> list[Context]:
        return [Context(p.text, p.source, written_at=p.written_at) for p in self.context]


class _DecideRequest(_Question):
    subject: str | None = None


class _WitnessRequest(_Question):
    task: Literal["examine", "check_claims", "read_request", "stance"]
    values: list[str] = []


def decide(arbiter: Arbiter, body: bytes) -> dict[str, Any]:
    """Return the decision on a question or, with none, the report on the context's claims."""
    request = _parsed(_DecideRequest, body)
    media, context = request.files(arbiter), request.passages()
    if request.question is None:
        return arbiter.check(media, context, request.subject).to_dict()
    return arbiter.decide(
        media, request.question, context, request.choices, request.subject
    ).to_dict()


def testify(arbiter: Arbiter, body: bytes) -> Any:
    """Return evidence. It is no decision, so the caller logs what it makes of it."""
    request, limits, witness = (
        _parsed(_WitnessRequest, body),
        arbiter.policy.limits,
        arbiter.witness,
    )
    if request.task in ("check_claims", "read_request"):
        case = Case(question="", passages=checked_passages(request.passages(), limits))
    else:
        case = text_case(request.question or "", request.passages(), request.choices, limits)
    values = [encodable(value) for value in request.values]
    text = "\n".join(passage.text for passage in case.passages)
    if request.task == "stance":
        return witness.stance(text, case.question, values)
    if request.task == "read_request":
        return to_jsonable_python(witness.read_request(text))
    if request.media or request.task == "check_claims":  # Claims can be read without any.
        case = with_media(case, request.files(arbiter), limits)
    return to_jsonable_python(
        witness.examine(case) if request.task == "examine" else witness.check_claims(case, values)
    )


def _parsed[Parsed: _Question](form: type[Parsed], body: bytes) -> Parsed:
    try:
        return form.model_validate(read_body(body))
    except ValidationError as error:
        mistake = error.errors(include_input=False)[0]
        if mistake["type"] == "extra_forbidden":
            raise InputError(
                f"The request has an unknown field; known: {', '.join(form.model_fields)}."
            ) from None
        raise InputError(f"{'.'.join(map(str, mistake['loc']))}: {mistake['msg']}.") from None
