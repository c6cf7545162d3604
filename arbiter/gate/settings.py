"""A policy's `gate` section."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

type Bar = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class GateSettings(BaseModel):
    """Which rule decides, and its thresholds. Margins are in log-odds."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
    )

    rule: Literal["arbiter", "gacl"] = "arbiter"
    bar: float = Field(default=0.6, ge=0)
    """The media's lead over a claim that overrules a normal source; half, a low one."""
    bars: Mapping[str, Bar] = {}
    """The bar for particular answers of the media's, in place of `bar` and `absence`."""
    absence: float = Field(default=0.25, ge=0)
    """Added to every bar when the media's answer is that something is not there."""
    overwhelming: float = Field(default=4.5, ge=0)
    """Added to the bar to overrule a highly trusted source."""
    unasked: float = Field(default=0.5, ge=0)
    """The media's lead from which it disputes a statement that no question is about."""
    sources_disagree: Literal["most_trusted", "newest", "media", "unresolved"] = "most_trusted"
    """What settles it when passages contradict each other as well as the media."""
    relevance: float = Field(default=0.5, ge=0, le=1)
    """Below this probability that the media can answer, the question is out of scope."""
    strength: float = Field(default=0.5, ge=0, alias="lambda")
    """GACL's lambda."""
    tau: float = Field(default=0.5, gt=0)
    """GACL's tau."""

    @field_validator("rule", "sources_disagree", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.lower() if isinstance(word, str) else word
