"""Whether a result depends on what the host's memory held before: a field that it never set, or an earlier call.

The host is asked again, with junk in its fresh memory and after other calls. Another tiling alone is no fault, since
the kernel may not use the part that differs. So the kernel is run with it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tilecalc.errors import printable
from tilecalc.limits import MAX_CORES
from tilecalc.native.failures import HostRefusal, NotModelled, OperatorFault, ShapeUnknown
from tilecalc.native.host.history import JUNK, EarlierCallFailed, History
from tilecalc.native.judge.report import Judged
from tilecalc.native.launch.arrays import Tolerance, usual_tolerance
from tilecalc.native.launch.hosted import Hosted
from tilecalc.native.run.trial import Trial
from tilecalc.native.source.definition import HostAnswer
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, has_error
from tilecalc.results.operator_sweep import listed
from tilecalc.results.run_report import Ending
from tilecalc.spec.type_layouts import StructMember

_MOST_TRIED_FIELDS = 16
# From this size on, reading the struct's layout is quicker than a run that only padding would cause.
_LARGE_BYTES = 2**21
_DECLARE_IT_LOCAL = (
    "A program calls the tiling function many times. Look for a `static` or a global variable that it writes, and "
    "make that a local one."
)


def question_host(judged: Judged) -> None:
    """Adds to the findings of a launch that has no error."""
    outcome, source = judged.outcome, judged.source
    is_sound = outcome.ending is Ending.JUDGED and not has_error(outcome.findings)
    if is_sound and outcome.trial and isinstance(source, Hosted):
        outcome.findings += _Questions(source, outcome.trial).findings()


class _Questions(NamedTuple):
    source: Hosted
    trial: Trial

    @property
    def _first(self) -> HostAnswer:
        return self.trial.setup.answer

    def findings(self) -> list[Finding]:
        with_junk = self._ask(History.JUNK)
        if isinstance(with_junk, HostAnswer):
            found = [*self._unset(with_junk)] or [*self._kept(with_junk)]
        else:
            found = [_unset_memory(with_junk)] if with_junk else []
        # A seed from the clock or from a device differs in every call, whatever the memory holds.
        return found if found and self._ask(History.NONE) == self._first else []

    def _ask(self, history: History) -> HostAnswer | str | None:
        """A str says how the host failed. None if this tells nothing."""
        try:
            return self.source.answer_after(history, self.trial.binding, self.trial.chip, self.trial.inputs)
        except (HostRefusal, ShapeUnknown):
            return "the host refuses this case"
        except OperatorFault as fault:
            return f"the host fails: {fault.finding.message.rstrip('.')}"
        except (NotModelled, EarlierCallFailed):
            return None

    def _unset(self, with_junk: HostAnswer) -> Iterator[Finding]:
        host, first = self.source.host, self._first
        tiling = bytearray(with_junk.tiling)
        for _, offset, layout in host.fields_without_setter(first):
            tiling[offset : offset + layout.size_bytes] = JUNK * layout.size_bytes
        other = replace(with_junk, tiling=bytes(tiling))
        if not (effect := self._effect(other)):
            return
        fields = self._differing(other)[:_MOST_TRIED_FIELDS]
        effects = {each.name: self._effect(_with_field(first, other, each)) for each in fields}
        if not any(effects.values()):
            yield _unset_memory(effect)
        for name in filter(effects.get, effects):
            file, line = host.declaration_of(name) or (None, None)
            yield Finding(
                Code.UNSET_FIELD,
                f"The host does not set the tiling field {printable(name)}. With another value in it, {effects[name]}.",
                "Set it in the tiling function, even if its value is 0.",
                file=file,
                line=line,
            )

    def _kept(self, with_junk: HostAnswer) -> Iterator[Finding]:
        later = self._ask(History.OTHER_CASES) or self._ask(History.SAME_CASE)
        if isinstance(later, HostAnswer):
            first = self._first
            if len(later.tiling) == len(with_junk.tiling) == len(first.tiling):
                # Only what the earlier calls changed, and not the junk.
                triples = zip(first.tiling, with_junk.tiling, later.tiling, strict=True)
                later = replace(later, tiling=bytes(own if junk == new else new for own, junk, new in triples))
            effect = self._effect(later)
            later = effect and f"the host gives {self._changes(later)}, and {effect}"
        if later:
            yield Finding(Code.HOST_STATE, f"After earlier calls in the same process, {later}.", _DECLARE_IT_LOCAL)

    def _changes(self, later: HostAnswer) -> str:
        first = self._first
        pairs = {"block dim": (first.block_dim, later.block_dim), "key": (first.tiling_key, later.tiling_key)}
        for name, offset, layout in self._differing(later):
            if layout.dtype:
                pairs[name] = (layout.decode(first.tiling[offset:]), layout.decode(later.tiling[offset:]))
        changes = [f"{printable(name)} {new:,} for {old:,}" for name, (old, new) in pairs.items() if new != old]
        return listed(changes, 4) or "another answer"

    def _differing(self, other: HostAnswer) -> list[StructMember]:
        layout = self.source.host.tiling_layout(self._first)
        members = layout.members if layout and len(other.tiling) == len(self._first.tiling) else ()
        return [each for each in members if _with_field(self._first, other, each) != self._first]

    def _effect(self, other: HostAnswer) -> str:
        """What goes differently when the kernel is launched so, or ""."""
        trial, first = self.trial, self._first
        other = replace(other, printed=first.printed)
        if other == first:
            return ""
        if other.output_shapes != first.output_shapes:
            return "the outputs have other shapes"
        is_large = trial.binding.bytes_with(trial.outputs) > _LARGE_BYTES
        if is_large and replace(other, tiling=first.tiling) == first and not self._differing(other):
            return ""
        if not 1 <= other.block_dim <= MAX_CORES:
            return f"the block dim is {other.block_dim:,}"
        setup = replace(trial.setup, answer=other)
        try:
            again = trial.with_setup(setup, self.source.variant(trial.binding, setup))
        except OperatorFault:
            return "the launch fails"
        if again.trouble:
            return f"the run ends in {again.trouble}"
        for output in trial.outputs if trial.holds_values else ():
            # Another valid tiling may sum in another order.
            tolerance = Tolerance.for_values(trial.values(output), usual_tolerance(output.dtype))
            if trial.mismatches(output, again.values(output), tolerance).count:
                return f"{output.name} changes"
        return ""


def _with_field(answer: HostAnswer, other: HostAnswer, field: StructMember) -> HostAnswer:
    start, stop = field.offset_bytes, field.offset_bytes + field.layout.size_bytes
    return replace(answer, tiling=answer.tiling[:start] + other.tiling[start:stop] + answer.tiling[stop:])


def _unset_memory(effect: str) -> Finding:
    return Finding(
        Code.UNSET_FIELD,
        f"The host uses memory that it has not set. With other junk in that memory, {effect}.",
        "Give every local variable, member and tiling field a value before it is read.",
    )
