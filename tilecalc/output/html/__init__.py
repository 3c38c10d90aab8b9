"""HTML reports: each is one page that needs no network, and whose size does not follow the tensor's."""

from tilecalc.output.html.plan import render_plan_html
from tilecalc.output.html.run import render_run_html
from tilecalc.output.html.sweep import render_scheme_sweep_html, render_sweeps_html

__all__ = ["render_plan_html", "render_run_html", "render_scheme_sweep_html", "render_sweeps_html"]
