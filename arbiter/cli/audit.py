"""`arbiter audit`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from arbiter.cli import erase, export, options

app = typer.Typer(help="Read, prove, export and erase the log of decisions.", no_args_is_help=True)
app.command()(export.export)
app.command()(erase.erase)
app.command()(erase.prune)


@app.command("list")
def list_decisions(
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many to show.")] = 20,
    outcome: options.OfOutcome = None,
    subject: options.Subject = None,
    policy: options.OfPolicy = None,
    since: options.Since = None,
    until: options.Until = None,
    waiting: Annotated[
        bool, typer.Option("--waiting", help="Only those that wait for review.")
    ] = False,
    audit: options.Audit = None,
    as_json: options.Json = False,
) -> None:
    """List the latest decisions, newest first."""
    from arbiter import AuditLog
    from arbiter.cli.display import print_json, show_list
    from arbiter.cli.selection import selection

    log = AuditLog(audit, create=False)
    wanted = replace(selection(log, outcome, subject, policy, since, until), waiting=waiting)
    records = [record for _, record in log.page(wanted, limit + 1)]
    if as_json:
        print_json([record.decision for record in records[:limit]])
    else:
        show_list(records[:limit])
    if len(records) > limit:
        print(f"These are the latest {limit}; --limit shows more.", file=sys.stderr)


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

    log = AuditLog(audit, create=False)
    record = log.get(decision_id)
    reviews = log.reviews(record.decision.id)
    if as_json:
        print_json(vars(record) | {"reviews": reviews})
    else:
        show_record(record, reviews, [each.decision.id for each in log.call(record.decision.id)])


@app.command()
def verify(
    checkpoint: Annotated[
        list[Path] | None, typer.Option(help="Checkpoints that were kept elsewhere. Repeatable.")
    ] = None,
    public_key: Annotated[
        list[str] | None, typer.Option(help="A signer to trust. Default: this machine's key.")
    ] = None,
    bundle: Annotated[
        Path | None, typer.Option(help="Check an evidence bundle, not the log.")
    ] = None,
    audit: options.Audit = None,
    as_json: options.Json = False,
) -> None:
    """Check that nothing was edited, removed, reordered or inserted. Exit status 1 if it was."""
    from arbiter import AuditLog
    from arbiter.audit.bundle import verify_bundle
    from arbiter.cli.display import print_json, show_verification

    if bundle:
        result = verify_bundle(bundle, public_key or (), checkpoint or ())
    else:
        result = AuditLog(audit, create=False).verify(checkpoint or (), public_key or ())
    if as_json:
        print_json(vars(result) | {"ok": result.ok})
    else:
        show_verification(result)
    raise typer.Exit(not result.ok)


@app.command()
def checkpoint(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also add it to this file.")
    ] = None,
    audit: options.Audit = None,
) -> None:
    """Verify the log, sign its end and print that line, to be kept somewhere else."""
    from arbiter import AuditLog
    from arbiter.audit.checkpoints import append_to
    from arbiter.cli.display import show_verification
    from arbiter.cli.files import check_writable, spare_the_log, writing

    log = AuditLog(audit, create=False)
    if output:
        spare_the_log(log, output)
        check_writable(output, log.checkpoint_file)  # A vault that is not mounted is no vault.
    if not (result := log.verify()).ok:
        show_verification(result)
        raise typer.Exit(1)
    signed = log.checkpoint()
    if output:
        with writing(output):
            append_to(output, signed)
    print(signed.line(), end="")


@app.command()
def backup(
    output: Annotated[Path, typer.Argument(help="A new SQLite file.")], audit: options.Audit = None
) -> None:
    """Copy the log while it is in use, and verify the copy. Exit status 1 if that fails."""
    from arbiter import AuditLog
    from arbiter.cli.display import show_verification

    log = AuditLog(audit, create=False)
    log.backup(output)
    copy = AuditLog(output, create=False)
    result = copy.verify()
    copy.close()
    show_verification(result)
    print(f"The copy is {output}. Keep {output}.checkpoints with it.")
    raise typer.Exit(not result.ok)


@app.command("key")
def public_key() -> None:
    """Print the public key that this machine signs with, to give to whoever will verify."""
    from arbiter import AuditError
    from arbiter.audit.checkpoints import own_public_key

    if (key := own_public_key()) is None:
        raise AuditError("This machine has no signing key yet; the first decision makes one.")
    print(key)
