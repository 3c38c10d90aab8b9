"""The commands that only print reference text: socs and explain."""

import click

from tilecalc.cli.options import format_option
from tilecalc.cli.streams import emit
from tilecalc.errors import InputError, quoted, suggestion
from tilecalc.output.formats import json_text


@click.command()
@format_option("text", "json")
def socs(output_format: str) -> None:
    """List the chips."""
    from rich.text import Text

    from tilecalc.output.reference.pages import CHIP_COLUMNS, chip_rows
    from tilecalc.output.terminal import table_lines
    from tilecalc.results.findings import FORMAT_VERSION
    from tilecalc.spec.chips import CHIPS

    if output_format == "text":
        rows = [(name, *figures) for names, *figures in chip_rows() for name in names.split()]
        emit(Text("\n").join(table_lines(CHIP_COLUMNS, rows, right_from=1)))
        return
    chips = [
        {
            "name": chip.name,
            "arch": chip.arch.name,
            "cores": chip.cores,
            "ub": chip.ub_bytes,
            "data_copy_pad": bool(chip.arch.copy_pad_bytes),
            "broadcast": bool(chip.arch.broadcast_bytes),
            "queue_buffers": chip.arch.queue_buffers,
        }
        for chip in CHIPS.values()
    ]
    emit(json_text({"format_version": FORMAT_VERSION, "socs": chips}))


def _topics() -> list[str]:
    from tilecalc.model.schemes import SCHEMES
    from tilecalc.output.reference.calls import call_names
    from tilecalc.results.codes import CODES

    return ["auto", *SCHEMES, *CODES, "formula", "calls", "agents", *call_names()]


def _completed(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in _topics() if name.startswith(typed)]


@click.command()
@click.argument("name", required=False, shell_complete=_completed)
def explain(name: str | None) -> None:
    """Explain a finding, a scheme, a kernel call or formulas.

    Without NAME, list the findings and schemes. `explain calls` lists the calls that `run` models.
    `explain agents` prints a SKILL.md for coding agents.
    """
    from rich.text import Text

    from tilecalc.model.schemes import SCHEMES
    from tilecalc.output.reference.calls import call_list, call_reference
    from tilecalc.output.reference.markdown import markdown_lines
    from tilecalc.output.reference.pages import (
        AUTO_REFERENCE,
        NOTATION,
        agents_skill,
        finding_reference,
        scheme_reference,
    )
    from tilecalc.output.terminal import labelled
    from tilecalc.results.codes import CODES

    topic = (name or "").strip().lower().replace("_", "-")
    if topic in ("agents", "agent", "skill"):
        # As it is, so that it can be saved as a file.
        emit(agents_skill())
        return
    if name is None:
        summaries = {"auto": "How a scheme is chosen when you name none."}
        summaries |= {scheme.name: scheme.summary for scheme in SCHEMES.values()}
        summaries |= {code: f"{facts.severity}: {facts.when}" for code, facts in CODES.items()}
        summaries["formula"] = "The language of --formula, with ready recipes."
        summaries["calls"] = "The kernel calls that `tilecalc run` models."
        summaries["agents"] = "For a program that writes kernels: how to edit, sweep and read."
        width = max(map(len, summaries)) + 1
        lines = [labelled(topic.ljust(width), "bold", summary, width) for topic, summary in summaries.items()]
    elif topic in SCHEMES:
        lines = markdown_lines(f"{scheme_reference(topic)}\n{NOTATION}")
    elif topic in CODES:
        lines = markdown_lines(finding_reference(topic))
    elif topic == "auto":
        lines = markdown_lines(AUTO_REFERENCE)
    elif topic in ("formula", "formulas"):
        from tilecalc.output.reference.formula import formula_reference

        lines = markdown_lines(formula_reference())
    elif topic == "calls":
        lines = markdown_lines(call_list())
    elif call := call_reference(name.strip().removeprefix("AscendC::")):
        lines = markdown_lines(call)
    else:
        hint = suggestion(topic, _topics())
        raise InputError(
            f"{quoted(name)} is not a finding, a scheme or a modelled call.{hint} "
            "`tilecalc explain` and `tilecalc explain calls` list them."
        )
    emit(Text("\n").join(lines))
