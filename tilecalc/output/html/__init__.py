"""HTML reports: each is one page that needs no network, and whose size does not follow the tensor's."""

from tilecalc.output.html.plan import render_html

__all__ = ["render_html"]
