"""How much a kernel copies between global memory and the UB."""

from typing import NamedTuple

# What one copy call's latency is worth in transferred bytes. It ranks plans and is not a time.
COPY_COST_BYTES = 8192


class Movement(NamedTuple):
    copies_in: int
    copies_out: int
    bytes_in: int
    bytes_out: int
    least_bytes: int
    busiest_cost: int
