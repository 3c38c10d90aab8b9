"""Runs a test kernel on the stand-in, with no host.

A program is C++ that defines `void kernel(uint8_t** tensors, const int64_t* numbers)`. Its tensors are the inputs, then
the outputs, then the workspace. Compiling is slow, so one program holds many cases, and a number chooses among them.
"""

import shutil
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from tilecalc.native.builds.cache import generated_file
from tilecalc.native.builds.kernel_build import KernelBuilder
from tilecalc.native.child.kernel_records import KernelRequest, Limits, Memory
from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.run.recording import Recording
from tilecalc.native.run.runner import CycleSearch, Runner
from tilecalc.native.source.simt_code import has_simt_code, spelt_out
from tilecalc.rules.target import DEFAULT_TARGET

_ENTRY = """
#include "kernel_operator.h"
using namespace AscendC;
{program}
extern "C" void tilecalc_kernel_entry(uint8_t** arguments) {{
    kernel(arguments + 1, reinterpret_cast<const int64_t*>(arguments[0]));
}}
"""
runner_for = cache(Runner)
RUNNER = runner_for(DEFAULT_TARGET)
LIMITS = Limits(**DEFAULT_TARGET.device_limits(48, 196_352))


class Result(NamedTuple):
    outputs: list[np.ndarray]
    recording: Recording

    @property
    def codes(self):
        """The errors and warnings."""
        return {str(finding.code) for finding in self.recording.findings if finding.severity != "note"}

    def finding(self, code):
        return next(finding for finding in self.recording.findings if finding.code == code)


@cache
def build(program, flags=(), target=DEFAULT_TARGET):
    """`program` is the path of a file, or C++ text, whose lines are then reported in /program.cpp."""
    if not (shutil.which("g++") or shutil.which("clang++")):
        pytest.skip("needs a C++ compiler")
    text = f'#include "{program.resolve()}"' if isinstance(program, Path) else f'#line 1 "/program.cpp"\n{program}'
    has_simt = target.has_threads and has_simt_code(text)
    if has_simt:
        text = spelt_out({Path(): text})[Path()]
    return KernelBuilder(flags, target, has_simt).library(generated_file("entry.cpp", _ENTRY.format(program=text))).path


def _holding(name, role, array, holds_values, initialised=False):
    data = SharedBytes.of(array.tobytes()) if holds_values else None
    return Memory(name, role, array.nbytes, array.itemsize, data, initialised)


def run(
    program, inputs=(), outputs=(), numbers=(), workspace_bytes=0, unoptimised=None, target=DEFAULT_TARGET, **request
):
    """An output is (shape, dtype), or an array that it starts as. `request` has fields of KernelRequest."""
    chip = target.usual_chip
    limits = LIMITS if target is DEFAULT_TARGET else Limits(**target.device_limits(chip.cores, chip.ub_bytes))
    request = {"block_dim": 1, "limits": limits, "framework_launch": False, "cpu_seconds": 20} | request
    holds_values = request.get("holds_values", True)
    arrays = [
        each if isinstance(each, np.ndarray) else np.broadcast_to(np.zeros((), each[1]), each[0]) for each in outputs
    ]
    results = [
        _holding(f"out{at}", "output", array, holds_values, array is given)
        for at, (array, given) in enumerate(zip(arrays, outputs, strict=True))
    ]
    memories = [
        _holding("numbers", "tiling", np.array([*numbers, 0], np.int64), True),
        *(_holding(f"in{at}", "input", array, holds_values) for at, array in enumerate(inputs)),
        *results,
        Memory("workspace", "workspace", workspace_bytes),
    ]
    asked = KernelRequest(build(program, (), target), memories, [*range(len(memories))], **request)
    recording = runner_for(target).run(
        asked, unoptimised and CycleSearch(unoptimised, lambda: asked if holds_values else None)
    )
    values = [
        each.data.array(array.dtype).reshape(array.shape)
        for each, array in zip(results, arrays, strict=True)
        if each.data
    ]
    return Result(values, recording)
