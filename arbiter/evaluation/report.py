"""One self-contained HTML page about an evaluation."""

import base64
import io

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from arbiter.evaluation import plots
from arbiter.evaluation.field import FieldSummary
from arbiter.evaluation.summary import Summary

_PAGES = Environment(
    loader=PackageLoader("arbiter.evaluation", "."), autoescape=True, undefined=StrictUndefined
)


def field_report(summary: FieldSummary, title: str) -> str:
    """Return the page on field cases."""
    return _PAGES.get_template("field_report.html").render(title=title, summary=summary)


def html_report(summary: Summary, title: str) -> str:
    """Return the page. All text from the cases is escaped, and nothing is fetched."""
    has_sweep = bool(summary.rules["Arbiter"].sweep)
    return _PAGES.get_template("report.html").render(
        title=title,
        summary=summary,
        scatter=_inline(plots.margin_scatter(summary)) if summary.conflicts else None,
        frontiers=_inline(plots.frontiers(summary)) if has_sweep else None,
    )


def _inline(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
