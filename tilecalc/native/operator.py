"""An operator's source, ready to be run on any number of launches."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from pathlib import Path
from threading import Lock
from typing import Any

from tilecalc.errors import InputError
from tilecalc.limits import MAX_GOLDEN_BYTES, MAX_HELD_BYTES
from tilecalc.machine import naming_limits, room_for_threads, usable_cpus
from tilecalc.native.builds.variant import Kernel
from tilecalc.native.failures import DoesNotCompile, NotModelled
from tilecalc.native.host.host import Host
from tilecalc.native.judge.elementwise import Probes
from tilecalc.native.judge.golden import Goldens
from tilecalc.native.judge.host_memory import question_host
from tilecalc.native.judge.judge import Judge
from tilecalc.native.judge.report import Judged
from tilecalc.native.judge.written_inputs import WritesInputs
from tilecalc.native.launch.adjusted import Adjusted
from tilecalc.native.launch.alone import Alone
from tilecalc.native.launch.binding import Binding
from tilecalc.native.launch.hosted import Hosted
from tilecalc.native.launch.inputs import Inputs, Style
from tilecalc.native.launch.launched import Launched
from tilecalc.native.launch.launcher import Answer, Launcher
from tilecalc.native.launch.setups import BoundOperator
from tilecalc.native.run.runner import Runner
from tilecalc.native.run.timing import Detail
from tilecalc.native.run.trial import Conditions
from tilecalc.native.source.build_files import AutoSync
from tilecalc.native.source.definition import Definition, DtypeRow, HostAnswer
from tilecalc.native.source.folder import find_operator
from tilecalc.native.source.opbase import is_opbase
from tilecalc.results.run_report import RunReport
from tilecalc.rules.target import DEFAULT_TARGET, target_of
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import BuildOptions, FunctionFile, Launch
from tilecalc.threads import HomeThread, Once

# A host takes microseconds, so one that needs longer than this does not end.
_HOST_SECONDS = 10.0


class Operator:
    """It keeps its builds and what its probes showed. Threads may share one, and a process may be sent one."""

    def __init__(self, path: Path, options: BuildOptions | None = None, chip: Chip | None = None) -> None:
        """It is built for this chip. By default that is the usual one of the first arch that it lists."""
        self.path, self.options = Path(path), options or BuildOptions()
        opbase = self.options.opbase
        if opbase and not is_opbase(opbase):
            raise InputError(f"{opbase} is not a checkout of opbase.", key="opbase")
        include_dirs, target = [*filter(None, [opbase]), *self.options.include_dirs], target_of(chip) if chip else None
        self.folder = replace(find_operator(path, include_dirs, self.options.defines, target), named_chip=chip)
        self._lock = Lock()
        # The golden runs there.
        self.home = HomeThread()
        self._runner = Runner(self.folder.target)
        self._hosts: dict[float, Host] = {}
        self._kernel: Kernel | None = None
        # The same kernel without the OpDef, if there is one.
        self.direct_kernel = Kernel(self.folder, None)
        self._launchers: Once[Launcher] = Once()
        self.goldens = Goldens(self.folder, self.home)
        self._probes: dict[object, Probes] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Operator, (self.path, self.options, self.folder.named_chip)

    @property
    def definition(self) -> Definition | None:
        """None for a kernel alone. This builds the host."""
        return None if self.folder.layout == "kernel" else self._host(_HOST_SECONDS).definition

    def __enter__(self) -> "Operator":
        return self

    def __exit__(self, *_: object) -> None:
        """Ends its workers."""
        self._runner.close()
        for host in self._hosts.values():
            host.close()

    def run(self, launch: Launch, timing: Detail | None = None, most_work: float = inf) -> RunReport:
        """Raises InputError where the flags do not fit the operator, or its source cannot be built.

        Without `timing` there is no estimate, and the run is a little quicker.
        """
        return self.examine(launch, timing, most_work).report(with_fields=True)

    def examine(
        self, launch: Launch, timing: Detail | None = None, most_work: float = inf, held_bytes: int | None = None
    ) -> Judged:
        """All that `run` does, with the launch's tensors still held."""
        works_ahead = room_for_threads(usable_cpus()) > 1
        judged = self.judge(launch, held_bytes, most_work, timing=timing, works_ahead=works_ahead)
        with naming_limits():
            question_host(judged)
        return judged

    def judge(
        self,
        launch: Launch,
        held_bytes: int | None = None,
        most_work: float = inf,
        checks_order: bool = True,
        timing: Detail | None = None,
        works_ahead: bool = False,
        accesses_only: bool = False,
        explains_slowness: bool = True,
    ) -> Judged:
        """A case whose tensors pass `held_bytes` is run without values. `most_work` replaces the clock.

        `accesses_only` makes one run and gives its raw findings, to compare guesses about a launch. It is no verdict.
        """
        launch = self.with_chip(launch)
        chip = launch.chip()
        golden = self.goldens.of(launch, most_work)
        auto_sync = self.folder.auto_sync_on(chip) if launch.auto_sync is None else AutoSync(launch.auto_sync)
        if held_bytes is None:
            held_bytes = MAX_GOLDEN_BYTES if (golden and golden.is_asked) or launch.op else MAX_HELD_BYTES
        probes = self._probes.setdefault((auto_sync.is_on, launch.launcher), Probes())

        def judged(found_inouts: frozenset[str] = frozenset()) -> Judged:
            source = self._source(launch, found_inouts)
            source = Adjusted(source, chip, launch.set) if launch.set else source
            conditions = Conditions(
                self._runner,
                auto_sync.is_on,
                source.has_host,
                launch.timeout,
                most_work,
                checks_order,
                timing,
                explains_slowness,
            )
            judge = Judge(source, launch, chip, conditions, golden, probes, held_bytes, works_ahead)
            outcome = judge.accesses() if accesses_only else judge.outcome()
            return Judged(self.path, self.options, launch, chip, source, outcome, auto_sync)

        with naming_limits():
            try:
                return judged()
            except WritesInputs as written:
                again = judged(written.names)
                again.outcome.findings += written.warnings
                return again

    def with_chip(self, launch: Launch) -> Launch:
        """A launch that names no chip runs on the one that the operator was built for."""
        built = self.folder.chip
        assert (chip_named_by(launch) or built).arch == built.arch
        if launch.soc or launch.platform or built.name == DEFAULT_TARGET.usual_chip.name:
            return launch
        return launch.model_copy(update={"soc": built.name})

    def bind(self, launch: Launch) -> Binding:
        """Where the launch leaves the output's dtype open, the host chooses it."""
        return self._source(launch).binding

    def agrees_with_inference(self, launch: Launch) -> bool:
        """Whether the operator's dtype inference allows the launch's dtype row."""
        source = self._source(launch)
        return not isinstance(source, Hosted) or bool(source.rows_as_inferred(source.binding, [source.binding.row]))

    def is_built_alike(self, one: DtypeRow, other: DtypeRow) -> bool:
        """Whether the kernel's macros are the same in these two rows of the OpDef."""
        return self._kernel is None or self._kernel.is_built_alike(one, other)

    def ask_launcher(self, launch: Launch) -> Answer:
        """With no kernel built. Raises HostRefusal, OperatorFault or InputError."""
        launch = self.with_chip(launch)
        source = self._source(launch)
        assert isinstance(source, Launched)
        return source.ask(source.binding, launch.chip())

    def ask_host(self, launch: Launch) -> HostAnswer:
        """What the host answers, with no kernel built or run. Raises HostRefusal, OperatorFault or InputError."""
        launch = self.with_chip(launch)
        chip = launch.chip()
        with naming_limits():
            source = self._source(launch)
            return source.set_up(source.binding, chip, Inputs(source.binding.inputs, Style())).answer

    def launcher(self, given: FunctionFile | Callable[..., Any]) -> Launcher:
        """It is loaded once. Raises InputError."""
        return self._launchers.get(given, lambda: self.home.call(lambda: Launcher(given)))

    def _host(self, seconds: float) -> Host:
        with self._lock:
            if seconds not in self._hosts:
                host = Host(self.folder, self.folder.chip, seconds)
                try:
                    # Reading the definition builds the host.
                    self._kernel = self._kernel or Kernel(self.folder, host.definition)
                except (DoesNotCompile, NotModelled) as failure:
                    raise self.direct_kernel.other_units() or failure from None
                self._hosts[seconds] = host
            return self._hosts[seconds]

    def _source(self, launch: Launch, found_inouts: frozenset[str] = frozenset()) -> BoundOperator:
        source: BoundOperator
        if launch.launcher:
            source = Launched(
                self.direct_kernel, self.folder.name, self.launcher(launch.launcher), launch, found_inouts
            )
        elif self.folder.layout == "kernel":
            source = Alone(self.direct_kernel, self.folder.name, launch)
        else:
            host = self._host(min(launch.timeout, _HOST_SECONDS))
            assert self._kernel is not None
            source = Hosted(host, self._kernel, launch)
        if found_inouts:
            source.binding = source.binding.with_found_inouts(found_inouts)
        return source


def chip_named_by(launch: Launch) -> Chip | None:
    """None if the operator's source is to choose. Raises InputError for one whose source cannot be run."""
    if not (launch.soc or launch.platform):
        return None
    target_of(chip := launch.chip(), "platform" if launch.platform else "soc")
    return chip
