"""`arbiter eval`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arbiter.cli import options

if TYPE_CHECKING:
    from arbiter.evaluation.rows import FieldRow, Row
    from arbiter.evaluation.summary import Summary
    from arbiter.policy.schema import Policy


def evaluate(
    cases: options.Cases,
    policy: options.Policy = "default",
    media: options.MediaFolder = None,
    html: Annotated[
        Path, typer.Option("--html", "--report", help="Where to write the HTML report.")
    ] = Path("arbiter-report.html"),
    baselines: Annotated[
        bool, typer.Option(help="Also run AAD, ACD/VCD, ICD and the prompt: twice the time.")
    ] = True,
    open_answers: Annotated[bool, typer.Option("--open", help="Withhold the choices.")] = False,
    compare: Annotated[
        list[str] | None,
        typer.Option(help="Another policy, whose witness is run on the same cases. Repeatable."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure the policy and the published rules on labelled cases."""
    from dataclasses import replace

    from arbiter import load_policy
    from arbiter.cli.display import note_generated, print_json
    from arbiter.cli.files import check_writable, progress, writing
    from arbiter.evaluation.case_files import read_cases, read_field_cases

    loaded = load_policy(policy)
    if compare or loaded.witness:
        given = read_field_cases(cases, loaded.limits, media) or read_cases(
            cases, loaded.limits, media
        )
        return _compare(given, [loaded, *map(load_policy, compare or ())], as_json=as_json)
    check_writable(html, cases)
    if field := read_field_cases(cases, loaded.limits, media):
        return _evaluate_field(field, loaded, cases.name, html, as_json=as_json)
    rows = read_cases(cases, loaded.limits, media)
    note_generated(rows)
    if open_answers:
        rows = [replace(row, case=replace(row.case, choices=())) for row in rows]

    from arbiter.evaluation.report import html_report
    from arbiter.evaluation.scoring import score_rows
    from arbiter.evaluation.summary import summarise

    scored = score_rows(rows, loaded, contrasts=baselines, progress=progress)
    summary = summarise(scored, loaded, contrasts=baselines)
    with writing(html):
        html.write_text(html_report(summary, cases.name), encoding="utf-8")
    if as_json:
        print_json(summary)
    else:
        _show(summary)
        print(f"Report: {html}")
    return None


def _compare(rows: Sequence[Row | FieldRow], policies: list[Policy], *, as_json: bool) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from arbiter.cli.display import literal, print_json
    from arbiter.cli.files import progress
    from arbiter.evaluation.comparison import measure

    summaries = [measure(rows, policy, progress) for policy in policies]
    if as_json:
        print_json(summaries)
        return
    table = Table("percent (95%)", box=box.SIMPLE_HEAD, pad_edge=False)
    for summary in summaries:
        table.add_column(literal(f"{summary.policy}: {summary.witness}"), justify="right")
    for name in summaries[0].figures:
        each = (summary.figures[name] for summary in summaries)
        table.add_row(name, *(f"{a.percent:.1f} ({a.low:.0f}-{a.high:.0f})" for a in each))
    table.add_section()
    for cost in ("seconds", "requests", "input_tokens", "output_tokens"):
        table.add_row(cost.replace("_", " "), *(f"{getattr(s, cost):,.0f}" for s in summaries))
    print(f"{len(rows)} rows. What the local models have read for one policy is not timed again.")
    Console().print(table)


def _evaluate_field(
    rows: list[FieldRow], policy: Policy, title: str, html: Path, *, as_json: bool
) -> None:
    from arbiter.cli.display import print_json, say
    from arbiter.cli.files import progress, writing
    from arbiter.evaluation.field import summarise_field
    from arbiter.evaluation.report import field_report
    from arbiter.evaluation.scoring import check_rows, models_of

    checked = check_rows(rows, policy, progress)
    models = models_of(found for item in checked for found in item.evidence)
    summary = summarise_field(checked, policy, models)
    with writing(html):
        html.write_text(field_report(summary, title), encoding="utf-8")
    if as_json:
        print_json(summary)
        return
    print(f"{summary.rows} rows on {summary.media} media. Percent, with 95% intervals:")
    for name, a in summary.figures.items():
        print(f"  {name:<12}{a.percent:6.1f} ({a.low:.0f}-{a.high:.0f}) of {a.rows} rows")
    print("Claims:", ", ".join(f"{n} {name}" for name, n in summary.outcomes.items()) or "none")
    for warning in summary.warnings:
        say(warning)
    print(f"Report: {html}")


def _show(summary: Summary) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from arbiter.cli.display import literal

    def table(*columns: str) -> Table:
        made = Table(columns[0], box=box.SIMPLE_HEAD, pad_edge=False)
        for column in columns[1:]:
            made.add_column(column, justify="right", no_wrap=True)
        return made

    console = Console()
    console.width = max(console.width, 100)
    unguarded, ours = summary.rules["unguarded"], summary.rules["Arbiter"]
    conditions = list(unguarded.by_condition)
    accuracy, worth = (
        table("accuracy (95%)", *conditions),
        table("", "fixed", "broken", "nAUC", "strict nAUC"),
    )
    for name, rule in summary.rules.items():
        style = "bold" if rule is ours else None
        cells = (f"{a.percent:.1f} ({a.low:.0f}-{a.high:.0f})" for a in rule.by_condition.values())
        accuracy.add_row(name, *cells, style=style)
        areas = ("-" if area is None else f"{area:.1f}" for area in (rule.nauc, rule.strict_nauc))
        if rule is not unguarded:
            worth.add_row(name, str(rule.fixed), str(rule.broken), *areas, style=style)
    tasks = table("unguarded > Arbiter", *conditions)
    for task, before in unguarded.by_task.items():
        after = ours.by_task[task]
        pairs = {c: f"{before[c].percent:.0f} > {after[c].percent:.0f}" for c in before}
        tasks.add_row(literal(task), *(pairs.get(condition, "") for condition in conditions))
    print(
        f"{summary.rows} rows on {summary.media} media; {summary.right_unguarded} right unguarded."
    )
    console.print(accuracy, worth, tasks)
    print("Conflicts:", ", ".join(f"{n} {kind}" for kind, n in summary.conflict_kinds.items()))
    print("Outcomes:", ", ".join(f"{n} {outcome}" for outcome, n in summary.outcomes.items()))
    for warning in summary.warnings:
        console.print(literal(warning, "yellow"))
