"""The cases that a sweep of recipe best would try."""

from tilecalc.api import evaluate
from tilecalc.suites.sweep.tilings.cases import swept_candidates
from tilecalc.suites.sweep.tilings.scheme_space import SchemeSpace


def swept_cases(keys, count, seed=0, pattern=None):
    """`count` distinct cases with these case keys, which name a scheme and no shape."""
    space = SchemeSpace(keys, pattern)
    return map(space.case, swept_candidates(space, count, seed, lambda candidate: evaluate(space.case(candidate))))
