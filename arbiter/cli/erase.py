"""`arbiter audit erase` and `prune`."""

import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from arbiter.cli import options
from arbiter.errors import InputError

if TYPE_CHECKING:
    from arbiter import Erasure

By = Annotated[str | None, typer.Option(help="Who does it, for the log. Default: your user name.")]


def erase(
    subject: Annotated[str | None, typer.Argument(help="As the records give it.")] = None,
    named: Annotated[str | None, typer.Option("--subject", help="The same, as an option.")] = None,
    finish: Annotated[
        bool, typer.Option("--finish", help="Only finish earlier erasures that could not be.")
    ] = False,
    by: By = None,
    audit: options.Audit = None,
) -> None:
    """Remove one subject's text and media for good. Exit status 1 if some may be left."""
    from arbiter import AuditLog
    from arbiter.cli.display import say

    if bool(whose := subject or named) == finish:
        raise InputError("Name the subject to erase, or give --finish.")
    log = AuditLog(audit, create=False)
    erasure = log.erase(whose, by=by or getpass.getuser()) if whose else log.finish_erasing()
    log.close()
    _report(erasure)
    if erasure.namesakes:
        say(f"Not erased, since their letter case differs: {', '.join(erasure.namesakes)}")
    elif whose and not erasure.decisions:
        print("No record has that subject.")
    raise typer.Exit(
        bool(erasure.remnant or erasure.namesakes or (whose and not erasure.decisions))
    )


def prune(
    policy: Annotated[
        str | None, typer.Option(help="Apply the retention of this policy file to its records.")
    ] = None,
    older_than: Annotated[
        str | None, typer.Option(help="Instead, erase all records past an age, such as 90d.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    by: By = None,
    audit: options.Audit = None,
) -> None:
    """Erase records past their retention: by default, as their own policies allow."""
    from arbiter import AuditLog, load_policy
    from arbiter.policy.rules import parse_retention

    if policy and older_than:
        raise InputError("Give --policy or --older-than, not both.")
    try:
        age = None if older_than is None else parse_retention(older_than)
    except ValueError as error:
        raise InputError(f"--older-than: {error}.") from None
    log, rule = AuditLog(audit, create=False), load_policy(policy) if policy else age
    if dry_run:
        expired, waiting = log.prunable(rule)
        print(f"Decisions that would be erased: {expired:,}, of which {waiting:,} wait for review.")
        return
    _report(erasure := log.prune(rule, by=by or getpass.getuser()))
    log.close()
    raise typer.Exit(bool(erasure.remnant))


def _report(erasure: Erasure) -> None:
    print(f"Decisions erased: {erasure.decisions:,}. Backups and earlier exports are not reached.")
    if erasure.beyond_reach:
        print(erasure.beyond_reach)
    if erasure.remnant:
        print(f"Not finished: the content is deleted, but could be recovered. {erasure.remnant}")
