"""The lines that sweeps reached, as an LCOV tracefile for coverage viewers."""

import os
from collections.abc import Iterable

from tilecalc.results.operator_sweep import OperatorSweep


def lcov_text(sweeps: Iterable[OperatorSweep]) -> str:
    """One record for each file. A line's count is the number of operators that reached it."""
    by_file: dict[str, dict[int, int]] = {}
    for sweep in sweeps:
        for (file, line), has_run in sweep.scope.coverage.by_line.items() if sweep.scope else ():
            counts = by_file.setdefault(os.path.abspath(file), {})
            counts[line] = counts.get(line, 0) + has_run
    lines = []
    for file, counts in sorted(by_file.items()):
        lines += ["TN:", f"SF:{file}", *(f"DA:{line},{count}" for line, count in sorted(counts.items()))]
        lines += [f"LF:{len(counts)}", f"LH:{sum(map(bool, counts.values()))}", "end_of_record"]
    return "".join(f"{line}\n" for line in lines)
