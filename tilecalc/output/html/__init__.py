"""The HTML report: one page that needs no network, and whose size does not follow the tensor's."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from tilecalc.errors import counted
from tilecalc.model.kernel.layout import entries
from tilecalc.model.kernel.movement import COPY_COST_BYTES
from tilecalc.output import describe
from tilecalc.output.html.frame import percent
from tilecalc.output.html.lanes import lane_groups
from tilecalc.output.html.marks import Marker, glyph, overruns
from tilecalc.output.html.panels import COLOURS
from tilecalc.output.html.tensor import hover_data, pictures
from tilecalc.output.html.ub import ub_pictures
from tilecalc.results.report import Report, details

__all__ = ["render_html"]


def render_html(report: Report) -> str:
    facts, marker = details(report), Marker(report.findings)
    drawn: dict[str, Any] = {}
    if schedule := facts.schedule:
        drawn = {
            "overruns": list(overruns(schedule, marker)),
            "pictures": pictures(schedule, marker),
            "lane_groups": lane_groups(schedule, marker),
            "ub_pictures": ub_pictures(schedule, marker),
            "hover_data": hover_data(schedule),
        }
    return _template().render(report=report, facts=facts, work=facts.work, links=marker.links, **drawn)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(grouped="{:,}".format, percent=percent, counted=counted, glyph=glyph, entries=entries)
    style, script = (
        Markup((files(__name__) / "templates" / name).read_text(encoding="utf-8")) for name in ("page.css", "page.js")
    )
    environment.globals.update(
        describe=describe, style=style, script=script, colours=COLOURS, copy_cost_bytes=COPY_COST_BYTES
    )
    return environment.get_template("page.html.j2")
