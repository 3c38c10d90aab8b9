"""Plan tilings for Ascend NPU vector operators, and check operator source on a CPU.

The names in `__all__` are the whole public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tilecalc.api import plan, verify
    from tilecalc.errors import InputError, TilecalcError
    from tilecalc.formula.planning.report import FormulaReport
    from tilecalc.results.findings import Finding
    from tilecalc.results.report import Report
    from tilecalc.results.run_report import RunReport
    from tilecalc.results.tuning import TuneReport
    from tilecalc.run_api import run
    from tilecalc.spec.case import Case
    from tilecalc.tune_api import tune

__version__ = "0.3.0"
__all__ = [
    "Case",
    "Finding",
    "FormulaReport",
    "InputError",
    "Report",
    "RunReport",
    "TilecalcError",
    "TuneReport",
    "plan",
    "run",
    "tune",
    "verify",
]

_HOMES = {
    "Case": "spec.case",
    "Finding": "results.findings",
    "FormulaReport": "formula.planning.report",
    "InputError": "errors",
    "Report": "results.report",
    "RunReport": "results.run_report",
    "TilecalcError": "errors",
    "TuneReport": "results.tuning",
    "plan": "api",
    "run": "run_api",
    "tune": "tune_api",
    "verify": "api",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `tilecalc --help` does not pay for pydantic.
    if name not in _HOMES:
        raise AttributeError(f"module 'tilecalc' has no attribute {name!r}")
    return getattr(import_module(f"tilecalc.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
