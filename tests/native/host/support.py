import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests.standin.harness import LIMITS, RUNNER
from tilecalc.native.builds.variant import Kernel
from tilecalc.native.child.kernel_records import KernelRequest, Memory
from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.host.host import Host
from tilecalc.native.source.folder import find_operator
from tilecalc.spec.chips import CHIPS

HERE = Path(__file__).parent
CHIP = CHIPS["Ascend910B3"]
needs_compiler = pytest.mark.skipif(not (shutil.which("g++") or shutil.which("clang++")), reason="needs a C++ compiler")


@cache
def built(name):
    folder = find_operator(HERE / name)
    host = Host(folder, CHIP, seconds=0.5)
    return host, Kernel(folder, host.definition)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def line_with(file, text):
    return next(number for number, line in enumerate(Path(file).read_text().splitlines(), 1) if text in line)


def written_numbers(variant, output, count, given, tiling_key=0):
    """Runs the variant on one core. `given` has the bytes of parameters by name, and the others are null."""
    result = Memory(output, "output", 8 * count, 8, SharedBytes.of(bytes(8 * count)))
    memories = [result, *(Memory(name, "tiling", len(data), 1, SharedBytes.of(data)) for name, data in given.items())]
    places = {memory.name: at for at, memory in enumerate(memories)}
    arguments = [places.get(parameter.name) for parameter in variant.parameters]
    request = KernelRequest(
        variant.library,
        memories,
        arguments,
        block_dim=1,
        tiling_key=tiling_key,
        limits=LIMITS._replace(cores=CHIP.cores),
    )
    assert not [finding for finding in RUNNER.run(request).findings if finding.severity == "error"]
    return result.data.array(np.dtype(np.int64)).tolist()
