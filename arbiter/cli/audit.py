"""`arbiter audit`."""

from typing import Annotated

import typer

from arbiter.cli import options
from arbiter.decision import Outcome

app = typer.Typer(help="Read the log of decisions.", no_args_is_help=True)


@app.command("list")
def list_decisions(
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many to show.")] = 20,
    outcome: Annotated[
        Outcome | None, typer.Option(case_sensitive=False, help="Only these.")
    ] = None,
    subject: Annotated[str | None, typer.Option(help="Only this subject's.")] = None,
    audit: options.Audit = None,
    as_json: options.Json = False,
) -> None:
    """List the latest decisions, newest first."""
    from arbiter import AuditLog
    from arbiter.cli.display import print_json, show_list

    records = AuditLog(audit, create=False).recent(limit, outcome=outcome, subject=subject)
    if as_json:
        print_json([record.decision for record in records])
    else:
        show_list(records)


@app.command()
def show(
    decision_id: Annotated[
        str, typer.Argument(metavar="ID", help="An id, or its first characters.")
    ],
    audit: options.Audit = None,
    as_json: options.Json = False,
) -> None:
    """Show one decision with what it was made from."""
    from arbiter import AuditLog
    from arbiter.cli.display import print_json, show_record

    record = AuditLog(audit, create=False).get(decision_id)
    if as_json:
        print_json(record)
    else:
        show_record(record)
