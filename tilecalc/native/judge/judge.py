"""Judges one launch: which runs to make, which findings to believe, and which check the values get."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from tilecalc.limits import MAX_CORES, MAX_HELD_BYTES
from tilecalc.native.failures import OUR_LIMIT, HostRefusal, NotModelled, OperatorFault
from tilecalc.native.host.failures import blame_host
from tilecalc.native.judge.against_golden import NO_GOLDEN, against_golden, judged_with_golden
from tilecalc.native.judge.checks import check_defined, require_reported_shapes
from tilecalc.native.judge.cores import POSITIVE, AcrossCores, check_cores, started_on_other_cores
from tilecalc.native.judge.doubts import common_findings, doubt_made_up_values, doubt_output_shapes, path_of, port_names
from tilecalc.native.judge.elementwise import REPEATING, Probes, check_elementwise
from tilecalc.native.judge.golden import Golden
from tilecalc.native.judge.goldens.ops import admit_op
from tilecalc.native.judge.open_choices import blame_open_choices
from tilecalc.native.judge.reads import ReadCheck, reads_show_offsets
from tilecalc.native.judge.state import JudgeState
from tilecalc.native.judge.unused import excuse_skipping_cores, excuse_untouched_outputs, unread_inputs
from tilecalc.native.judge.written_inputs import require_inputs_unchanged
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Inputs, Style, is_suspect
from tilecalc.native.launch.setups import BoundOperator, Setup
from tilecalc.native.paths import shown_path
from tilecalc.native.run.recording import Recording
from tilecalc.native.run.trial import Conditions, RunTrial, Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, has_error
from tilecalc.results.golden_use import INOUT_WITHOUT_GOLDEN
from tilecalc.results.run_report import Ending, ValueCheck
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import DataList

_TOO_LARGE = "Not checked: the case is too large to keep in memory."
# A probe is small, and takes milliseconds.
_PROBE_SECONDS = 3.0
_WORTH_A_THREAD_BYTES = 2**20

_Step = Callable[[JudgeState], None]


@dataclass(frozen=True)
class Judge:
    source: BoundOperator
    launch: Launch
    chip: Chip
    conditions: Conditions
    golden: Golden | None
    probes: Probes
    # The most that the tensors may take in all, for the case to be run with values.
    held_bytes: int
    # The runs of a large case may go to several CPUs at once.
    works_ahead: bool = False

    def outcome(self) -> JudgeState:
        """Raises WritesInputs."""
        return judged_with_golden(
            lambda golden, style: replace(self, golden=golden)._outcome(style), self.golden, self.launch
        )

    def accesses(self) -> JudgeState:
        """One run, with its findings as they are: none is doubted, and no value is checked."""
        return self._guarded(self._run_once)

    def _run_once(self, outcome: JudgeState) -> None:
        binding = self.source.binding
        outcome.setup = self.source.set_up(binding, self.chip, Inputs(binding.inputs, Style()))
        conditions = replace(self.conditions, checks_order=False, explains_slowness=False)
        outcome.trial = self._trial(binding, self.chip, Style(), conditions)
        recording = outcome.trial.first.recording
        outcome.findings = list(recording.findings)
        if recording.status not in ("finished", "stopped"):
            outcome.stop(*self._early_end(recording))

    def _outcome(self, usual_style: Style) -> JudgeState:
        def doubt(outcome: JudgeState) -> None:
            doubt_made_up_values(outcome, self.source.binding, Style(), self._rerun)

        return self._guarded(partial(self._judge, usual_style=usual_style), doubt)

    def _guarded(self, judge: _Step, after_fault: _Step = lambda _: None) -> JudgeState:
        outcome = JudgeState()
        try:
            judge(outcome)
        except HostRefusal as refusal:
            outcome.stop(Ending.REFUSED, str(refusal) + self._hint_on_refusal())
        except NotModelled as gap:
            outcome.stop(Ending.NOT_MODELLED, str(gap))
        except OperatorFault as fault:
            outcome.findings = [fault.finding]
            after_fault(outcome)
        if outcome.setup:
            answer = outcome.setup.answer
            outcome.findings = [*blame_host(answer.dropped_error, outcome.findings), *answer.warnings]
        return outcome

    def _judge(self, outcome: JudgeState, usual_style: Style) -> None:
        binding = self.source.binding
        setup = outcome.setup = self.source.set_up(binding, self.chip, Inputs(binding.inputs, Style()))
        if self.launch.op:
            admit_op(self.launch.op, binding.inputs, setup.outputs)
        _require_block_dim(setup)
        # Before the probes, so that a compile error is reported immediately.
        self.source.variant(binding, setup)
        check, obstacle = self._choose_check(setup)
        style = {"elementwise": REPEATING, "tiling": POSITIVE}.get(check, usual_style)
        works_ahead = self.works_ahead and _WORTH_A_THREAD_BYTES <= binding.bytes_with(setup.outputs) <= self.held_bytes
        rotation = (
            self.probes.rotations.of(binding, setup.outputs, self.chip, style, self._probe)
            if check == "tiling"
            else None
        )
        run_again: RunTrial = self._trial
        if works_ahead and check == "tiling":
            first_asked = rotation.binding if rotation else binding
            run_again = started_on_other_cores(first_asked, self.chip, setup.answer.block_dim, style, self._trial)
        trial = outcome.trial = self._trial(binding, self.chip, style, self.conditions, works_ahead)
        if self._is_cut_by_budget(trial) and self._read_check(trial).stops_short():
            # Only the whole run can prove it.
            longer = replace(self.conditions, most_work=self.conditions.most_work * trial.block_dim)
            trial = outcome.trial = self._trial(binding, self.chip, style, longer)
        # An op has one result, and no other tensor is meant to change.
        if not self.launch.op:
            require_inputs_unchanged(trial)
        outcome.setup = trial.setup
        outcome.is_elementwise = (
            check == "elementwise" or bool(self.launch.op) or self._is_elementwise_for_estimate(trial)
        )
        self._judge_accesses(trial, outcome)
        doubt_output_shapes(outcome, trial, self.source.has_host)
        first = trial.first.recording
        rerun = partial(self._rerun, was_slow=first.was_slow, was_endless=first.was_slow and first.status != "slow")
        doubt_made_up_values(outcome, binding, style, rerun)
        outcome.findings += _check_anything_is_written(trial, outcome)
        if not trial.holds_values:
            outcome.values_text = f"{_TOO_LARGE} Addresses, coverage and order are still checked."
        elif outcome.ending is not Ending.JUDGED or not _has_finished(trial):
            outcome.values_text = "Not checked: the kernel's run is not complete."
        elif not any(output.size for output in trial.outputs):
            outcome.values_text = f"There are none to check{': the output is empty' * bool(trial.outputs)}."
            if trial.outputs and binding.unset_attrs and all(operand.size for operand in binding.inputs):
                flags = " ".join(f"--attr {name}=VALUE" for name in binding.unset_attrs)
                outcome.stop(Ending.NEEDS_FLAGS, f"With 0 for its attributes the output is empty. Add {flags}.")
        else:
            self._check_values(
                trial, check, obstacle, outcome, partial(check_cores, trial, run_again, self._probe, rotation)
            )
            if check == "tiling" and not rotation and trial.is_sound:
                rotations = self.probes.rotations
                outcome.findings += rotations.misread_axis(binding, setup.outputs, self.chip, style, self._probe)
        excuse_untouched_outputs(outcome, trial, self._trial)
        excuse_skipping_cores(outcome, trial)
        require_reported_shapes(outcome, trial)
        if outcome.ending is Ending.JUDGED and not has_error(outcome.findings):
            self._check_reads(trial, outcome)

    def _check_reads(self, trial: Trial, outcome: JudgeState) -> None:
        # A golden has settled it, and a kernel alone cannot be given other shapes.
        if outcome.values != "golden" and self.source.tiles_any_case:
            outcome.findings += (findings := list(self._read_check(trial).findings()))
            outcome.checks_offsets = not findings and reads_show_offsets(trial)
            if not trial.holds_values and (findings or outcome.checks_offsets):
                outcome.values_text = f"{_TOO_LARGE} Addresses, coverage, order and input offsets are still checked."
        outcome.findings += unread_inputs(trial, partial(self._host_reads, trial))

    def _is_cut_by_budget(self, trial: Trial) -> bool:
        is_clean = not has_error(trial.first.recording.findings)
        return is_clean and trial.first.recording.status == "slow" and self.conditions.most_work < inf

    def _read_check(self, trial: Trial) -> ReadCheck:
        probed = partial(self.probes.verdict, trial.binding, trial.outputs, self.chip, self._probe)
        return ReadCheck(trial, self.probes.miniatures, self._brief_trial, self._probe, probed)

    def _brief_trial(self, binding: Binding, chip: Chip, style: Style) -> Trial:
        """Only its reads are used. It may be twice as large as the user's case."""
        later = self.conditions.for_later_run(judges_order=False)
        conditions = replace(later, most_work=2 * later.most_work, seconds=3 * later.seconds, explains_slowness=False)
        return self._trial(binding, chip, style, conditions)

    def _host_reads(self, trial: Trial, operand: Operand) -> bool:
        """Whether the host's answer changes with this input's values."""
        if not self.source.has_host:
            return False
        answers = []
        for value in (0, 1):
            try:
                setup = self.source.set_up(
                    trial.binding.with_data(DataList((value,)), operand), self.chip, trial.inputs
                )
            except (HostRefusal, OperatorFault):
                return True
            answers.append((setup.answer.tiling, setup.answer.tiling_key, setup.outputs))
        return answers[0] != answers[1]

    def _is_elementwise_for_estimate(self, trial: Trial) -> bool:
        """With a golden or without values no check needs the probes, but the estimate does."""
        is_probed = trial.holds_values and not self.golden
        if is_probed or not (self.conditions.timing and self.source.tiles_any_case and len(trial.outputs) == 1):
            return False
        if all(operand.shape != trial.outputs[0].shape for operand in trial.binding.inputs):
            return False
        return bool(self.probes.verdict(trial.binding, trial.outputs, self.chip, self._probe).is_elementwise)

    def _holds_values(self, binding: Binding, setup: Setup) -> bool:
        return binding.bytes_with(setup.outputs) <= self.held_bytes

    def _trial(
        self,
        binding: Binding,
        chip: Chip,
        style: Style,
        conditions: Conditions | None = None,
        works_ahead: bool = False,
    ) -> Trial:
        inputs = Inputs(binding.inputs, style)
        setup = self.source.set_up(binding, chip, inputs)
        _require_block_dim(setup)
        variant = self.source.variant(binding, setup)
        conditions = conditions or self.conditions.for_later_run(judges_order=chip == self.chip)
        return Trial(binding, chip, inputs, setup, variant, conditions, self._holds_values(binding, setup), works_ahead)

    def _probe(self, binding: Binding, chip: Chip, style: Style) -> Trial:
        conditions = self.conditions.for_later_run(judges_order=False)
        seconds = min(conditions.seconds, _PROBE_SECONDS)
        conditions = replace(conditions, seconds=seconds, most_work=seconds, explains_slowness=False)
        return replace(self, held_bytes=MAX_HELD_BYTES)._trial(binding, chip, style, conditions)

    def _choose_check(self, setup: Setup) -> tuple[ValueCheck, str]:
        """And why the operator could not be probed, if so."""
        if self.golden or self.launch.op:
            return "golden", ""
        if not (self.source.tiles_any_case and self._holds_values(self.source.binding, setup)):
            return "none", ""
        verdict = self.probes.verdict(self.source.binding, setup.outputs, self.chip, self._probe)
        return "elementwise" if verdict.is_elementwise else "tiling", verdict.obstacle

    def _judge_accesses(self, trial: Trial, outcome: JudgeState) -> None:
        first = trial.first.recording
        # A slow run has no verdict, so it is repeated only for what it found.
        is_doubted = first.status != "slow" or any(each.follows_made_up_value for each in first.answer.findings)
        if first.status == "finished" if trial.holds_values else first.answer.made_up_reads and is_doubted:
            trial.run_with_other_junk()
        second = trial.second.recording if trial.second else first
        if first.status == "slow" and trial.second:
            outcome.findings = common_findings(first, second)
            outcome.stop(*self._early_end(first))
            return
        if not trial.holds_values and path_of(first) != path_of(second):
            outcome.findings = list(first.certain_findings)
            outcome.stop(
                Ending.TOO_LARGE,
                "What the kernel does depends on values, and this case is too large to keep them in memory. Try a "
                "smaller shape.",
            )
            return
        outcome.findings = list(trial.findings())
        if second.status not in ("finished", "stopped"):
            outcome.stop(*self._early_end(second))
        elif trial.holds_values and _has_finished(trial):
            outcome.findings = blame_open_choices(trial, [*outcome.findings, *check_defined(trial)])

    def _early_end(self, recording: Recording) -> tuple[Ending, str]:
        at = recording.ended_at
        place = f"{shown_path(at.file)}:{at.line}: " if at else ""
        if recording.status == "slow":
            limit = f"{self.conditions.seconds:g} s"
            return (
                Ending.SLOW,
                f"{place}The kernel was still running after {limit}. Raise --timeout, or try a smaller shape.",
            )
        if recording.status == "too-large":
            return Ending.TOO_LARGE, f"{place}The case is too large: {recording.answer.reason}. Try a smaller shape."
        return Ending.NOT_MODELLED, f"{place}Not modelled: {recording.answer.reason}. {OUR_LIMIT}"

    def _rerun(self, binding: Binding, style: Style, was_slow: bool = False, was_endless: bool = False) -> JudgeState:
        again = JudgeState()
        # A run that was cut short is cut at the same place.
        conditions = replace(self.conditions, timing=None, explains_slowness=was_endless) if was_slow else None
        try:
            again.trial = self._trial(binding, self.chip, style, conditions)
            self._judge_accesses(again.trial, again)
        except OperatorFault as fault:
            again.findings = [fault.finding]
        except (HostRefusal, NotModelled):
            pass
        return again

    def _hint_on_refusal(self) -> str:
        binding = self.source.binding
        guessed = port_names([each for each in binding.inputs if is_suspect(each) and each.dtype.is_integer])
        hints = list(binding.assumptions)
        if guessed and self.source.has_host and len({(each.shape, each.dtype) for each in binding.inputs}) > 1:
            hints.append(f"If the host reads {guessed[-1]}, give its values with --data.")
        return "".join(f" {hint}" for hint in hints)

    def _check_values(
        self, trial: Trial, check: ValueCheck, obstacle: str, outcome: JudgeState, on_cores: Callable[[], AcrossCores]
    ) -> None:
        findings: Sequence[Finding] | None
        if check == "tiling" and not trial.is_sound:
            outcome.values_text = "Not compared with those on other cores until the errors are fixed."
            return
        if check == "golden":
            findings, sentence = against_golden(trial, self.golden, self.launch, outcome)
        elif check == "elementwise":
            findings = list(check_elementwise(trial))
            sentence = f"Equal inputs give {'unequal outputs' if findings else 'equal outputs at every position'}."
            if trial.outputs[0].size == 1:
                sentence = "The operator is elementwise, but one element has no other to be compared with."
        elif check == "tiling":
            findings, sentence = on_cores()
        else:
            findings, sentence = (
                None,
                "They are checked only for undefined values, as the kernel has no host or launcher.",
            )
        if findings is not None and any(
            each.code in (Code.UNCOVERED, Code.UNDEFINED_VALUE) for each in outcome.findings
        ):
            sentence += " Elements that are unwritten or undefined are left out."
        if obstacle:
            sentence += f" They are not checked as elementwise, since {obstacle}."
        if check != "golden" and trial.binding.inouts:
            sentence += f" {INOUT_WITHOUT_GOLDEN}"
        outcome.findings += findings or ()
        outcome.values = "none" if findings is None else check
        outcome.values_text = sentence if check == "golden" else f"{sentence} {NO_GOLDEN}"


def _check_anything_is_written(trial: Trial, outcome: JudgeState) -> list[Finding]:
    """Outputs that start with values need not be written in full, so nothing else shows a kernel that does nothing."""
    recording = trial.first.recording
    is_judged = outcome.ending is Ending.JUDGED and recording.status == "finished"
    has_work = trial.outputs and all(operand.size for operand in (*trial.binding.inputs, *trial.outputs))
    is_told = any(each.code is Code.UNCOVERED for each in outcome.findings)
    if not (is_judged and has_work) or is_told or any(core.bytes_out for core in recording.cores):
        return []
    message = "No core writes anything, so the outputs keep the values that they started with."
    advice = "Look for an early return, or a loop count of 0."
    return [
        Finding(Code.IDLE_CORE, message, advice, core=0, count=trial.block_dim, cores=tuple(range(trial.block_dim)))
    ]


def _require_block_dim(setup: Setup) -> None:
    if not 1 <= (block_dim := setup.answer.block_dim) <= MAX_CORES:
        advice = (
            "Set the block dim to at least 1, even for an empty or very small tensor, and keep it within this range."
        )
        raise OperatorFault(
            Finding(Code.BLOCK_DIM, f"The block dim is {block_dim:,}, outside 1..{MAX_CORES:,}.", advice)
        )


def _has_finished(trial: Trial) -> bool:
    return trial.second is not None and trial.second.recording.status == "finished"
