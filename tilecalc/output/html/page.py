"""What every page stands on. A page's template extends page.html.j2, and takes its parts from the macros beside it."""

from functools import cache
from importlib.resources import files
from pathlib import PurePath
from typing import Any, NamedTuple

from jinja2 import Environment
from markupsafe import Markup

from tilecalc.errors import counted, printable
from tilecalc.output.estimate_text import costliest_lines, limit_text, other_times
from tilecalc.output.html.core_names import named_cores
from tilecalc.output.html.excerpts import excerpts_of
from tilecalc.output.html.frame import percent
from tilecalc.output.html.marks import glyph
from tilecalc.output.html.panels import COLOURS
from tilecalc.output.templating import environment_for
from tilecalc.output.terminal import GLUE
from tilecalc.results.judgement import Judgement
from tilecalc.spec.shapes import format_shape
from tilecalc.timing.estimate import time_text


class Banner(NamedTuple):
    """The verdict at the top of a page."""

    word: str
    # "ok", or a severity.
    look: str
    remark: str = ""


def banner_for(report: Judgement, strict: bool) -> Banner:
    severities = {finding.severity for finding in report.findings}
    if "error" in severities:
        return Banner("FAILED", "error")
    if not report.ok:
        return Banner("NOT JUDGED", "note", report.skip_reason or "")
    if "warning" not in severities:
        return Banner("OK", "ok")
    return Banner("FAILED", "error", "With --strict, a warning fails.") if strict else Banner("OK", "warning")


def render_page(template: str, banner: Banner, command: str, **values: Any) -> str:
    page = _environment().get_template(template).render(banner=banner, command=printable(command), **values)
    # A file's name need not be valid Unicode.
    return page.encode(errors="backslashreplace").decode()


def _included(name: str) -> Markup:
    """One of our own style sheets or scripts, as it is."""
    return Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = environment_for("tilecalc.output.html", autoescape=True)
    environment.filters.update(grouped="{:,}".format, percent=percent, counted=counted, glyph=glyph, shape=format_shape)
    environment.filters.update(
        excerpts=excerpts_of,
        named_cores=named_cores,
        time=time_text,
        file_name=lambda path: PurePath(path).name,
        limit_text=limit_text,
        other_times=other_times,
        costliest_lines=costliest_lines,
    )
    # A no-break space is what keeps a number with its unit.
    environment.filters["printable"] = lambda value: GLUE.join(map(printable, str(value).split(GLUE)))
    environment.globals.update(included=_included, colours=COLOURS)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
