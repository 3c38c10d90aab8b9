"""An operator's source and a launch in, a RunReport out."""

from collections.abc import Iterable
from dataclasses import replace
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, quoted
from tilecalc.files import read_json
from tilecalc.limits import MAX_GOLDEN_BYTES
from tilecalc.native.judge import tensor_files
from tilecalc.native.judge.against_golden import requiring_golden
from tilecalc.native.judge.report import Judged
from tilecalc.native.operator import Operator, chip_named_by
from tilecalc.native.run.timing import Detail
from tilecalc.native.source.folder import find_operator
from tilecalc.results.run_report import RunReport
from tilecalc.spec.launch import BuildOptions, Launch
from tilecalc.spec.shapes import format_shape
from tilecalc.spec.stored_plan import stored_plan
from tilecalc.spec.tensors import Tensor


def run(
    path: str | PathLike[str],
    /,
    *,
    include_dirs: Iterable[str | PathLike[str]] = (),
    defines: Iterable[str] = (),
    opbase: str | PathLike[str] | None = None,
    save_tensors: str | PathLike[str] | None = None,
    **keys: Any,
) -> RunReport:
    """Compile and execute an operator's folder or a kernel's file, and judge what it does.

    The keys are the flags of `tilecalc run`. Raises InputError where that command has no verdict.
    """
    options = build_options_of(path, include_dirs, defines, opbase)
    if save_tensors is not None:
        tensor_files.require_folder(Path(save_tensors))
    report, judged = run_launch(Path(path), Launch(**keys), options, saves_tensors=save_tensors is not None)
    report = replace(report, tensors=judged.tensors())
    if save_tensors is not None and report.tensors:
        tensor_files.save_tensors(report.tensors, Path(save_tensors))
    if report.status == "skipped":
        raise InputError(*report.reason.splitlines())
    return report


def build_options_of(
    path: object,
    include_dirs: Iterable[str | PathLike[str]],
    defines: Iterable[str],
    opbase: str | PathLike[str] | None,
) -> BuildOptions:
    """From the arguments of a Python call."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"{quoted(path)} is not the path of an operator's folder or a kernel's file.")
    folders = [include_dirs] if isinstance(include_dirs, str | PathLike) else include_dirs
    macros = (defines,) if isinstance(defines, str) else tuple(defines)
    return BuildOptions(tuple(map(Path, folders)), macros, Path(opbase) if opbase else None)


def run_launch(
    path: Path, launch: Launch, options: BuildOptions, timing: Detail = Detail.TOTAL, saves_tensors: bool = False
) -> tuple[RunReport, Judged]:
    """The report has no tensors. They are still held by the second."""
    launch, planned, options, fields = prepared(path, launch, options)
    with Operator(path, options, chip_named_by(planned)) as operator:
        require_comparison(operator, launch)
        judged = operator.examine(planned, timing, held_bytes=MAX_GOLDEN_BYTES if saves_tensors else None)
        report = requiring_golden(_beside_own_plan(judged.report(with_fields=True)))
    if fields is not None:
        given = report.launch.model_copy(update={"tiling": launch.tiling})
        report = replace(report, launch=given, tiling=report.tiling or fields)
    return report, judged


def prepared(
    path: Path, launch: Launch, options: BuildOptions
) -> tuple[Launch, Launch, BuildOptions, dict[str, Any] | None]:
    """The launch with the folder's settings, the same with a plan's values, the options, and the plan's fields."""
    launch, options = _with_settings(path, launch, options)
    planned, fields = launch, None
    if isinstance(launch.tiling, Path) and launch.tiling.suffix.lower() == ".json":
        planned, fields = _with_plan(launch, launch.tiling)
    return launch, planned, options, fields


def require_comparison(operator: Operator, launch: Launch) -> None:
    if (launch.rtol, launch.atol) != (None, None) and not (launch.op or operator.goldens.of(launch)):
        raise InputError("needs --golden or --op to compare with.", key="atol" if launch.rtol is None else "rtol")


def _with_settings(path: Path, launch: Launch, options: BuildOptions) -> tuple[Launch, BuildOptions]:
    """tilecalc.toml gives the launcher and what the source needs to compile, and says which inputs are in-outs."""
    settings = find_operator(path, options.include_dirs).settings
    if launch.block_dim is None and launch.tiling is None:
        launcher = launch.launcher or settings.function("launcher")
        launch = launch.model_copy(update={"launcher": launcher}).with_inouts(settings.inout_names)
    return launch, options.over(settings.build_options)


def _beside_own_plan(report: RunReport) -> RunReport:
    """Adds the estimate of tilecalc's plan for the same tensors and the same vector work, where it has a plan."""
    if not (report.estimate and report.is_elementwise and len(report.outputs) == 1):
        return report
    from tilecalc.api import plan
    from tilecalc.model.kernel.timing import estimate_schedule

    launch, [output] = report.launch, report.outputs
    try:
        own = plan(
            inputs=[f"{format_shape(each.shape)}:{each.dtype}" for each in report.inputs],
            out_dtype=str(output.dtype),
            op=launch.op or "custom",
            replay="off",
            **{key: value for key in ("soc", "platform", "cores", "ub") if (value := getattr(launch, key))},
        )
    except InputError:
        return report
    if not (own.ok and own.schedule and own.work.out.size == prod(output.shape)):
        return report
    theirs = estimate_schedule(own.schedule, report.estimate.vector_cycles)
    return replace(report, estimate=report.estimate._replace(plan_microseconds=theirs and theirs.microseconds))


def _with_plan(launch: Launch, path: Path) -> tuple[Launch, dict[str, Any]]:
    """A plan's report gives the tiling's bytes, and whatever else the launch leaves out."""
    from tilecalc.api import verify

    stored = stored_plan(read_json(path), path)
    if stored is None:
        raise InputError(f"{path} is not a report. Write one with `tilecalc plan -o {path}`.", key="tiling")
    try:
        plan = verify(**{**stored.keys, "tiling": stored.tiling, "replay": "off"})
    except InputError as error:
        raise InputError(*(problem.at(path) for problem in error.records)) from None
    assert plan.tiling is not None
    work = plan.work
    keys: dict[str, Any] = {"tiling": plan.layout.pack(plan.tiling)}
    if launch.block_dim is None:
        keys["block_dim"] = plan.block_dim
    if launch.shape is None and not launch.inputs:
        keys["inputs"] = tuple(Tensor(None, each.shape, launch.dtype or each.dtype) for each in work.inputs)
        keys["results"] = launch.results or (Tensor(None, work.out.shape, launch.dtype or work.out.dtype),)
    if not (launch.soc or launch.platform):
        keys |= {"soc": plan.case.soc, "platform": plan.case.platform}
    return launch.model_copy(update=keys), stored.tiling
