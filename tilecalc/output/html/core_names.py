"""Sets of cores in words."""

from collections.abc import Iterable
from itertools import groupby

from tilecalc.errors import counted

_MOST_RUNS = 36


def named_cores(cores: Iterable[int]) -> str:
    """Such as 'cores 0, 2-5'. They must be in order."""
    numbers = list(cores)
    runs = [[core for _, core in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])]
    text = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RUNS])
    more = sum(map(len, runs[_MOST_RUNS:]))
    return f"core{'s' * (len(numbers) > 1)} {text}" + (f" and {counted(more, 'other')}" if more else "")
