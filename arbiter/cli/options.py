"""Options that several commands share."""

from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import typer

from arbiter.decision import Outcome

Policy = Annotated[str, typer.Option(help="A shipped policy's name, or a YAML file.")]
Audit = Annotated[
    str | None,
    typer.Option(
        help="The log: a file or database URL. Default: ARBITER_AUDIT, or your data folder."
    ),
]
MediaFiles = Annotated[list[str], typer.Argument(help="Pictures, recordings or videos.")]
Source = Annotated[str, typer.Option(help="Where the passages come from.")]
About = Annotated[str | None, typer.Option(help="Whom or what the record is about.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Cases = Annotated[
    Path,
    typer.Argument(
        help="Questions or field cases, as JSON Lines or CSV; or MCR-Bench, ALME or MC2."
    ),
]
MediaFolder = Annotated[
    Path | None, typer.Option("--media", help="The folder of the media, if not the file's own.")
]


def moment(text: str, *, is_end: bool = False) -> datetime:
    """Read an age such as 7d, or a date or time: in UTC, unless it says otherwise."""
    from arbiter.claims.dates import parse_date
    from arbiter.policy.rules import parse_duration

    with suppress(ValueError):
        return datetime.now(UTC) - parse_duration(text.strip())
    try:
        parsed = parse_date(text)
        parsed += timedelta(days=is_end and ":" not in text and parsed.time() == time())
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise typer.BadParameter(f"{error}, or give an age such as 7d") from None


def last_moment(text: str) -> datetime:
    """`moment`, except that a date lasts to the end of its day."""
    return moment(text, is_end=True)


Since = Annotated[
    datetime | None,
    typer.Option(
        parser=moment, metavar="WHEN", help="From a date (2027-01-31), time or age (7d). In UTC."
    ),
]
Until = Annotated[
    datetime | None,
    typer.Option(parser=last_moment, metavar="WHEN", help="Up to a time, or the end of a date."),
]
Subject = Annotated[list[str] | None, typer.Option(help="Only this subject's. Repeatable.")]
OfPolicy = Annotated[str | None, typer.Option(help="Only those made under this policy's name.")]
OfOutcome = Annotated[
    list[Outcome] | None, typer.Option(case_sensitive=False, help="Only these. Repeatable.")
]
