"""A naive interpreter: each kernel's loop, written out from its contract and run one element at a time.

It shares no arithmetic with tilecalc. It takes only the facts of the case (shapes, widths, scratch, chip) from it.
"""

from tests.naive.machine import Outcome, TooBig, interpret

__all__ = ["Outcome", "TooBig", "interpret"]
