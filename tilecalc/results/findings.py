"""A finding: one record for every output format, and the table of its codes."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Code(NamedTuple):
    severity: Severity
    when: str
    why: str
    # Arguments of a tilecalc command that draws the finding; empty where that takes files.
    example: str = ""


_GUIDE_COEF = "--scheme coef --recipe guide --ub-blocks 100 --cores 8"

CODES = {
    "uncovered": Code(
        "error",
        "An output element is never written.",
        "It keeps whatever was in memory. The usual causes are a division that drops its remainder, a tile count "
        "rounded down, or a block dim below the number of shares.",
        f"plan --shape 33x8 --bcast 33x1 {_GUIDE_COEF}",
    ),
    "wrong-value": Code(
        "error",
        "An output element is computed from a wrong or never-loaded input element.",
        "With a broadcast, this happens when a step does not begin and end on a row. Every step is judged, even one "
        "whose result another core overwrites.",
        f"plan --shape 16x4096 --bcast 16x1 {_GUIDE_COEF}",
    ),
    "core-overlap": Code(
        "error",
        "Two cores write one output element.",
        "Cores run in no fixed order, so the two writes race. A core's steps reach past the start of the next share.",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    ),
    "gm-read-oob": Code(
        "error",
        "A load leaves its tensor (beyond end-padding).",
        "The device faults if the address is not mapped, and reads another tensor's data if it is.",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    ),
    "gm-write-oob": Code(
        "error",
        "A store leaves its tensor (beyond end-padding).",
        "It overwrites whatever lies next in global memory, so the damage often shows in another operator.",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    ),
    "buffer-overrun": Code(
        "error",
        "A copy or a computation leaves its UB buffer, as rounded up to 32 B.",
        "Buffers lie end to end, so the excess lands in the next one. The result may be right until timing changes.",
        f"plan --shape 4096x8 --bcast 4096x1 {_GUIDE_COEF}",
    ),
    "ub-overflow": Code(
        "error",
        "Buffers and temporaries exceed the UB's capacity.",
        "The device does not check this. Cast scratch, the expansion buffer and Broadcast's temporary are the parts "
        "most often left out of the budget.",
        "verify --shape 16000 --dtype bf16 --scheme block-factor --tiling 16000,16000,16000 --block-dim 1",
    ),
    "unaligned-copy": Code(
        "error",
        "A DataCopy's length is not whole 32 B blocks.",
        "DataCopy silently rounds the length down, and tilecalc models it so.",
        "plan --shape 1000 --scheme uniform --recipe guide --cores 8",
    ),
    "copy-limit": Code(
        "error",
        "A copy's parameters exceed the API's range.",
        "A call has at most 4,095 bursts, one stride, and a longest burst that depends on the call. Larger values "
        "are cut to the parameter's width.",
        "verify --shape 20000 --op abs --dtype fp32 --buffer-num 1 --scheme block-factor "
        "--tiling 20000,20000,20000 --block-dim 1",
    ),
    "buffer-limit": Code(
        "error",
        "The number of buffers exceeds the API's range.",
        "All inputs share one queue position, which holds 4 or 8 buffers. A kernel has at most 64 buffers.",
        "plan --op custom --input 64 --input 64 --input 64 --input 64 --input 64 --scheme big-small --recipe guide",
    ),
    "field-overflow": Code(
        "error",
        "A value, or an offset computed from values, does not fit the field's type.",
        "It wraps around in C. Offsets are held to the narrowest type among the fields that give a core's share.",
        "plan --shape 2147483649 --scheme block-factor --recipe guide --field-type int32",
    ),
    "field-mismatch": Code(
        "error",
        "A field that restates the case disagrees with it, a divisor or a step count is 0, or a length is negative.",
        "The values were computed for another shape or dtype, or are listed in another order than the struct's.",
        "verify --shape 4096 --scheme block-factor --tiling 4096,512,0 --block-dim 8",
    ),
    "block-dim": Code(
        "error",
        "The block dim is outside 1..65535.",
        "The launch fails. More blocks than cores is legal, and an empty tensor still needs a block dim of 1.",
        "verify --shape 4096 --scheme block-factor --tiling 4096,512,512 --block-dim 0",
    ),
    "unsupported": Code(
        "error",
        "The chip lacks the call, op or dtype.",
        "No values can help. `tilecalc socs` shows which chips have DataCopyPad and Broadcast.",
        "plan --shape 4096 --scheme block-factor --soc Ascend310P3",
    ),
    "no-plan": Code(
        "error",
        "The scheme cannot describe the case, or the recipe has no values for it.",
        "The message gives the reason, and the help says what would work.",
        "plan --shape 17x1023 --bcast 1x1023 --scheme coef",
    ),
    "expectation": Code(
        "error",
        "A config's `expect` is not met.",
        "Either the plan changed for the worse, or the expectation is out of date.",
    ),
    "stale-file": Code(
        "error",
        "A config's `header` is missing or out of date.",
        "`tilecalc check --update` rewrites it.",
    ),
    "host-failed": Code(
        "error",
        "The host command gave no usable answer.",
        "It crashed, stayed silent, or printed something other than the block dim and the struct's values.",
    ),
    "internal-error": Code(
        "error",
        "The proof could not decide, or the proof and the replay disagree.",
        "This is a bug in tilecalc. The plan may be right, but it is not shown to be. Please report the case.",
    ),
    "zero-copy": Code(
        "warning",
        "A copy is asked for with length 0.",
        "Only the 910B, 910_93 and 950 families document that as doing nothing, and it has caused faults in the field.",
        "verify --shape 512 --scheme big-small --tiling 512,0,0,3,256,0,0,0 --block-dim 1",
    ),
    "zero-buffer": Code(
        "warning",
        "A buffer is asked for with length 0.",
        "The vendor's CPU debugger stops on it. It happens on cores that were launched with no share.",
        "plan --shape 8 --scheme former-tail --recipe guide --cores 8",
    ),
    "idle-core": Code(
        "warning",
        "A launched core writes nothing.",
        "Typically the share was rounded up and the block dim was not computed again. A kernel that does not expect "
        "an empty or negative share goes out of bounds.",
        "verify --shape 65537 --scheme block-factor --tiling 65537,1056,1056 --block-dim 64",
    ),
    "end-padding": Code(
        "note",
        "A DataCopy scheme rounds the tensor's end up to a block.",
        "That is harmless for a tensor with its own allocation, and corrupts a view into a larger one.",
        "plan --shape 1999 --cores 8",
    ),
    "recomputed": Code(
        "note",
        "A core writes some elements twice.",
        "The coef kernel moves its last step back so that it ends with the share. The result is the same, unless the "
        "output tensor is also an input.",
        "plan --shape 33x8 --bcast 33x1 --cores 8",
    ),
    "small-copy": Code(
        "note",
        "A core runs four or more steps that each store less than 4 KiB.",
        "Such copies are dominated by latency. The vendor advises at least 16 KB per copy.",
        "plan --shape 65536 --cores 8 --ub-blocks 16",
    ),
    "unaligned-gm": Code(
        "note",
        "The output is 1 MiB or more and its steps start off the chip's preferred alignment.",
        "By the vendor's figures, the worst case is about 70% of the bandwidth.",
        "plan --shape 1000000",
    ),
    "scheme-fallback": Code(
        "note",
        "Scheme auto passed over a scheme.",
        "The message says why. Name a scheme to hold tilecalc to it.",
        "plan --shape 17x1023 --bcast 1x1023",
    ),
    "cheaper-scheme": Code(
        "note",
        "Scheme auto took coef, and strided would cost a quarter or less.",
        "The coef kernel takes few rows per step, which is slow when rows are short.",
        "plan --shape 65536x8 --bcast 1x8",
    ),
    "assumed-field": Code(
        "note",
        "A unit-test string leaves out the struct's last field, and its value was inferred.",
        "The string has whole 64-bit words only. Pass the field with --tiling to verify your own value.",
        "verify --shape 16 --scheme former-tail --block-dim 1 --tiling-ut '4294967312 16 68719476736 0 0 0 0 0'",
    ),
    "empty": Code(
        "note",
        "The tensor is empty.",
        "The block dim is 1 and nothing is moved. The kernel must return before it uses the struct.",
        "plan --shape 0x8",
    ),
}


@dataclass(frozen=True)
class Finding:
    """Something wrong with a plan, or worth knowing about it, at its first occurrence."""

    code: str
    message: str
    help: str
    core: int | None = None
    step: int | None = None
    operand: str | None = None
    # The first run of affected elements of the operand, flat, as (start, stop).
    elements: tuple[int, int] | None = None
    # How many elements, copies or cores are affected in all, where that is known.
    count: int | None = None

    @property
    def severity(self) -> Severity:
        return CODES[self.code].severity

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "help": self.help,
            "core": self.core,
            "step": self.step,
            "operand": self.operand,
            "elements": self.elements and list(self.elements),
            "count": self.count,
        }


_RANK = {code: rank for rank, code in enumerate(CODES)}


def in_report_order(findings: list[Finding]) -> tuple[Finding, ...]:
    """Errors, then warnings, then notes, as the table has them."""
    return tuple(sorted(findings, key=lambda finding: (_RANK[finding.code], finding.operand or "")))


class Refusal(Exception):
    """Stops planning, or a contract, with the finding that says why."""

    def __init__(self, code: str, message: str, help: str) -> None:
        super().__init__(message)
        self.finding = Finding(code, message, help)
