"""`arbiter check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from arbiter.cli import options
from arbiter.errors import InputError
from arbiter.support.lifetime import expect_one_decision

NOT_BORNE_OUT = 1


def check(
    media: options.MediaFiles,
    context: Annotated[
        list[Path],
        typer.Option(
            "--context", "-c", metavar="FILE", help="A note or record; - reads stdin. Repeatable."
        ),
    ],
    source: options.Source = "context",
    subject: options.About = None,
    policy: options.Policy = "default",
    audit: options.Audit = None,
    as_json: options.Json = False,
) -> None:
    """Check each claim in a note or record against media.

    The exit status is 1 if a claim is contradicted or could not be checked, or a tool is held.
    """
    expect_one_decision()
    from arbiter import Arbiter, Context, Outcome
    from arbiter.cli.display import print_json, show_report
    from arbiter.intake.tables import read_text

    passages = [
        Context(sys.stdin.read() if str(p) == "-" else read_text(p), source) for p in context
    ]
    if not any(passage.text.strip() for passage in passages):
        raise InputError("The context is empty.")
    with Arbiter(policy, audit) as arbiter:
        report = arbiter.check(media, passages, subject)
    if as_json:
        print_json(report.to_dict())
    else:
        show_report(report)
    is_held = any(decision.holds for decision in report)
    if is_held or report.outcome.is_conflict or report.outcome is Outcome.UNCHECKED:
        raise typer.Exit(NOT_BORNE_OUT)
