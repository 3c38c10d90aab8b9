"""The table of finding codes. A new code is one entry here."""

from enum import Enum
from typing import Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

_GUIDE_COEF = "--scheme coef --recipe guide --ub-blocks 100 --cores 8"


class Code(str, Enum):
    """A code is the string that users see, and carries its explanation. Reports list findings in this order."""

    severity: Severity
    when: str
    why: str
    # Arguments of a tilecalc command that produces the finding; empty where that takes files.
    example: str

    def __new__(cls, text: str, severity: Severity, when: str, why: str, example: str = "") -> "Code":
        code = str.__new__(cls, text)
        code._value_ = text
        code.severity, code.when, code.why, code.example = severity, when, why, example
        return code

    __str__ = str.__str__
    __repr__ = str.__repr__

    UNCOVERED = (
        "uncovered",
        "error",
        "An output element is never written.",
        "It keeps whatever was in memory. The usual causes are a division that drops its remainder, a tile count "
        "rounded down, or a block dim below the number of shares.",
        f"plan --shape 33x8 --bcast 33x1 {_GUIDE_COEF}",
    )
    WRONG_VALUE = (
        "wrong-value",
        "error",
        "An output element is computed from a wrong or never-loaded input element, or fails the value check of `run`.",
        "With a broadcast, this happens when a step does not begin and end on a row. Every step is judged, even one "
        "whose result another core overwrites. In a kernel's source, look for a load that leaves out the core's or "
        "the step's offset.",
        f"plan --shape 16x4096 --bcast 16x1 {_GUIDE_COEF}",
    )
    UNDEFINED_VALUE = (
        "undefined-value",
        "error",
        "An output of your kernel depends on memory that was never loaded or computed, also by way of a scalar.",
        "The UB, the workspace and the outputs hold whatever ran before. tilecalc runs the kernel twice with "
        "different junk in them, and the outputs differ. The usual causes are a count that is shorter in the load or "
        "the computation than in the store, and a sum that is never set to 0.",
    )
    CORE_OVERLAP = (
        "core-overlap",
        "error",
        "Two cores write one output element.",
        "Cores run in no fixed order, so the two writes race. A core's steps reach past the start of the next share.",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    )
    GM_READ_OOB = (
        "gm-read-oob",
        "error",
        "A load leaves its tensor (beyond end-padding).",
        "The device faults if the address is not mapped, and reads another tensor's data if it is.",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    )
    GM_WRITE_OOB = (
        "gm-write-oob",
        "error",
        "A store leaves its tensor (beyond end-padding).",
        "It overwrites whatever lies next in global memory, so the damage often shows in another operator.",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    )
    BUFFER_OVERRUN = (
        "buffer-overrun",
        "error",
        "A copy or a computation leaves its UB buffer, as rounded up to 32 B.",
        "Buffers lie end to end, so the excess lands in the next one. The result may be right until timing changes.",
        f"plan --shape 4096x8 --bcast 4096x1 {_GUIDE_COEF}",
    )
    UB_OVERFLOW = (
        "ub-overflow",
        "error",
        "Buffers and temporaries exceed the UB's capacity.",
        "The device does not check this. Cast scratch, the expansion buffer and Broadcast's temporary are the parts "
        "most often left out of the budget. For a kernel's source it is an error when memory past the physical UB is "
        "used, when a call finds too little room for its temporary, or when a buffer covers the reserve that a call "
        "writes.",
        "verify --shape 16000 --dtype bf16 --scheme block-factor --tiling 16000,16000,16000 --block-dim 1",
    )
    UNALIGNED_COPY = (
        "unaligned-copy",
        "error",
        "A DataCopy's length is not whole 32 B blocks, or a DataCopyPad's is not whole elements.",
        "DataCopy silently rounds the length down, and tilecalc models it so. In a kernel's source it is a warning, "
        "and an error only through what it causes.",
        "plan --shape 1000 --scheme uniform --recipe guide --cores 8",
    )
    UNALIGNED_UB = (
        "unaligned-ub",
        "error",
        "A UB operand of a call in your kernel does not start on a 32 B block.",
        "The device stops with an exception. It happens when a tensor is sliced at a row or an offset that is not a "
        "multiple of 32 B. Pad the rows in the UB.",
    )
    QUEUE_MISUSE = (
        "queue-misuse",
        "error",
        "Your kernel asks a queue for a buffer when none is free, takes from an empty queue, fills a queue past its "
        "depth, or frees a tensor twice.",
        "With no free buffer the device waits for ever; the usual cause is a missing FreeTensor. The other cases "
        "give a stale tensor or leave an event set.",
    )
    RACE = (
        "race",
        "error",
        "Two accesses of your kernel to one place, one of them a write, are not ordered.",
        "The pipes of a core run at the same time. Only a queue, a SetFlag and WaitFlag pair, or a barrier orders "
        "them. The result may be right until the timing changes. The finding names both lines and the missing event.",
    )
    DEADLOCK = (
        "deadlock",
        "error",
        "Your kernel waits for a flag that nothing sets, or at a barrier that some core never reaches.",
        "The device hangs until its timeout. Look for a WaitFlag whose SetFlag is in a branch or a loop that did not "
        "run, and for a core that returns before a SyncAll.",
    )
    COPY_LIMIT = (
        "copy-limit",
        "error",
        "A copy's parameters exceed the API's range.",
        "A call has at most 4,095 bursts, one stride, and a longest burst that depends on the call. Larger values "
        "are cut to the parameter's width.",
        "verify --shape 20000 --op abs --dtype fp32 --buffer-num 1 --scheme block-factor "
        "--tiling 20000,20000,20000 --block-dim 1",
    )
    BUFFER_LIMIT = (
        "buffer-limit",
        "error",
        "The number of buffers exceeds the API's range.",
        "All inputs share one queue position, which holds 4 or 8 buffers. A kernel has at most 64 buffers.",
        "plan --op custom --input 64 --input 64 --input 64 --input 64 --input 64 --scheme big-small --recipe guide",
    )
    FIELD_OVERFLOW = (
        "field-overflow",
        "error",
        "A value, or an offset computed from values, does not fit the field's type.",
        "It wraps around in C. Offsets are held to the narrowest type among the fields that give a core's share.",
        "plan --shape 2147483649 --scheme block-factor --recipe guide --field-type int32",
    )
    FIELD_MISMATCH = (
        "field-mismatch",
        "error",
        "A field that restates the case disagrees with it, a divisor or a step count is 0, or a length is negative.",
        "The values were computed for another shape or dtype, or are listed in another order than the struct's.",
        "verify --shape 4096 --scheme block-factor --tiling 4096,512,0 --block-dim 8",
    )
    IN_PLACE_OVERLAP = (
        "in-place-overlap",
        "error",
        "A result overwrites input that is still needed.",
        "With `in_place`, a cast to a wider type overwrites elements in the UB before it has read them. With `alias`, "
        "a step that is computed twice reads the first result as its input.",
        "plan --op cast --dtype fp16 --out-dtype fp32 --shape 4096 --in-place",
    )
    TILE_LIMIT = (
        "tile-limit",
        "error",
        "The tile is above `ub_blocks`, or is not a multiple of `tile_multiple`.",
        "Those keys state what your kernel needs. Compare, for one, skips what is left over after whole 256 B.",
        "verify --shape 8192 --scheme block-factor --tiling 8192,8192,8192 --block-dim 1 --ub-blocks 256",
    )
    BLOCK_DIM = (
        "block-dim",
        "error",
        "The block dim is outside 1..65535.",
        "The launch fails. More blocks than cores is legal, and an empty tensor still needs a block dim of 1.",
        "verify --shape 4096 --scheme block-factor --tiling 4096,512,512 --block-dim 0",
    )
    UNSUPPORTED = (
        "unsupported",
        "error",
        "The chip lacks the call, op or dtype, or a line of the kernel works only on a CPU.",
        "No values can help. `tilecalc socs` shows which chips have DataCopyPad and Broadcast.",
        "plan --shape 4096 --scheme block-factor --soc Ascend310P3",
    )
    NO_PLAN = (
        "no-plan",
        "error",
        "The scheme cannot describe the case, or the recipe has no values for it.",
        "The message gives the reason, and the help says what would work.",
        "plan --shape 17x1023 --bcast 1x1023 --scheme coef",
    )
    EXPECTATION = (
        "expectation",
        "error",
        "A config's `expect` is not met.",
        "Either the plan changed for the worse, or the expectation is out of date.",
    )
    STALE_FILE = (
        "stale-file",
        "error",
        "A config's `header` is missing or out of date.",
        "`tilecalc check --update` rewrites it.",
    )
    HOST_FAILED = (
        "host-failed",
        "error",
        "Your operator's host code crashed or never ends, or the host command gave no usable answer.",
        "In host code the usual cause is a division by 0. A host command crashed, stayed silent, or printed something "
        "other than the block dim and the struct's values.",
    )
    KERNEL_FAILED = (
        "kernel-failed",
        "error",
        "Your kernel crashed, failed an assertion, or never ends.",
        "The finding has the source line where that can be had. A kernel that is only slow is not endless: past "
        "`--timeout` the case is not judged.",
    )
    INTERNAL_ERROR = (
        "internal-error",
        "error",
        "The proof could not decide, or the proof and the replay disagree.",
        "This is a bug in tilecalc. The plan may be right, but it is not shown to be. Please report the case.",
    )
    ZERO_COPY = (
        "zero-copy",
        "warning",
        "A copy is asked for with length 0.",
        "Only the 910B, 910_93 and 950 families document that as doing nothing, and it has caused faults in the field.",
        "verify --shape 512 --scheme big-small --tiling 512,0,0,3,256,0,0,0 --block-dim 1",
    )
    ZERO_BUFFER = (
        "zero-buffer",
        "warning",
        "A buffer is asked for with length 0.",
        "The vendor's CPU debugger stops on it. It happens on cores that were launched with no share.",
        "plan --shape 8 --scheme former-tail --recipe guide --cores 8",
    )
    MISSING_SCRATCH = (
        "missing-scratch",
        "warning",
        "`scratch` leaves out cast buffers that the op needs.",
        "`scratch` replaces the cast buffers, so the UB's use may be counted too low. List them too, or use `reserve`, "
        "which adds to them.",
        "plan --shape 15000 --dtype bf16 --scratch 8KiB",
    )
    IDLE_CORE = (
        "idle-core",
        "warning",
        "A launched core writes nothing.",
        "Typically the share was rounded up and the block dim was not computed again. A kernel that does not expect "
        "an empty or negative share goes out of bounds.",
        "verify --shape 65537 --scheme block-factor --tiling 65537,1056,1056 --block-dim 64",
    )
    ALLOCATOR_SLACK = (
        "allocator-slack",
        "warning",
        "A copy in your kernel passes the end of its tensor's last 32 B block, but stays within what PyTorch's "
        "allocator adds.",
        "That allocator adds 32 B and rounds up to 512 B, so tests with it pass. With another allocator, or a view "
        "into a larger tensor, the copy reads or overwrites other data. Short of the block's end the finding is "
        "`end-padding`; beyond the slack it is `gm-read-oob` or `gm-write-oob`.",
    )
    UB_OVERDECLARED = (
        "ub-overdeclared",
        "warning",
        "Your kernel declares buffers past the usable UB, but touches nothing past the physical UB in this case.",
        "InitBuffer checks nothing on the device, so the kernel works until a shape or a dtype uses the last "
        "buffers. That is `ub-overflow`.",
    )
    VECTOR_LIMIT = (
        "vector-limit",
        "error",
        "A parameter of a vector call in your kernel is outside the API's range.",
        "A repeat count has 8 bits, so 256 repeats become 0 and the call does nothing. A mask longer than a repeat, "
        "or a value for which the device promises no result, is a warning.",
    )
    OPERAND_OVERLAP = (
        "operand-overlap",
        "warning",
        "Operands of a call in your kernel overlap in a way that the API reference forbids.",
        "Some such calls work on today's chips. It is an error where the result must be wrong, because the call "
        "reads what it has already overwritten.",
    )
    SIZE_LIMIT = (
        "size-limit",
        "warning",
        "In a sweep of an operator, a fault appears only for an empty tensor, or only past `--max-elements`.",
        "The sweep sends a few probes beyond 2^31 and 2^32 elements. If your operator is not meant for such tensors, "
        "let its host refuse them.",
    )
    END_PADDING = (
        "end-padding",
        "note",
        "A DataCopy scheme rounds the tensor's end up to a block.",
        "That is harmless for a tensor with its own allocation, and corrupts a view into a larger one. With mixed "
        "dtypes the wider tensor may be passed by more than one block, and then this is a warning.",
        "plan --shape 1999 --cores 8",
    )
    LOW_PRECISION = (
        "low-precision",
        "note",
        "Your kernel uses Reciprocal or Rsqrt.",
        "On the device they give about 9 significant bits, which misses the usual float32 tolerance. tilecalc is as "
        "imprecise. Div, and Sqrt followed by Div, are exact to rounding.",
    )
    RECOMPUTED = (
        "recomputed",
        "note",
        "A core writes some elements twice.",
        "The coef kernel moves its last step back so that it ends with the share. The result is the same, unless the "
        "output tensor is also an input.",
        "plan --shape 33x8 --bcast 33x1 --cores 8",
    )
    SMALL_COPY = (
        "small-copy",
        "note",
        "A core runs four or more steps that each store less than 4 KiB.",
        "Such copies are dominated by latency. The vendor advises at least 16 KB per copy.",
        "plan --shape 65536 --cores 8 --ub-blocks 16",
    )
    UNALIGNED_GM = (
        "unaligned-gm",
        "note",
        "The output is 1 MiB or more and its steps start off the chip's preferred alignment.",
        "By the vendor's figures, the worst case is about 70% of the bandwidth.",
        "plan --shape 1000000",
    )
    SCALAR_LOOP = (
        "scalar-loop",
        "note",
        "By the estimate, vector calls in place of GetValue and SetValue would save a tenth of the time or more.",
        "One scalar access takes about as long as a vector call needs for a thousand elements.",
    )
    NO_OVERLAP = (
        "no-overlap",
        "note",
        "Loads wait for the last tile's computation, and by the estimate that costs a tenth of the time or more.",
        "With two buffers per queue, a core loads one tile while it computes another.",
    )
    SHORT_BURSTS = (
        "short-bursts",
        "note",
        "Copies have many short bursts, and by the estimate that costs a tenth of the time or more.",
        "Each burst takes a few cycles, however short it is.",
    )
    UNUSED_CORES = (
        "unused-cores",
        "note",
        "By the estimate, equal shares on more cores would save a tenth of the time or more.",
        "One core reaches only a small part of the chip's bandwidth, and the launch ends with its slowest core.",
    )
    MANY_CORES = (
        "many-cores",
        "note",
        "By the estimate, a lower block dim would save a tenth of the time or more.",
        "Each launched block adds to the launch time, which is most of the time for a small tensor.",
    )
    SCHEME_FALLBACK = (
        "scheme-fallback",
        "note",
        "Scheme auto passed over a scheme.",
        "The message says why. Name a scheme to hold tilecalc to it.",
        "plan --shape 17x1023 --bcast 1x1023",
    )
    CHEAPER_SCHEME = (
        "cheaper-scheme",
        "note",
        "Another scheme would cost 75% or less of the one that auto took.",
        "Auto prefers the structs that most kernels have. Coef, for one, is slow when rows are short.",
        "plan --shape 65536x8 --bcast 1x8",
    )
    ASSUMED_FIELD = (
        "assumed-field",
        "note",
        "A unit-test string leaves out the struct's last field, and its value was inferred.",
        "The string has whole 64-bit words only. Pass the field with --tiling to verify your own value.",
        "verify --shape 16 --scheme former-tail --block-dim 1 --tiling-ut '4294967312 16 68719476736 0 0 0 0 0'",
    )
    EMPTY = (
        "empty",
        "note",
        "The tensor is empty.",
        "A plan has block dim 1 and all fields 0, and the kernel must then return at once. Values that ask for work "
        "are judged by the scheme's loop.",
        "plan --shape 0x8",
    )


CODES: dict[str, Code] = {str(code): code for code in Code}
