"""How large a request may be."""

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from arbiter.errors import LimitError

MEGABYTE = 1_000_000


class Limits(BaseModel):
    """A policy's `limits`. A request past one is refused before it is decoded."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    image_megabytes: PositiveFloat = 50
    image_megapixels: PositiveFloat = 100
    pages: PositiveInt = 100
    page_seconds: PositiveFloat = 5
    recording_megabytes: PositiveFloat = 500
    recording_hours: PositiveFloat = 2
    channels: PositiveInt = 8
    fetch_seconds: PositiveFloat = 20
    media: PositiveInt = 32
    text_megabytes: PositiveFloat = 1
    questions: PositiveInt = 32
    statements: PositiveInt = 256
    sentences: PositiveInt = 1024
    question_characters: PositiveInt = 2000
    choices: PositiveInt = 256
    choice_characters: PositiveInt = 300

    def check(self, name: str, amount: float, what: str) -> None:
        """Raise `LimitError` if `amount` is past the limit called `name`."""
        if amount > (limit := getattr(self, name)):
            raise LimitError(
                f"{what} is past the limit: limits.{name} is {limit:g}, got {amount:.7g}."
            )
