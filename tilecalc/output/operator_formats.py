"""The formats in which sweeps of operators are written."""

import json
from collections.abc import Callable, Sequence

from rich.text import Text

from tilecalc.output.operator_ci import CI_FORMATS, Verdicts, of_sweep
from tilecalc.output.operator_sweep import render_sweeps, sweeps_document
from tilecalc.results.operator_sweep import OperatorSweeps


def _page(swept: OperatorSweeps) -> bytes:
    from tilecalc.output.html import render_sweeps_html

    return render_sweeps_html(swept).encode()


SWEEP_FORMATS: dict[str, Callable[[OperatorSweeps], str | bytes | Text]] = {
    "text": render_sweeps,
    "html": _page,
    "json": lambda swept: json.dumps(sweeps_document(swept), indent=2) + "\n",
}


def _for_ci(write: Callable[[Sequence[Verdicts]], str]) -> Callable[[OperatorSweeps], str]:
    return lambda swept: write([of_sweep(sweep) for sweep in swept.sweeps])


SWEEP_FORMATS |= {name: _for_ci(write) for name, write in CI_FORMATS.items()}
