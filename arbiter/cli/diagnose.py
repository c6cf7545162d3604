"""`arbiter diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

from arbiter.cli import options
from arbiter.errors import InputError


def diagnose(
    cases: options.Cases,
    policy: options.Policy = "default",
    media: options.MediaFolder = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The plot: a PNG, SVG or PDF file.")
    ] = Path("arbiter-diagnosis.png"),
    limit: Annotated[int, typer.Option(min=3, help="How many conflict rows to patch.")] = 24,
    layers: Annotated[int, typer.Option(min=1, help="How many evenly spaced layers.")] = 8,
    context_first: Annotated[
        bool, typer.Option("--context-first", help="Put the context ahead of the media.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Find where inside the model the text overrides the media, by activation patching."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from arbiter import load_policy
    from arbiter.cli.display import print_json
    from arbiter.cli.files import check_writable, progress, writing
    from arbiter.evaluation import diagnosis, plots
    from arbiter.evaluation.case_files import read_cases

    loaded = load_policy(policy)
    rows = read_cases(cases, loaded.limits, media)
    check_writable(output, cases)
    if output.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{output} must end in .png, .svg or .pdf.")
    found = diagnosis.diagnose(
        rows, loaded, limit=limit, layers=layers, context_first=context_first, progress=progress
    )
    with writing(output):
        plots.patching(found).savefig(output, dpi=110)
    if as_json:
        print_json(found)
        return

    def shown(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    print(f"{found.rows} conflict rows; the share of their {found.reversals} reversals restored:")
    table = Table("layer", *found.restored, "Spearman", box=box.SIMPLE_HEAD, pad_edge=False)
    for index, layer in enumerate(found.layers):
        shares = (shown(by_layer[index], ".0%") for by_layer in found.restored.values())
        table.add_row(str(layer), *shares, shown(found.spearman_by_layer[index], ".2f"))
    Console().print(table)
    print(
        f"Spearman with s_A - s_J at layer {found.headline_layer}: {shown(found.spearman, '.2f')} "
        f"(the paper: {diagnosis.PAPER_SPEARMAN}). Plot: {output}"
    )
