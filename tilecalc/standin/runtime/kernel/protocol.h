// Written by `python -m tilecalc.native.child.headers` from tilecalc/native/child/kernel_records.py,
// which explains each field.
// clang-format off
#pragma once

#include "child/wire.h"

namespace tilecalc::protocol {

struct Rules {
    std::map<std::string, std::map<std::string, std::string>> calls{};
    TILECALC_FIELDS(calls)
};

enum class Role : uint8_t {
    Input,
    Output,
    Workspace,
    Tiling,
    List,
};
TILECALC_WORDS(Role, "input", "output", "workspace", "tiling", "list")

struct ListMember {
    int64_t memory{};
    std::vector<int64_t> shape{};
    TILECALC_FIELDS(memory, shape)
};

struct StoredAddress {
    int64_t byte{};
    int64_t memory{};
    TILECALC_FIELDS(byte, memory)
};

struct Memory {
    std::string name{};
    Role role{};
    int64_t size_bytes{};
    int64_t element_bytes{};
    std::optional<wire::Descriptor> data{};
    bool initialised{};
    std::vector<ListMember> members{};
    int64_t per_byte{};
    std::vector<StoredAddress> addresses{};
    TILECALC_FIELDS(name, role, size_bytes, element_bytes, data, initialised, members, per_byte, addresses)
};

struct Limits {
    int64_t cores{};
    int64_t block_bytes{};
    int64_t repeat_bytes{};
    int64_t usable_ub_bytes{};
    int64_t physical_ub_bytes{};
    int64_t reserve_start{};
    int64_t reserve_bytes{};
    int64_t temporary_end{};
    int64_t buffers{};
    int64_t bursts{};
    int64_t padded_burst_bytes{};
    int64_t event_ids{};
    int64_t cache_line_bytes{};
    int64_t system_workspace_bytes{};
    int64_t allocator_extra_bytes{};
    int64_t allocator_unit_bytes{};
    TILECALC_FIELDS(cores, block_bytes, repeat_bytes, usable_ub_bytes, physical_ub_bytes, reserve_start, reserve_bytes, temporary_end, buffers, bursts, padded_burst_bytes, event_ids, cache_line_bytes, system_workspace_bytes, allocator_extra_bytes, allocator_unit_bytes)
};

struct Watch {
    int64_t memory{};
    int64_t byte{};
    TILECALC_FIELDS(memory, byte)
};

struct JunkSearch {
    int64_t changed_reader{};
    TILECALC_FIELDS(changed_reader)
};

struct ShapeReport {
    int64_t output{};
    int64_t memory{};
    int64_t byte{};
    TILECALC_FIELDS(output, memory, byte)
};

struct VectorRate {
    int64_t calls{};
    double narrow_cycles{};
    double wide_cycles{};
    TILECALC_FIELDS(calls, narrow_cycles, wide_cycles)
};

struct ArithmeticCycles {
    double integer_cycles{};
    double multiplication_cycles{};
    double float_cycles{};
    double division_cycles{};
    double branch_cycles{};
    TILECALC_FIELDS(integer_cycles, multiplication_cycles, float_cycles, division_cycles, branch_cycles)
};

struct ChipTiming {
    std::string arch{};
    double megahertz{};
    int64_t cache_bytes{};
    bool cold_stores_miss{};
    double load_bytes_per_cycle{};
    double store_bytes_per_cycle{};
    int64_t alignment_bytes{};
    double unaligned_share{};
    double two_source_cycles{};
    int64_t bank_row_bytes{};
    double high_level_cycles{};
    double register_call_cycles{};
    int64_t data_cache_bytes{};
    int64_t data_cache_ways{};
    double covered_cycles{};
    double most_covered_cycles{};
    std::map<std::string, VectorRate> vector{};
    double launch_microseconds{};
    double block_microseconds{};
    double toolkit_microseconds{};
    double cold_start_microseconds{};
    double vector_start_cycles{};
    double copy_call_cycles{};
    double vector_call_cycles{};
    double queue_cycles{};
    double handover_cycles{};
    double scalar_read_cycles{};
    double scalar_write_cycles{};
    double cached_read_cycles{};
    double line_cycles{};
    double memory_line_cycles{};
    double written_line_cycles{};
    ArithmeticCycles arithmetic{};
    double burst_cycles{};
    double cache_latency_cycles{};
    double memory_latency_cycles{};
    double cache_bytes_per_microsecond{};
    double memory_bytes_per_microsecond{};
    TILECALC_FIELDS(arch, megahertz, cache_bytes, cold_stores_miss, load_bytes_per_cycle, store_bytes_per_cycle, alignment_bytes, unaligned_share, two_source_cycles, bank_row_bytes, high_level_cycles, register_call_cycles, data_cache_bytes, data_cache_ways, covered_cycles, most_covered_cycles, vector, launch_microseconds, block_microseconds, toolkit_microseconds, cold_start_microseconds, vector_start_cycles, copy_call_cycles, vector_call_cycles, queue_cycles, handover_cycles, scalar_read_cycles, scalar_write_cycles, cached_read_cycles, line_cycles, memory_line_cycles, written_line_cycles, arithmetic, burst_cycles, cache_latency_cycles, memory_latency_cycles, cache_bytes_per_microsecond, memory_bytes_per_microsecond)
};

struct OutlineRequest {
    int64_t cores{};
    int64_t bars{};
    int64_t opening_bars{};
    TILECALC_FIELDS(cores, bars, opening_bars)
};

struct BlockCycles {
    int64_t bit{};
    double cycles{};
    TILECALC_FIELDS(bit, cycles)
};

struct TimingRequest {
    ChipTiming chip{};
    std::vector<double> miss_shares{};
    double reuse_bytes{};
    int64_t tracked_cores{};
    int64_t track_intervals{};
    std::optional<OutlineRequest> outlines{};
    std::vector<BlockCycles> block_cycles{};
    TILECALC_FIELDS(chip, miss_shares, reuse_bytes, tracked_cores, track_intervals, outlines, block_cycles)
};

struct KernelRequest {
    std::string library{};
    std::vector<Memory> memories{};
    std::vector<std::optional<int64_t>> arguments{};
    int64_t block_dim{};
    Limits limits{};
    uint64_t tiling_key{};
    bool holds_values{};
    bool second_junk{};
    bool auto_sync{};
    bool framework_launch{};
    bool checks_order{};
    bool expects_input_writes{};
    bool follows_polling{};
    bool seeks_cycles{};
    double most_work{};
    double cpu_seconds{};
    std::optional<Watch> watch{};
    std::optional<JunkSearch> junk_search{};
    std::vector<ShapeReport> shape_reports{};
    bool runs_extremes_first{};
    std::optional<TimingRequest> timing{};
    std::optional<int64_t> dynamic_ub_bytes{};
    int64_t thread_seed{};
    std::vector<int64_t> threads{};
    std::vector<int64_t> grid{};
    TILECALC_FIELDS(library, memories, arguments, block_dim, limits, tiling_key, holds_values, second_junk, auto_sync, framework_launch, checks_order, expects_input_writes, follows_polling, seeks_cycles, most_work, cpu_seconds, watch, junk_search, shape_reports, runs_extremes_first, timing, dynamic_ub_bytes, thread_seed, threads, grid)
};

enum class Ending : uint8_t {
    Finished,
    Stopped,
    Slow,
    Overdue,
    NotModelled,
    Unlinked,
    TooLarge,
    NoMemory,
    WritesInput,
    Broken,
};
TILECALC_WORDS(Ending, "finished", "stopped", "slow", "overdue", "not-modelled", "unlinked", "too-large", "no-memory", "writes-input", "broken")

struct Place {
    std::string file{};
    int64_t line{};
    std::vector<int64_t> addresses{};
    TILECALC_FIELDS(file, line, addresses)
};

enum class Code : uint8_t {
    Uncovered,
    WrongValue,
    UndefinedValue,
    CoreOverlap,
    GmReadOob,
    GmWriteOob,
    BufferOverrun,
    UbOverflow,
    UnalignedCopy,
    UnalignedUb,
    QueueMisuse,
    Race,
    MutexMisuse,
    LoopModeLeftOn,
    MissingBarrier,
    LostStore,
    LoopWraps,
    ArrayOverrun,
    IndexWraps,
    StaleRead,
    Deadlock,
    CopyLimit,
    BufferLimit,
    FieldOverflow,
    FieldMismatch,
    InPlaceOverlap,
    TileLimit,
    BlockDim,
    Unsupported,
    NoPlan,
    Expectation,
    StaleFile,
    HostFailed,
    HostState,
    KernelFailed,
    InternalError,
    ZeroCopy,
    ZeroCount,
    ZeroBuffer,
    MissingScratch,
    IdleCore,
    AllocatorSlack,
    UbOverdeclared,
    VectorLimit,
    OperandOverlap,
    ApiRule,
    InputOverwritten,
    UnwrittenOutput,
    UnreadInput,
    UnsetField,
    BiasedRounding,
    SizeLimit,
    Unreached,
    EndPadding,
    LowPrecision,
    Recomputed,
    SmallCopy,
    UnalignedGm,
    ScalarLoop,
    NoOverlap,
    ShortBursts,
    UnusedCores,
    ManyCores,
    SchemeFallback,
    CheaperScheme,
    AssumedField,
    Empty,
};
TILECALC_WORDS(Code, "uncovered", "wrong-value", "undefined-value", "core-overlap", "gm-read-oob", "gm-write-oob", "buffer-overrun", "ub-overflow", "unaligned-copy", "unaligned-ub", "queue-misuse", "race", "mutex-misuse", "loop-mode-left-on", "missing-barrier", "lost-store", "loop-wraps", "array-overrun", "index-wraps", "stale-read", "deadlock", "copy-limit", "buffer-limit", "field-overflow", "field-mismatch", "in-place-overlap", "tile-limit", "block-dim", "unsupported", "no-plan", "expectation", "stale-file", "host-failed", "host-state", "kernel-failed", "internal-error", "zero-copy", "zero-count", "zero-buffer", "missing-scratch", "idle-core", "allocator-slack", "ub-overdeclared", "vector-limit", "operand-overlap", "api-rule", "input-overwritten", "unwritten-output", "unread-input", "unset-field", "biased-rounding", "size-limit", "unreached", "end-padding", "low-precision", "recomputed", "small-copy", "unaligned-gm", "scalar-loop", "no-overlap", "short-bursts", "unused-cores", "many-cores", "scheme-fallback", "cheaper-scheme", "assumed-field", "empty")

enum class Severity : uint8_t {
    Error,
    Warning,
    Note,
};
TILECALC_WORDS(Severity, "error", "warning", "note")

struct RunFinding {
    Code code{};
    Severity severity{};
    std::string message{};
    std::string help{};
    int64_t core{};
    int64_t count{};
    std::string operand{};
    int64_t start{};
    int64_t stop{};
    Place place{};
    Place related{};
    bool follows_made_up_value{};
    bool is_assertion{};
    bool is_open_choice{};
    std::vector<int64_t> cores{};
    TILECALC_FIELDS(code, severity, message, help, core, count, operand, start, stop, place, related, follows_made_up_value, is_assertion, is_open_choice, cores)
};

struct DeclaredBuffers {
    Place place{};
    int64_t address{};
    int64_t buffers{};
    int64_t bytes_each{};
    TILECALC_FIELDS(place, address, buffers, bytes_each)
};

struct CoreWork {
    int64_t copies_in{};
    int64_t copies_out{};
    int64_t bytes_in{};
    int64_t bytes_out{};
    int64_t output_bytes{};
    TILECALC_FIELDS(copies_in, copies_out, bytes_in, bytes_out, output_bytes)
};

struct ReadElements {
    int64_t distinct{};
    int64_t total{};
    int64_t unread_start{};
    int64_t unread_stop{};
    bool is_even{};
    TILECALC_FIELDS(distinct, total, unread_start, unread_stop, is_even)
};

struct Loads {
    int64_t longest_bytes{};
    int64_t reach_bytes{};
    Place place{};
    std::optional<ReadElements> elements{};
    TILECALC_FIELDS(longest_bytes, reach_bytes, place, elements)
};

struct WrittenRun {
    int64_t start{};
    int64_t stop{};
    int64_t core{};
    TILECALC_FIELDS(start, stop, core)
};

struct Written {
    int64_t memory{};
    int64_t distinct_bytes{};
    std::vector<WrittenRun> runs{};
    std::vector<WrittenRun> hidden{};
    std::vector<WrittenRun> overlaps{};
    std::vector<WrittenRun> extents{};
    int64_t last_rewrites{};
    std::vector<int64_t> reported_shape{};
    TILECALC_FIELDS(memory, distinct_bytes, runs, hidden, overlaps, extents, last_rewrites, reported_shape)
};

struct Store {
    int64_t core{};
    Place place{};
    TILECALC_FIELDS(core, place)
};

struct JunkReader {
    std::string call{};
    Place place{};
    bool is_scalar{};
    TILECALC_FIELDS(call, place, is_scalar)
};

struct Hindrance {
    std::string call{};
    Place place{};
    bool holds_scalar_pipe{};
    int64_t address{};
    TILECALC_FIELDS(call, place, holds_scalar_pipe, address)
};

struct Tally {
    double sum{};
    Place place{};
    TILECALC_FIELDS(sum, place)
};

enum class Pipe : uint8_t {
    Mte2,
    Vector,
    Mte3,
    Scalar,
};
TILECALC_WORDS(Pipe, "MTE2", "vector", "MTE3", "scalar")

struct PipeTotals {
    Pipe pipe{};
    double busy{};
    double streaming{};
    Tally short_bursts{};
    Tally unaligned{};
    TILECALC_FIELDS(pipe, busy, streaming, short_bursts, unaligned)
};

struct LineCycles {
    Pipe pipe{};
    Place place{};
    double cycles{};
    TILECALC_FIELDS(pipe, place, cycles)
};

struct Traffic {
    double fresh_bytes{};
    double repeated_bytes{};
    bool bypasses_cache{};
    TILECALC_FIELDS(fresh_bytes, repeated_bytes, bypasses_cache)
};

struct TimedCall {
    Pipe pipe{};
    std::string call{};
    double start{};
    double end{};
    int64_t calls{};
    Place place{};
    TILECALC_FIELDS(pipe, call, start, end, calls, place)
};

struct TimedCore {
    int64_t core{};
    bool is_whole{};
    std::vector<TimedCall> calls{};
    TILECALC_FIELDS(core, is_whole, calls)
};

struct TimedBar {
    Pipe pipe{};
    std::string call{};
    double start{};
    double cycles{};
    int64_t calls{};
    Place place{};
    TILECALC_FIELDS(pipe, call, start, cycles, calls, place)
};

struct OutlinedCore {
    int64_t core{};
    double start{};
    double end{};
    double slice_cycles{};
    std::vector<TimedBar> bars{};
    std::vector<TimedBar> opening{};
    TILECALC_FIELDS(core, start, end, slice_cycles, bars, opening)
};

struct Timings {
    double cycles{};
    double copies{};
    double steps{};
    double early_steps{};
    Hindrance hindrance{};
    Tally copied_bytes{};
    double arithmetic{};
    std::vector<PipeTotals> pipes{};
    std::vector<LineCycles> lines{};
    std::vector<BlockCycles> blocks{};
    std::vector<Traffic> traffic{};
    double unaligned_bytes{};
    std::vector<TimedCore> tracks{};
    std::vector<OutlinedCore> outlines{};
    TILECALC_FIELDS(cycles, copies, steps, early_steps, hindrance, copied_bytes, arithmetic, pipes, lines, blocks, traffic, unaligned_bytes, tracks, outlines)
};

struct KernelAnswer {
    Ending ending{};
    std::string reason{};
    Place ended_at{};
    double work{};
    std::vector<RunFinding> findings{};
    int64_t made_up_reads{};
    int64_t private_bytes{};
    uint64_t trace_hash{};
    std::vector<DeclaredBuffers> buffers{};
    std::vector<CoreWork> cores{};
    std::vector<Loads> loads{};
    std::vector<Written> written{};
    std::optional<Store> watched{};
    std::vector<JunkReader> junk_readers{};
    std::optional<Timings> timings{};
    wire::Bits reached{};
    int64_t load_steps{};
    int64_t store_steps{};
    bool has_polled{};
    TILECALC_FIELDS(ending, reason, ended_at, work, findings, made_up_reads, private_bytes, trace_hash, buffers, cores, loads, written, watched, junk_readers, timings, reached, load_steps, store_steps, has_polled)
};

}  // namespace tilecalc::protocol
