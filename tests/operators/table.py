"""Our own test operators, and for each finding a failing form with its passing twin.

`twins` adds two tensors, and its attribute `form` plants one fault. `patterns` has right operators that are not
elementwise. `ports` has an input, an output or an attribute of every kind. `shapes` has hosts that assume
things of their shapes, for sweeps.
"""

from pathlib import Path
from typing import NamedTuple

TWINS_FOLDER, PATTERNS_FOLDER, PORTS_FOLDER = (
    Path(__file__).with_name(name) for name in ("twins", "patterns", "ports")
)
ROWS_FOLDER = Path(__file__).with_name("rows")
SHAPES_FOLDER = Path(__file__).with_name("shapes")


class Twin(NamedTuple):
    form: str
    code: str
    # A case at which the form has the finding, and the passing form has no error or warning.
    shape: str
    passing: str = "right"
    dtype: str = "float32"
    severity: str = "error"


TWINS = [
    # Of the kinds that are seen in public operators.
    Twin("unordered", "race", "1000", passing="flagged"),
    Twin("never_set", "deadlock", "1000", passing="flagged"),
    Twin("whole_last_share", "gm-read-oob", "800"),
    Twin("whole_last_share", "gm-write-oob", "800"),
    Twin("whole_last_share", "allocator-slack", "1000", severity="warning"),
    Twin("whole_last_share", "gm-write-oob", "1000"),
    Twin("zero_tail", "uncovered", "196608"),
    Twin("zero_tail", "zero-copy", "196608", severity="warning"),
    Twin("narrow_scratch", "buffer-overrun", "196608", dtype="float16"),
    Twin("bytes_as_elements", "buffer-overrun", "100000"),
    Twin("padded_rows", "core-overlap", "96x100", passing="rows"),
    Twin("wrap_16", "uncovered", "100000"),
    Twin("wrap_32", "uncovered", "1200000000"),
    Twin("no_core_offset", "wrong-value", "1000"),
    Twin("eight_cores_no_core_offset", "wrong-value", "1000", passing="eight_cores"),
    Twin("no_step_offset", "wrong-value", "300000"),
    Twin("slot_as_offset", "wrong-value", "500000"),
    Twin("narrow_wrap_31", "gm-read-oob", "1200000000", dtype="float16"),
    Twin("tanh_without_room", "ub-overflow", "1000", passing="tanh"),
    # The other codes.
    Twin("short_sum", "undefined-value", "1001"),
    Twin("junk_scalar", "undefined-value", "1000", passing="scalar"),
    Twin("unset_member", "undefined-value", "100"),
    Twin("junk_minimum", "undefined-value", "100"),
    Twin("padded_sum", "undefined-value", "100", passing="padded_maximum"),
    Twin("input_wrap_32", "wrong-value", "1200000000"),
    Twin("writes_input", "input-overwritten", "1000", severity="warning"),
    Twin("odd_slice", "unaligned-ub", "1000", passing="slice"),
    Twin("never_freed", "queue-misuse", "500000"),
    Twin("byte_add", "unsupported", "1000"),
    Twin("host_divides", "host-failed", "100"),
    Twin("wild_pointer", "kernel-failed", "1000"),
    Twin("spare_buffer_used", "ub-overflow", "1000"),
    Twin("many_bursts", "copy-limit", "1000"),
    Twin("many_buffers", "buffer-limit", "1000"),
    Twin("no_cores", "block-dim", "100"),
    Twin("rounded_down", "uncovered", "1001"),
    Twin("rounded_down", "unaligned-copy", "1001", severity="warning"),
    Twin("spare_buffer", "ub-overdeclared", "1000", severity="warning"),
    Twin("shifted_overlap", "operand-overlap", "1000", severity="warning"),
    Twin("reads_past", "buffer-overrun", "1000", severity="warning"),
    Twin("uses_what_is_past", "undefined-value", "1000"),
    Twin("all_cores", "idle-core", "1000", severity="warning"),
    Twin("empty_buffer", "zero-buffer", "1000", severity="warning"),
    Twin("rounded_up", "end-padding", "1001", severity="note"),
    Twin("reciprocal", "low-precision", "1000", severity="note"),
]
