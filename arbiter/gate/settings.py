"""A policy's `gate` section."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class GateSettings(BaseModel):
    """Which rule decides, and its thresholds. Margins are in log-odds."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
    )

    rule: Literal["arbiter", "gacl"] = "arbiter"
    bar: float = Field(default=0.6, ge=0)
    """The media's lead over a claim that overrules a normal source; half, a low one."""
    absence: float = Field(default=0.25, ge=0)
    """Added to every bar when the media's answer is that something is not there."""
    overwhelming: float = Field(default=4.5, ge=0)
    """Added to the bar to overrule a highly trusted source."""
    relevance: float = Field(default=0.5, ge=0, le=1)
    """Below this probability that the media can answer, the question is out of scope."""
    strength: float = Field(default=0.5, ge=0, alias="lambda")
    """GACL's lambda."""
    tau: float = Field(default=0.5, gt=0)
    """GACL's tau."""
