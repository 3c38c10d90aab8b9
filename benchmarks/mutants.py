"""Damages every field of correct tilings, and holds each verdict against the naive interpreter."""

import random
import time
import tracemalloc
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, islice

from tests.naive import TooBig
from tests.naive.agreement import disagreements
from tests.random_cases import mutants, planned, verified


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    # Over the mutants that are too large for the interpreter.
    slowest_seconds: float = 0
    peak_megabytes: float = 0


def measure(scheme: str, number: int) -> Tally:
    tally = Tally()
    reports = planned(random.Random(0), scheme)
    every_mutant = chain.from_iterable(((report, *each) for each in mutants(report)) for report in reports)
    for mutant in islice(every_mutant, number):
        start = time.perf_counter()
        report = verified(*mutant, replay="auto")
        seconds = time.perf_counter() - start
        tally.counts["mutants"] += 1
        tally.counts["judges disagree"] += any(finding.code == "internal-error" for finding in report.findings)
        try:
            differences = disagreements(report)
        except TooBig:
            tally.counts["too large"] += 1
            tally.slowest_seconds = max(tally.slowest_seconds, seconds)
            tracemalloc.start()
            verified(*mutant, replay="auto")
            tally.peak_megabytes = max(tally.peak_megabytes, tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
            continue
        tally.counts["still right"] += report.ok
        if "ok" in differences:
            tally.counts["misses" if report.ok else "false alarms"] += 1
        else:
            tally.counts["other differences"] += bool(differences)
    return tally
