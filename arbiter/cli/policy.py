"""`arbiter policy`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from arbiter.cli import options

app = typer.Typer(help="Write, check and try out policies.", no_args_is_help=True)

Policies = Annotated[
    list[str], typer.Argument(metavar="POLICY...", help="Shipped names or YAML files.")
]


@app.command()
def init(
    path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("policy.yaml"),
    like: Annotated[
        str | None, typer.Option("--from", help="Start from a copy of this shipped policy.")
    ] = None,
) -> None:
    """Write a commented policy with tests, and the schema that editors complete it from."""
    from arbiter.policy.writing import write_starter

    written = write_starter(path, like)
    print(f"Wrote {written}. Edit it, then run: arbiter policy test {written}")


@app.command()
def check(policies: Policies) -> None:
    """Say whether policies are valid. A mistake is reported with its file and line."""
    from arbiter import load_policy

    for name in policies:
        policy = load_policy(name)
        print(
            f"{name} is valid: revision {policy.revision}, {len(policy.sources)} source "
            f"rules, {len(policy.checks)} checks, {len(policy.tests)} tests."
        )


@app.command()
def test(policies: Policies) -> None:
    """Run the tests in policies. No model is loaded."""
    from arbiter import load_policy
    from arbiter.cli.display import say
    from arbiter.policy.self_test import run_tests

    is_failed = False
    for name in policies:
        results = run_tests(load_policy(name))
        for result in results:
            say(f"{'FAIL' if result.differences else 'pass'}  {result.name}")
            if result.differences:
                say(f"      {'; '.join(result.differences)}. {result.reason}")
        passed = sum(not result.differences for result in results)
        say(f"{name}: {passed} of {len(results)} passed." if results else f"{name} has no tests.")
        is_failed |= not results or passed < len(results)
    raise typer.Exit(is_failed)


@app.command()
def replay(
    policy: Annotated[str, typer.Argument(help="The policy to try.")],
    of: Annotated[
        str | None, typer.Option(help="Whose decisions. Default: its namesake's, or else all.")
    ] = None,
    since: options.Since = None,
    limit: Annotated[int, typer.Option(min=0, help="How many changes to list.")] = 20,
    audit: options.Audit = None,
    as_json: options.Json = False,
) -> None:
    """Show what a policy would change in the logged history, from stored scores and no model."""
    from arbiter import AuditLog, load_policy
    from arbiter.cli.display import print_json, say
    from arbiter.evaluation.replay import replay

    log, loaded = AuditLog(audit, create=False), load_policy(policy)
    result = replay(log, loaded, of=of, since=since, examples=limit)
    if as_json:
        print_json(result)
        return
    scope = f"made under {result.scope}" if result.scope else "of all policies"
    rest = f" {lost:,} more cannot be replayed." if (lost := result.not_replayable.total()) else ""
    say(f"Replayed {result.replayed:,} decisions {scope}: {result.changed:,} would change.{rest}")
    if loaded.mode == "shadow":
        say("These are its rulings. In shadow mode it would repair, hold and block nothing.")
    for transition, count in result.transitions.most_common():
        say(f"{count:>9,}  {transition}")
    for change in result.examples:
        say(
            f"\n{change.id[:8]}  {change.question}\n  {change.before.outcome} "
            f"-> {change.after.outcome}: {change.reason}"
        )
    for cause, count in result.not_replayable.most_common():
        say(f"\n{count:,} cannot be replayed: {cause}.")
    for name in result.unscored_checks:
        say(f"\nThe check {name} cannot be replayed: the log has no scores for it.")


@app.command()
def schema() -> None:
    """Print the JSON Schema of policy files."""
    from arbiter.policy.loading import json_schema

    print(json.dumps(json_schema(), indent=2))
