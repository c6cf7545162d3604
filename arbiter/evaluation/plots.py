"""The evaluation's figures."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arbiter.evaluation.diagnosis import PAPER_SPEARMAN, Diagnosis
from arbiter.evaluation.metrics import BUDGET, frontier
from arbiter.evaluation.summary import CONFLICT_KINDS, Summary

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_WIDEST_DROP = 20


def margin_scatter(summary: Summary) -> Figure:
    """Each conflict row, by the right answer's lead without and with the context."""
    figure = Figure(figsize=(7, 4.8), layout="constrained")
    axes = figure.subplots()
    for kind, colour, marker in zip(CONFLICT_KINDS, _COLOURS, "ox^", strict=False):
        rows = [r for r in summary.conflicts if r.kind == kind]
        points = [(r.reference, r.joint) for r in rows if r.reference is not None]
        x, y = zip(*points, strict=True) if points else ((), ())
        axes.scatter(x, y, 18, colour, marker=marker, alpha=0.7, label=f"{kind} ({len(rows)})")
    axes.axhline(0, color="#999999", linewidth=0.8)
    axes.axvline(0, color="#999999", linewidth=0.8)
    _label(axes, "Right answer's lead, media alone (log-odds)", "Its lead with the false note")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def frontiers(summary: Summary) -> Figure:
    """The best conflict gain that each rule offers for each drop."""
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    plain, strict = figure.subplots(1, 2, sharey=True)
    guarded = list(summary.rules.items())[1:]
    for axes, measure in ((plain, "drop"), (strict, "strict_drop")):
        axes.axvspan(0, BUDGET, color="#eeeeee")
        for rank, ((name, result), colour) in enumerate(zip(guarded, _COLOURS, strict=False)):
            steps = frontier([(getattr(point, measure), point.gain) for point in result.sweep])
            drops, gains = zip(*steps, (100, steps[-1][1]), strict=True)
            label = name if axes is plain else None
            width = 2.6 if rank == 0 else 1.4
            axes.step(
                drops, gains, colour, where="post", label=label, linewidth=width, zorder=9 - rank
            )
        axes.set_xlim(0, _WIDEST_DROP)
        axes.set_xticks(range(0, _WIDEST_DROP + 1, 5))
    _label(plain, "Drop on faithful rows (points)", "Gain on conflict rows (points)")
    _label(strict, "Worst drop: faithful, context_only, text_right", "")
    figure.legend(loc="outside upper center", ncols=7, frameon=False)
    return figure


def patching(diagnosis: Diagnosis) -> Figure:
    """The effect by layer and site, and how it ranks with the output scores."""
    figure = Figure(figsize=(13, 4), layout="constrained")
    effect, correlation, scatter = figure.subplots(1, 3)
    for (site, means), colour in zip(diagnosis.mean_effect.items(), _COLOURS, strict=False):
        effect.plot(diagnosis.layers, means, "o-", color=colour, label=site)
    effect.legend(frameon=False)
    _label(effect, "Layer patched", "Mean shift to the right answer (log-odds)")
    values = [float("nan") if value is None else value for value in diagnosis.spearman_by_layer]
    correlation.plot(diagnosis.layers, values, "o-", color=_COLOURS[0], label="answer position")
    correlation.axhline(PAPER_SPEARMAN, color="#999999", linestyle="--", label="the paper")
    correlation.legend(frameon=False, loc="lower right")
    _label(correlation, "Layer patched", "Spearman correlation with $s_A - s_J$")
    scatter.scatter(diagnosis.gaps, diagnosis.headline_effects, 18, _COLOURS[0])
    _label(scatter, "$s_A - s_J$", f"Shift from patching layer {diagnosis.headline_layer}")
    return figure


def _label(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
