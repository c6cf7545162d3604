"""`arbiter audit export`."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from arbiter.cli import options
from arbiter.errors import InputError

_BY_ENDING = {".csv": "csv", ".zip": "bundle"}
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".tsv", ".pdf")
_NEEDS = {
    "cases": "reviewed, but with no media kept, or no right answer settled",
    "field-cases": "reviewed, but with no media kept, or no claim settled",
    "pairs": "with no repair that stands, or no media kept",
}


def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    form: Annotated[
        Literal["jsonl", "csv", "bundle", "cases", "field-cases", "pairs"] | None,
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
    from arbiter.audit import bundle, export
    from arbiter.audit.log import AuditLog
    from arbiter.cli.files import spare_the_log
    from arbiter.cli.selection import selection
    from arbiter.support.files import write_whole

    log, kind = AuditLog(audit, create=False), _format_of(output, form)
    if output:
        spare_the_log(log, output)
    wanted = selection(log, outcome, subject, policy, since, until)
    wanted = replace(wanted, reviewed=kind.endswith("cases"))
    plain = {"jsonl": export.write_jsonl, "csv": export.write_csv, "bundle": bundle.write_bundle}
    with write_whole(output) if output else nullcontext(sys.stdout.buffer) as file:
        if output and kind in _NEEDS:
            with_media = {
                "cases": export.write_cases,
                "field-cases": export.write_field_cases,
                "pairs": export.write_pairs,
            }[kind]
            count = with_media(log, wanted, file, output.with_name(f"{output.stem}-media"))
        else:
            count = plain[kind](log, wanted, file)

    bounds = (("from", since), ("before", until))
    period = "".join(f" {word} {at:%Y-%m-%d %H:%M} UTC" for word, at in bounds if at)
    print(f"Exported {count:,} decisions{period}.", file=sys.stderr)
    if erased := log.count_erased(wanted):
        print(f"Left out: {erased:,} erased.", file=sys.stderr)
    if kind in _NEEDS and (unfit := log.count(wanted) - count):
        print(f"Left out: {unfit:,} {_NEEDS[kind]}.", file=sys.stderr)


def _format_of(output: Path | None, form: str | None) -> str:
    ending = output.suffix.lower() if output else ""
    kind = form or _BY_ENDING.get(ending, "jsonl")
    if output is None and kind not in ("jsonl", "csv"):
        raise InputError(f"The {kind} format needs --output.")
    if ending in _SPREADSHEETS or _BY_ENDING.get(ending, kind) != kind:
        raise InputError(
            f"{output} would not be a {ending} file. Spreadsheets open .csv; a bundle is a .zip, "
            "and the other formats are .jsonl."
        )
    return kind
