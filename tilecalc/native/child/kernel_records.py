"""What the kernel's runner is asked, and what it answers. runtime/kernel/protocol.h is made from this file."""

from collections.abc import Mapping, Sequence
from math import inf
from pathlib import Path
from typing import Literal, NamedTuple

from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.child.wire import Bits, Unsigned
from tilecalc.results.codes import Code, Severity
from tilecalc.timing.chip import ChipTiming
from tilecalc.timing.profile import Pipe

Role = Literal["input", "output", "workspace", "tiling", "list"]
Ending = Literal[
    "finished",
    # An error finding says why.
    "stopped",
    # It used up its allowance of work.
    "slow",
    # It used up its CPU time first.
    "overdue",
    "not-modelled",
    # The library lacks a symbol.
    "unlinked",
    # Past what the runner can follow, on any machine.
    "too-large",
    "no-memory",
    # Ask again, with `expects_input_writes`.
    "writes-input",
    # A bug in tilecalc.
    "broken",
]


class Rules(NamedTuple):
    """A worker is given these once."""

    # The words under each key of each modelled call.
    calls: Mapping[str, Mapping[str, str]]


class Limits(NamedTuple):
    cores: int
    block_bytes: int
    repeat_bytes: int
    usable_ub_bytes: int
    physical_ub_bytes: int
    # Some calls write here, whatever the kernel has declared.
    reserve_start: int
    reserve_bytes: int
    # Where the room for a high-level call's temporary ends.
    temporary_end: int
    buffers: int
    bursts: int
    padded_burst_bytes: int
    event_ids: int
    cache_line_bytes: int
    system_workspace_bytes: int
    allocator_extra_bytes: int
    allocator_unit_bytes: int


class ListMember(NamedTuple):
    """A tensor in a list."""

    memory: int
    shape: tuple[int, ...]


class StoredAddress(NamedTuple):
    """A struct's field that points to a tensor."""

    byte: int
    memory: int


class Memory(NamedTuple):
    """One allocation in global memory."""

    name: str
    role: Role
    size_bytes: int = 0
    element_bytes: int = 1
    # None where there are no values. The kernel's writes reach it only if it is an output.
    data: SharedBytes | None = None
    # An output that starts with its data, and need not be written in full.
    initialised: bool = False
    members: tuple[ListMember, ...] = ()
    # How many elements share a byte.
    per_byte: int = 1
    addresses: tuple[StoredAddress, ...] = ()


class Watch(NamedTuple):
    memory: int
    byte: int


class ShapeReport(NamedTuple):
    """Where the kernel stores an output's rank and sizes."""

    output: int
    memory: int
    byte: int


class JunkSearch(NamedTuple):
    # Of the answer's readers, the one that is given the other kind of junk. -1 for none.
    changed_reader: int = -1


class BlockCycles(NamedTuple):
    """Of the arithmetic in one of the library's basic blocks. See child/blocks.h."""

    bit: int
    cycles: float


class OutlineRequest(NamedTuple):
    """The busiest core is outlined too, whichever it is."""

    cores: int
    # For each core: for all its calls, and for its first calls one by one.
    bars: int
    opening_bars: int


class TimingRequest(NamedTuple):
    chip: ChipTiming
    # For each memory, the share of its copies that reach main memory.
    miss_shares: Sequence[float]
    # A core's part of the cache.
    reuse_bytes: float
    # For how many cores the calls are kept, and how many of each.
    tracked_cores: int
    track_intervals: int
    outlines: OutlineRequest | None
    # For one run of each, in the order of their bits.
    block_cycles: Sequence[BlockCycles]


class KernelRequest(NamedTuple):
    library: Path
    memories: Sequence[Memory]
    # The memory of each of the entry's parameters. None is a null pointer.
    arguments: Sequence[int | None]
    block_dim: int
    limits: Limits
    tiling_key: Unsigned = Unsigned(0)
    holds_values: bool = True
    # Which of the two kinds of junk fills memory that was never written.
    second_junk: bool = False
    auto_sync: bool = True
    # The toolkit then gives the entry the kernel's own part of the workspace. False for a kernel alone.
    framework_launch: bool = True
    checks_order: bool = True
    # Only then can a read of an input have a race. Following those reads is slow, and few kernels need it.
    expects_input_writes: bool = False
    # Follows what one core may learn of another by reading what it wrote, which is slow.
    follows_polling: bool = False
    # Compares the kernel's state at every call, which is slow.
    seeks_cycles: bool = False
    # In nominal seconds, which are the same on every machine.
    most_work: float = inf
    cpu_seconds: float = 60
    # The answer tells who stored this byte last.
    watch: Watch | None = None
    junk_search: JunkSearch | None = None
    shape_reports: Sequence[ShapeReport] = ()
    # The first, the last and a middle core run first, so that a run which is cut short has seen the extremes.
    runs_extremes_first: bool = False
    timing: TimingRequest | None = None
    # How much of the UB the launch declares, if it says so. It limits a kernel that has SIMT code.
    dynamic_ub_bytes: int | None = None
    # It chooses the order in which threads run.
    thread_seed: int = 0
    # Three numbers each, for an entry that runs in threads. With no grid, the blocks lie along x.
    threads: Sequence[int] = ()
    grid: Sequence[int] = ()


class Place(NamedTuple):
    """A line, addresses in the library's file (innermost first), both or neither."""

    file: str
    line: int
    addresses: tuple[int, ...]


class RunFinding(NamedTuple):
    code: Code
    severity: Severity
    message: str
    help: str
    # -1 for none.
    core: int
    count: int  # type: ignore[assignment]
    operand: str
    start: int
    stop: int
    place: Place
    related: Place
    follows_made_up_value: bool
    is_assertion: bool
    # The device may do either of two things here, and the run with the second junk takes the other one.
    is_open_choice: bool
    # All that have it, in order.
    cores: tuple[int, ...] = ()


class DeclaredBuffers(NamedTuple):
    """What one InitBuffer gave: adjacent buffers of one size."""

    place: Place
    address: int
    buffers: int
    bytes_each: int


class CoreWork(NamedTuple):
    copies_in: int
    copies_out: int
    # To and from global memory, by copies and by scalar accesses.
    bytes_in: int
    bytes_out: int
    # The part of bytes_out that went to outputs.
    output_bytes: int


class ReadElements(NamedTuple):
    """What copies and scalar reads took from within one tensor, in elements."""

    distinct: int
    # Each as often as it was read.
    total: int
    # The first run that nothing read. It is empty if there is none.
    unread_start: int
    unread_stop: int
    # Whether all were read equally often.
    is_even: bool


class Loads(NamedTuple):
    """How one memory was read."""

    longest_bytes: int
    # The end of its furthest load.
    reach_bytes: int
    # Of the longest load.
    place: Place
    # Only for tensors that start with values, in the run with the first junk, unless the loads are too scattered.
    elements: ReadElements | None


class WrittenRun(NamedTuple):
    start: int
    stop: int
    core: int


class Written(NamedTuple):
    """Who last wrote each byte of an output."""

    memory: int
    distinct_bytes: int
    # Each of these three lists is empty if it would be too long.
    runs: tuple[WrittenRun, ...]
    # The writes that `runs` does not show: outside the tensor, or written again by another core.
    hidden: tuple[WrittenRun, ...]
    # Where two cores write in no order, with the one that ran first.
    overlaps: tuple[WrittenRun, ...]
    # From each core's lowest write to its highest. Only if `runs` or `hidden` is too long.
    extents: tuple[WrittenRun, ...]
    # How many of its latest stores in a row wrote nothing new.
    last_rewrites: int
    # Empty unless the kernel reported one that fits.
    reported_shape: tuple[int, ...]


class JunkReader(NamedTuple):
    call: str
    place: Place
    # What it reads cannot be changed.
    is_scalar: bool


class Store(NamedTuple):
    core: int
    place: Place


class Tally(NamedTuple):
    sum: float
    # The call that added most of it.
    place: Place


class PipeTotals(NamedTuple):
    pipe: Pipe
    busy: float
    streaming: float
    short_bursts: Tally
    unaligned: Tally


class TimedCall(NamedTuple):
    pipe: Pipe
    call: str
    start: float
    end: float
    # Scalar accesses in a row make one.
    calls: int
    place: Place


class TimedCore(NamedTuple):
    core: int
    is_whole: bool
    calls: tuple[TimedCall, ...]


class TimedBar(NamedTuple):
    """Calls of one place. See checks/timing/outline.h."""

    pipe: Pipe
    call: str
    start: float
    cycles: float
    calls: int
    place: Place


class OutlinedCore(NamedTuple):
    core: int
    start: float
    end: float
    slice_cycles: float
    bars: tuple[TimedBar, ...]
    opening: tuple[TimedBar, ...]


class LineCycles(NamedTuple):
    pipe: Pipe
    place: Place
    cycles: float


class Hindrance(NamedTuple):
    """The wait that most often kept a load from starting before the last tile was computed."""

    # Empty if there is none.
    call: str
    place: Place
    # Otherwise it holds the pipe that loads.
    holds_scalar_pipe: bool
    # Of the load's buffer in the UB.
    address: int


class Traffic(NamedTuple):
    """What all cores moved to and from one memory."""

    fresh_bytes: float
    # The same core had just moved these.
    repeated_bytes: float
    bypasses_cache: bool


class Timings(NamedTuple):
    """Of the busiest core, in cycles; and the bytes that all cores move."""

    cycles: float
    copies: float
    steps: float
    early_steps: float
    hindrance: Hindrance
    copied_bytes: Tally
    # The kernel's own, as far as it is not in the price of its calls.
    arithmetic: float
    pipes: tuple[PipeTotals, ...]
    # Without the arithmetic.
    lines: tuple[LineCycles, ...]
    # For all runs of each, on all cores.
    blocks: tuple[BlockCycles, ...]
    # One for each memory.
    traffic: tuple[Traffic, ...]
    unaligned_bytes: float
    tracks: tuple[TimedCore, ...]
    # The busiest core's is the first.
    outlines: tuple[OutlinedCore, ...]


class KernelAnswer(NamedTuple):
    ending: Ending
    # Unless it finished: the call that is not modelled, or where or why it ended, and the line that it had reached.
    reason: str = ""
    ended_at: Place = Place("", 0, ())
    # In nominal seconds.
    work: float = 0
    findings: tuple[RunFinding, ...] = ()
    # How many scalars were read that a run without values does not have.
    made_up_reads: int = 0
    # What the run has mapped for itself, or tried to.
    private_bytes: int = 0
    # Of every address that the kernel used.
    trace_hash: Unsigned = Unsigned(0)
    # The layout that reaches furthest into the UB.
    buffers: tuple[DeclaredBuffers, ...] = ()
    cores: tuple[CoreWork, ...] = ()
    # One for each memory, or none if the kernel did not start.
    loads: tuple[Loads, ...] = ()
    written: tuple[Written, ...] = ()
    watched: Store | None = None
    # In the order of their first reads.
    junk_readers: tuple[JunkReader, ...] = ()
    timings: Timings | None = None
    # The library's basic blocks that ran. See child/blocks.h.
    reached: Bits = Bits(0)
    # The most steps of one core through an input, and through an output. See checks/steps.cpp.
    load_steps: int = 0
    store_steps: int = 0
    # A core waited in a loop of its own for a value in global memory.
    has_polled: bool = False


MESSAGES = (Rules, KernelRequest, KernelAnswer)
