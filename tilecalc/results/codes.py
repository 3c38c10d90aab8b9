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
        "No core writes some element of the output.",
        "That element keeps the value that was in memory before. The usual causes are a division that loses its "
        "remainder, a tile count that is rounded down, or a block dim that is too low to cover the tensor.",
        f"plan --shape 33x8 --bcast 33x1 {_GUIDE_COEF}",
    )
    WRONG_VALUE = (
        "wrong-value",
        "error",
        "An output element is computed from the wrong input element or from one that was never loaded, or it fails "
        "the value check of `run`.",
        "With a broadcast, this happens when a step does not begin and end at a row boundary. Every step is checked, "
        "even if another core overwrites its result. In kernel source, look for a load that does not add the core's "
        "offset or the step's offset.",
        f"plan --shape 16x4096 --bcast 16x1 {_GUIDE_COEF}",
    )
    UNDEFINED_VALUE = (
        "undefined-value",
        "error",
        "An output of your kernel depends on memory that was never loaded or computed, either directly or through a "
        "scalar.",
        "The UB, the workspace and the outputs contain data from earlier kernels. tilecalc runs your kernel twice, "
        "with different junk values in this memory, and the two outputs differ. The usual causes are a load or a "
        "computation that covers fewer elements than the store, and a sum that is never set to 0.",
    )
    CORE_OVERLAP = (
        "core-overlap",
        "error",
        "Two cores write the same output element.",
        "Cores run in no fixed order, so either write may come last. The usual cause is that the steps of one core "
        "continue into the next core's share (its part of the tensor).",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    )
    GM_READ_OOB = (
        "gm-read-oob",
        "error",
        "A load reads global memory outside its tensor, by more than `end-padding` allows.",
        "If the address is not mapped, the device stops with an exception. If it is mapped, the kernel reads the "
        "data of another tensor.",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    )
    GM_WRITE_OOB = (
        "gm-write-oob",
        "error",
        "A store writes global memory outside its tensor, by more than `end-padding` allows.",
        "It overwrites the data that comes next in global memory, so the wrong result often appears in another "
        "operator. This is any store past the tensor's last 32 B block, even one that stays within the extra bytes of "
        "PyTorch's allocator.",
        f"plan --shape 64x256 --bcast 64x1 {_GUIDE_COEF}",
    )
    BUFFER_OVERRUN = (
        "buffer-overrun",
        "error",
        "A copy or a computation goes outside its UB buffer. The buffer's size is first rounded up to 32 B.",
        "Buffers follow each other in the UB, so the extra bytes belong to the next buffer. The result may be "
        "correct until the timing changes. In kernel source, a computation that only reads past its buffer is a "
        "warning, and so is a write from one TBuf into the next that nothing reads.",
        f"plan --shape 4096x8 --bcast 4096x1 {_GUIDE_COEF}",
    )
    UB_OVERFLOW = (
        "ub-overflow",
        "error",
        "The buffers and temporaries need more memory than the UB has.",
        "The device does not check this. The parts that are most often forgotten are the scratch buffers for casts, "
        "the buffer for an expanded input, and the temporary of Broadcast. For kernel source, this error means one "
        "of three things: the kernel uses memory beyond the physical UB, a call has too little room for its "
        "temporary, or a buffer lies in the reserved part of the UB that a call writes.",
        "verify --shape 16000 --dtype bf16 --scheme block-factor --tiling 16000,16000,16000 --block-dim 1",
    )
    UNALIGNED_COPY = (
        "unaligned-copy",
        "error",
        "The length of a DataCopy is not a whole number of 32 B blocks, or the length of a DataCopyPad is not a "
        "whole number of elements.",
        "DataCopy rounds the length down without any message, and tilecalc does the same. For kernel source this is "
        "a warning. The faults that it causes are reported as errors.",
        "plan --shape 1000 --scheme uniform --recipe guide --cores 8",
    )
    UNALIGNED_UB = (
        "unaligned-ub",
        "error",
        "A call in your kernel has a UB operand whose address is not a multiple of 32 B.",
        "The device stops with an exception. This happens when a tensor is sliced at a row or an offset that is not "
        "a multiple of 32 B. Pad each row in the UB to 32 B.",
    )
    QUEUE_MISUSE = (
        "queue-misuse",
        "error",
        "Your kernel asks a queue for a buffer when none is free, takes a tensor from an empty queue, puts more "
        "tensors into a queue than its depth allows, or frees a tensor twice.",
        "If no buffer is free, the device waits forever. The usual cause is a missing FreeTensor. In the other "
        "cases, the kernel gets a tensor with old data, or an event stays set. An empty queue of depth 1 is a warning "
        "if its tensor is not read.",
    )
    RACE = (
        "race",
        "error",
        "Your kernel accesses the same memory twice, at least once to write, and nothing fixes the order of the two "
        "accesses.",
        "The pipes of a core (its load, vector, store and scalar units) run at the same time. Only a queue, a "
        "SetFlag and WaitFlag pair, or a barrier makes one wait for another. The result may be correct until the "
        "timing changes. The finding names both lines and the missing event.",
    )
    MUTEX_MISUSE = (
        "mutex-misuse",
        "error",
        "Lock and Unlock of one Mutex id do not come in pairs on one pipe, or the id is not one of the kernel's.",
        "The Ascend 950 promises nothing then, and may hang. For each id, call Lock and then Unlock with the same "
        "pipe. The ids 28 to 31 are the system's, and using one is a warning.",
    )
    LOOP_MODE_LEFT_ON = (
        "loop-mode-left-on",
        "error",
        "SetLoopModePara has no ResetLoopModePara, so a later copy is repeated too.",
        "On the Ascend 950, the loops hold for every copy of their direction until they are reset. It is a warning "
        "if the kernel ends with them on and no other copy was repeated.",
    )
    MISSING_BARRIER = (
        "missing-barrier",
        "error",
        "A vector function accesses the same UB bytes twice, at least once to write, with no LocalMemBar between.",
        "Within a vector function, loads and stores may overtake each other, unless they use the same register or "
        "one depends on the other through registers. A load after a store is an error. A store after a load or after "
        "another store is a warning.",
    )
    LOST_STORE = (
        "lost-store",
        "error",
        "A StoreUnAlign is not followed by StoreUnAlignPost, so its last bytes never reach the UB.",
        "StoreUnAlign keeps the bytes after the last multiple of 32 B in a register. The next StoreUnAlign writes "
        "them if it goes on at that address, and StoreUnAlignPost does so at the end. The finding is only a warning "
        "if nothing reads those bytes.",
    )
    LOOP_WRAPS = (
        "loop-wraps",
        "error",
        "A loop in a vector function has a count that does not fit in 16 bits.",
        "Such loops count with a uint16_t. With an end above 65,535 the loop never stops, and a count of -1 becomes "
        "65,535 rounds that run out of the UB.",
    )
    ARRAY_OVERRUN = (
        "array-overrun",
        "error",
        "Your kernel or host uses an index outside a plain C array.",
        "A write there damages other variables. In a host, it is `host-failed`. A read is a warning, because its "
        "value may be unused. If it is used, the device may give another value than this run did. An array that is "
        "reached through a pointer has no known length, and is not checked.",
    )
    INDEX_WRAPS = (
        "index-wraps",
        "error",
        "In SIMT code, a thread's index passes 32 bits and wraps around.",
        "The thread went through a tensor at even steps, and then jumped by exactly 2^32 elements or bytes. The "
        "device then uses the wrong elements, or loops for ever. An index that is wrong from its first use shows as "
        "another fault, such as uncovered.",
    )
    STALE_READ = (
        "stale-read",
        "error",
        "Your kernel uses a value from global memory that a copy or another core has changed since this core cached "
        "it.",
        "GetValue and plain pointers read through the core's own cache, in lines of 64 B. Copies and other cores do "
        "not update that cache, so the device may give the old value. Call DataCacheCleanAndInvalid before the read. "
        "On the 950, NDDMA copies have such a cache too, which NdDmaDci refreshes. So have SIMT threads: "
        "they must read such a value with asc_ldcg or through a volatile pointer. "
        "The finding is only a warning if the old value leaves the outputs the same.",
    )
    DEADLOCK = (
        "deadlock",
        "error",
        "Your kernel waits for a flag that is never set, or at a barrier that some core never reaches.",
        "The device hangs until its timeout. Look for a WaitFlag whose SetFlag is in a branch or a loop that did not "
        "run, and for a core that returns before a SyncAll.",
    )
    COPY_LIMIT = (
        "copy-limit",
        "error",
        "A parameter of a copy is outside the range that the API allows.",
        "One call has at most 4,095 bursts (contiguous pieces) and one stride. The longest burst depends on the "
        "call. A larger value loses the high bits that do not fit the parameter.",
        "verify --shape 20000 --op abs --dtype fp32 --buffer-num 1 --scheme block-factor "
        "--tiling 20000,20000,20000 --block-dim 1",
    )
    BUFFER_LIMIT = (
        "buffer-limit",
        "error",
        "There are more buffers than the API allows.",
        "All input queues use the same queue position, which has 4 or 8 buffers, depending on the chip. A kernel has "
        "at most 64 buffers. On the 910B and 910_93 families, too many queue buffers are only a warning, because such "
        "a kernel has passed on a 910B. In kernel source, that warning is `api-rule`, and too many buffers in a "
        "TBufPool are a warning too.",
        "plan --op custom --input 64 --input 64 --input 64 --input 64 --input 64 --scheme big-small --recipe guide",
    )
    FIELD_OVERFLOW = (
        "field-overflow",
        "error",
        "A value, or an offset that is computed from values, does not fit the field's type.",
        "In C, such a value wraps around. An offset must fit the narrowest type among the fields that give a core's "
        "share (its part of the tensor).",
        "plan --shape 2147483649 --scheme block-factor --recipe guide --field-type int32",
    )
    FIELD_MISMATCH = (
        "field-mismatch",
        "error",
        "A field that describes the case has the wrong value, a divisor or a step count is 0, or a length is negative.",
        "Usually the values were computed for another shape or dtype, or they are not listed in the order of the "
        "struct's fields. Fields that break a rule of their scheme, such as strided's `order`, also give it.",
        "verify --shape 4096 --scheme block-factor --tiling 4096,512,0 --block-dim 8",
    )
    IN_PLACE_OVERLAP = (
        "in-place-overlap",
        "error",
        "A result overwrites input that is still needed.",
        "With `in_place`, a cast to a wider type overwrites elements in the UB before it has read them. With "
        "`alias`, a step that is computed twice reads its own first result as input.",
        "plan --op cast --dtype fp16 --out-dtype fp32 --shape 4096 --in-place",
    )
    TILE_LIMIT = (
        "tile-limit",
        "error",
        "The tile is larger than `ub_blocks`, or it is not a multiple of `tile_multiple`.",
        "These two keys state what your kernel needs. For example, Compare works on whole 256 B units and skips the "
        "rest.",
        "verify --shape 8192 --scheme block-factor --tiling 8192,8192,8192 --block-dim 1 --ub-blocks 256",
    )
    BLOCK_DIM = (
        "block-dim",
        "error",
        "The block dim (the number of cores to launch) is not between 1 and 65,535.",
        "The launch fails. The block dim may be higher than the number of cores on the chip. An empty tensor still "
        "needs a block dim of 1.",
        "verify --shape 4096 --scheme block-factor --tiling 4096,512,512 --block-dim 0",
    )
    UNSUPPORTED = (
        "unsupported",
        "error",
        "The chip does not have the call, op or dtype, or a line of the kernel works only on a CPU.",
        "Other tiling values cannot fix this. `tilecalc socs` shows which chips have DataCopyPad and Broadcast. With a "
        "count, the calls `And` and `Or` run on any dtype, as 16-bit lanes. So for them this is only a warning.",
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
        "The result does not match `expect` in a config.",
        "Either the plan has become worse, or the expectation is out of date.",
    )
    STALE_FILE = (
        "stale-file",
        "error",
        "The file that `header` names in a config is missing or out of date.",
        "`tilecalc check --update` writes it again.",
    )
    HOST_FAILED = (
        "host-failed",
        "error",
        "Your operator's host code crashed or did not return, or the host command gave no usable answer.",
        "In host code, the usual cause is a division by 0. For a host command, it means that the command crashed, "
        "did not answer in time, or printed something other than the block dim and the struct's values. It is also a "
        "host that logs an error and returns success, if the launch then has an error.",
    )
    HOST_STATE = (
        "host-state",
        "error",
        "Your host's answer for a case depends on an earlier call.",
        "The framework calls the tiling function many times in one process. So a value that stays in a `static` or a "
        "global variable gives later launches a wrong tiling. A test that makes only one call does not show this.",
    )
    KERNEL_FAILED = (
        "kernel-failed",
        "error",
        "Your kernel crashed, failed an assertion, or is in an endless loop.",
        "The finding gives the source line if it is known. A loop is called endless only when the kernel provably "
        "returns to exactly the same state. Any other kernel that passes `--timeout` is only slow, and the case gets "
        "no verdict.",
    )
    INTERNAL_ERROR = (
        "internal-error",
        "error",
        "The proof could not decide, or the proof and the replay disagree.",
        "This is a bug in tilecalc. The plan may be correct, but tilecalc could not prove it. Please report the case.",
    )
    ZERO_COPY = (
        "zero-copy",
        "warning",
        "A copy has length 0.",
        "Only for the 910B, 910_93 and 950 families does the vendor document that such a copy does nothing. It has "
        "caused faults in real operators.",
        "verify --shape 512 --scheme big-small --tiling 512,0,0,3,256,0,0,0 --block-dim 1",
    )
    ZERO_COUNT = (
        "zero-count",
        "warning",
        "A vector call in your kernel has a count of 0.",
        "The reference says that the call then does nothing on the 910B and 910_93 families, but not on the 950. It "
        "usually comes from an empty last step, and such a step has stopped a device in a real operator. A mask or a "
        "repeat count of 0 gives no finding.",
    )
    ZERO_BUFFER = (
        "zero-buffer",
        "warning",
        "A buffer is declared with length 0.",
        "The vendor's CPU debugger stops at such a buffer. It usually appears on a core that is launched but has no "
        "work.",
        "plan --shape 8 --scheme former-tail --recipe guide --cores 8",
    )
    MISSING_SCRATCH = (
        "missing-scratch",
        "warning",
        "`scratch` does not list all the cast buffers that the op needs.",
        "`scratch` replaces the automatic cast buffers, so tilecalc may count too little UB. List the cast buffers "
        "too, or use `reserve`, which is added to them.",
        "plan --shape 15000 --dtype bf16 --scratch 8KiB",
    )
    IDLE_CORE = (
        "idle-core",
        "warning",
        "A launched core writes nothing.",
        "Usually the share (the elements per core) was rounded up, and the block dim was not computed again. If the "
        "kernel does not expect an empty or negative share, it accesses memory outside its tensors.",
        "verify --shape 65537 --scheme block-factor --tiling 65537,1056,1056 --block-dim 64",
    )
    ALLOCATOR_SLACK = (
        "allocator-slack",
        "warning",
        "A load in your kernel goes beyond the last 32 B block of its tensor, but stays within the extra bytes that "
        "PyTorch's allocator adds.",
        "That allocator adds 32 B and rounds up to 512 B, so tests that use it pass. With another allocator, or with "
        "a view into a larger tensor, the load reads other data. A load that ends inside the last block gives "
        "`end-padding`, and one that goes beyond the extra bytes gives `gm-read-oob`. A store there is always "
        "`gm-write-oob`.",
    )
    UB_OVERDECLARED = (
        "ub-overdeclared",
        "warning",
        "Your kernel declares more buffer space than the usable UB has, but in this case it accesses nothing beyond "
        "the physical UB.",
        "On the device, InitBuffer checks nothing. So the kernel works until some shape or dtype uses the last "
        "buffers. The finding is then `ub-overflow`.",
    )
    VECTOR_LIMIT = (
        "vector-limit",
        "error",
        "A parameter of a vector call in your kernel is outside the range that the API allows.",
        "A repeat count has 8 bits, so 256 repeats become 0 and the call does nothing. Two cases are only warnings: "
        "a mask that is longer than one repeat, and a value for which the device's result is not defined.",
    )
    OPERAND_OVERLAP = (
        "operand-overlap",
        "warning",
        "Operands of a call in your kernel overlap in a way that the API reference forbids.",
        "Some of these calls work on current chips. The finding is an error if the call reads data that it has "
        "already overwritten, because the result is then always wrong.",
    )
    API_RULE = (
        "api-rule",
        "warning",
        "A call in your kernel breaks a rule that the API reference states for this chip.",
        "The message names the rule. The finding is an error if the device then gives a wrong result or stops. "
        "Otherwise the kernel may work today, but the vendor does not promise it.",
    )
    INPUT_OVERWRITTEN = (
        "input-overwritten",
        "warning",
        "Your kernel writes to an input, and no output has that input's name.",
        "The framework assumes that an input stays unchanged, and may give it to other operators afterwards. This "
        "operator's own result may be correct while theirs are wrong.",
    )
    UNWRITTEN_OUTPUT = (
        "unwritten-output",
        "warning",
        "No core touches one output, while the other outputs are written whole.",
        "Some operators write an output only in one mode, and the finding names that mode if a case showed it. In "
        "the other modes the output keeps what was in memory before. If it is the only output, or if the golden "
        "gives it, the finding is `uncovered`.",
    )
    UNREAD_INPUT = (
        "unread-input",
        "warning",
        "Your kernel never reads a required input.",
        "The usual cause is that another input is loaded in its place. It is harmless if the operator needs only "
        "the input's shape or dtype.",
    )
    UNSET_FIELD = (
        "unset-field",
        "warning",
        "The result depends on a field of the tiling struct that your host never set.",
        "The kernel gets the field's default, or what was in that memory before. Set the field in the tiling "
        "function, even if its value is 0.",
    )
    BIASED_ROUNDING = (
        "biased-rounding",
        "warning",
        "The results are within the tolerance, but their errors all lean one way.",
        "The usual cause is a Cast with the wrong rounding mode, such as CAST_CEIL or CAST_TRUNC instead of "
        "CAST_RINT. Such errors do not cancel, so they grow in a later sum.",
    )
    SIZE_LIMIT = (
        "size-limit",
        "warning",
        "In a sweep of an operator, a fault appears only in a case that the operator is probably not meant for, such "
        "as an empty tensor or one past a limit in its docs.",
        "The sweep tries a few cases with more than 2^31 and 2^32 elements. If your operator is not meant for such "
        "tensors, make its host refuse them.",
    )
    UNREACHED = (
        "unreached",
        "note",
        "No case of a sweep reached some lines of your kernel, or one of its tiling keys.",
        "The verdict says nothing about that code. Lines are only a note, because guards and shared headers are "
        "normal. A tiling key is a warning. To check the code, give a case that reaches it.",
    )
    END_PADDING = (
        "end-padding",
        "note",
        "The last DataCopy goes past the end of the tensor, up to the end of its last 32 B block.",
        "This is harmless if the tensor has its own allocation. If the tensor is a view into a larger one, it "
        "overwrites other data. With mixed dtypes, a load may go beyond the last block of a wider input. The finding "
        "is then a warning. A store that goes beyond the last block is `gm-write-oob`.",
        "plan --shape 1999 --cores 8",
    )
    LOW_PRECISION = (
        "low-precision",
        "note",
        "Your kernel uses Reciprocal or Rsqrt.",
        "On the 910B and 910_93 families they give about 9 significant bits, which is not enough for the usual "
        "float32 tolerance. tilecalc gives the same precision. Div, or Sqrt followed by Div, has only the normal "
        "rounding error.",
    )
    RECOMPUTED = (
        "recomputed",
        "note",
        "A core writes some elements twice.",
        "The coef kernel moves its last step back, so that the step ends where the core's share ends. The result is "
        "the same, unless the output tensor is also an input.",
        "plan --shape 33x8 --bcast 33x1 --cores 8",
    )
    SMALL_COPY = (
        "small-copy",
        "note",
        "A core runs four or more steps that each store less than 4 KiB.",
        "Most of the time of such a copy is its fixed start-up delay. The vendor advises at least 16 KB per copy.",
        "plan --shape 65536 --cores 8 --ub-blocks 16",
    )
    UNALIGNED_GM = (
        "unaligned-gm",
        "note",
        "The output is 1 MiB or more, and its steps start at addresses that do not have the chip's preferred "
        "alignment.",
        "According to the vendor, the worst case reaches about 70% of the bandwidth.",
        "plan --shape 1000000",
    )
    SCALAR_LOOP = (
        "scalar-loop",
        "note",
        "Vector calls instead of GetValue and SetValue would save 10% or more of the estimated time.",
        "One scalar access takes about as long as a vector call needs for a thousand elements.",
    )
    NO_OVERLAP = (
        "no-overlap",
        "note",
        "Loads wait until the previous tile is computed, which costs 10% or more of the estimated time.",
        "With two buffers per queue, a core can load one tile while it computes another.",
    )
    SHORT_BURSTS = (
        "short-bursts",
        "note",
        "Copies have many short bursts (contiguous pieces), which costs 10% or more of the estimated time.",
        "Each burst takes a few cycles, even if it is very short.",
    )
    UNUSED_CORES = (
        "unused-cores",
        "note",
        "Splitting the work evenly over more cores would save 10% or more of the estimated time.",
        "One core can use only a small part of the chip's bandwidth, and the launch ends only when its slowest core "
        "ends.",
    )
    MANY_CORES = (
        "many-cores",
        "note",
        "A lower block dim would save 10% or more of the estimated time.",
        "Each launched core adds to the launch time. For a small tensor, the launch is most of the total time.",
    )
    SCHEME_FALLBACK = (
        "scheme-fallback",
        "note",
        "Scheme auto could not use its first choice, and took another scheme.",
        "The message says why. If you name a scheme, tilecalc uses only that one.",
        "plan --shape 17x1023 --bcast 1x1023",
    )
    CHEAPER_SCHEME = (
        "cheaper-scheme",
        "note",
        "Another scheme would cost at least 25% less than the one that auto chose, or save as much time by Gather.",
        "Auto prefers the structs that most kernels have, even when they cost more. For example, coef and strided are "
        "slow when rows are short. For strided-gather the estimate counts too, because the cost leaves out bursts.",
        "plan --shape 65536x8 --bcast 1x8",
    )
    ASSUMED_FIELD = (
        "assumed-field",
        "note",
        "A unit-test string does not contain the struct's last field, so tilecalc inferred its value.",
        "The string contains only whole 64-bit words. To verify your own value, give the field with --tiling.",
        "verify --shape 16 --scheme former-tail --block-dim 1 --tiling-ut '4294967312 16 68719476736 0 0 0 0 0'",
    )
    EMPTY = (
        "empty",
        "note",
        "The tensor is empty.",
        "The plan has block dim 1 and all fields 0, and the kernel must then return immediately. If your own values "
        "make the kernel do work, they are checked against the scheme's loop as usual.",
        "plan --shape 0x8",
    )


CODES: dict[str, Code] = {str(code): code for code in Code}
