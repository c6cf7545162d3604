"""`arbiter audit`."""

import getpass
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arbiter.cli import options

if TYPE_CHECKING:
    from arbiter import AuditLog, Erasure

app = typer.Typer(help="Read, prove, export and erase the log of decisions.", no_args_is_help=True)

By = Annotated[str | None, typer.Option(help="Who does it, for the log. Default: your user name.")]


@app.command("list")
def list_decisions(
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many to show.")] = 20,
    outcome: options.OfOutcome = None,
    subject: options.Subject = None,
    policy: options.OfPolicy = None,
    since: options.Since = None,
    waiting: Annotated[
        bool, typer.Option("--waiting", help="Only those that wait for review.")
    ] = False,
    audit: options.Audit = None,
    as_json: options.Json = False,
) -> None:
    """List the latest decisions, newest first."""
    from arbiter import AuditLog
    from arbiter.cli.display import print_json, show_list

    records = AuditLog(audit, create=False).recent(
        limit, outcome=outcome, subject=subject, policy=policy, since=since, waiting=waiting
    )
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

    log = AuditLog(audit, create=False)
    record = log.get(decision_id)
    reviews = log.reviews(record.decision.id)
    if as_json:
        print_json(vars(record) | {"reviews": reviews})
    else:
        show_record(record, reviews)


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
    from arbiter.cli.files import writing

    log = AuditLog(audit, create=False)
    _spare_the_log(log, output)
    if not (result := log.verify()).ok:
        show_verification(result)
        raise typer.Exit(1)
    signed = log.checkpoint()
    if output:
        with writing(output):
            append_to(output, signed)
    print(signed.line(), end="")


@app.command()
def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    form: Annotated[
        Literal["jsonl", "csv", "bundle", "cases", "pairs"] | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Default: by the file's ending (.csv, .zip), or jsonl.",
        ),
    ] = None,
    outcome: options.OfOutcome = None,
    subject: options.Subject = None,
    policy: options.OfPolicy = None,
    since: options.Since = None,
    until: options.Until = None,
    audit: options.Audit = None,
) -> None:
    """Write decisions as records, a table, signed evidence, reviewed cases or preference pairs."""
    from arbiter import AuditLog, InputError
    from arbiter.audit import bundle, export
    from arbiter.audit.queries import Filter
    from arbiter.files import write_whole

    log = AuditLog(audit, create=False)
    _spare_the_log(log, output)
    kind = form or {".csv": "csv", ".zip": "bundle"}.get(
        output.suffix.lower() if output else "", "jsonl"
    )
    if output is None and kind not in ("jsonl", "csv"):
        raise InputError(f"The {kind} format needs --output.")
    wanted = Filter(
        outcome=outcome,
        subject=subject,
        policy=policy,
        since=since,
        until=until,
        reviewed=kind == "cases",
    )
    with write_whole(output) if output else nullcontext(sys.stdout.buffer) as file:
        if output and kind in ("cases", "pairs"):
            with_media = export.write_cases if kind == "cases" else export.write_pairs
            count = with_media(log, wanted, file, output.with_name(f"{output.stem}-media"))
        else:
            writers = {
                "jsonl": export.write_jsonl,
                "csv": export.write_csv,
                "bundle": bundle.write_bundle,
            }
            count = writers[kind](log, wanted, file)
    print(f"Exported {count:,} decisions.", file=sys.stderr)


@app.command()
def erase(
    subject: Annotated[str | None, typer.Argument(help="Exactly as the records give it.")] = None,
    named: Annotated[str | None, typer.Option("--subject", help="The same, as an option.")] = None,
    by: By = None,
    audit: options.Audit = None,
) -> None:
    """Remove one subject's text and media for good. Exit status 1 if there was none."""
    from arbiter import AuditLog, InputError

    if not (whose := subject or named):
        raise InputError("Name the subject to erase.")
    log = AuditLog(audit, create=False)
    erasure = log.erase(whose, by=by or getpass.getuser())
    _report(erasure, log)
    if not erasure.decisions:
        print(
            "No record has that subject (letter case and spaces "
            "count). Earlier erasures are complete."
        )
        raise typer.Exit(1)


@app.command()
def prune(
    policy: Annotated[
        str | None, typer.Option(help="Apply this policy's retention to its records.")
    ] = None,
    older_than: Annotated[
        str | None, typer.Option(help="Instead, erase all records past an age, such as 90d.")
    ] = None,
    by: By = None,
    audit: options.Audit = None,
) -> None:
    """Erase records past their retention: by default, as their own policies allow."""
    from arbiter import AuditLog, InputError, load_policy
    from arbiter.policy.rules import parse_retention

    log, name = AuditLog(audit, create=False), by or getpass.getuser()
    if older_than is None:
        _report(log.prune(load_policy(policy) if policy else None, by=name), log)
    elif policy:
        raise InputError("Give --policy or --older-than, not both.")
    else:
        try:
            age = parse_retention(older_than)
        except ValueError as error:
            raise InputError(f"--older-than: {error}.") from None
        _report(log.prune_older(age, by=name), log)


def _report(erasure: "Erasure", log: "AuditLog") -> None:
    log.close()
    print(f"Decisions erased: {erasure.decisions:,}. Backups and earlier exports are not reached.")
    if erasure.remnant:
        print(f"Not finished: the content is deleted, but could be recovered. {erasure.remnant}")
        raise typer.Exit(1)


def _spare_the_log(log: "AuditLog", output: Path | None) -> None:
    from arbiter import InputError
    from arbiter.audit.checkpoints import key_path
    from arbiter.server.access import access_file

    own = [
        key_path(),
        access_file(),
        log.checkpoint_file,
        *(Path(log.location + end) for end in ("", "-wal", "-shm")),
    ]
    if output and output.resolve() in [path.resolve() for path in own]:
        raise InputError(f"{output} holds the log or its keys; name another file.")
