"""The time of one call of each generated tiling function, compiled with g++ -O2. Ascend910B1, float16 add."""

import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.real_shapes import Shape, shape_pairs
from tilecalc import Case
from tilecalc.generate import GENERATED_SCHEMES, render_cpp

# Reads each shape as its rank and its axes, and prints microseconds per call for each pair that gets a plan.
_TIMER = """
#include "tiling.h"

#include <chrono>
#include <iostream>
#include <vector>

static bool read_shape(std::vector<int64_t> &dims)
{
    size_t rank = 0;
    std::cin >> rank;
    dims.resize(rank);
    for (int64_t &dim : dims) std::cin >> dim;
    return bool(std::cin);
}

int main()
{
    // Through a volatile pointer, no call can be specialised for its arguments or moved out of the loop.
    const volatile auto plan = &timed::plan;
    constexpr int kCalls = 200;
    for (std::vector<int64_t> x, y; read_shape(x) && read_shape(y);) {
        const tilecalc::Shape shapes[] = {{x.data(), x.size()}, {y.data(), y.size()}};
        if (plan(shapes, 2, 48, 196352).reason) continue;
        const auto start = std::chrono::steady_clock::now();
        for (int call = 0; call < kCalls; ++call) plan(shapes, 2, 48, 196352);
        const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
        std::cout << taken.count() / kCalls << '\\n';
    }
}
"""


def call_microseconds(scheme: str, pairs: list[tuple[Shape, Shape]]) -> list[float]:
    """One time for each pair that the scheme has a plan for. Empty tensors need no search, and are left out."""
    shapes = [shape for pair in pairs if all(map(all, pair)) for shape in pair]
    lines = "\n".join(" ".join(map(str, (len(shape), *shape))) for shape in shapes)
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tiling.h").write_text(render_cpp(Case(shape=1, scheme=scheme), namespace="timed"))
        (folder / "timer.cpp").write_text(_TIMER)
        subprocess.run(["g++", "-std=c++17", "-O2", "timer.cpp", "-o", "timer"], cwd=folder, check=True)
        printed = subprocess.check_output([folder / "timer"], input=lines, text=True)
    return list(map(float, printed.split()))


def measure(samples: Path) -> dict[str, float]:
    """Each scheme's median microseconds per call."""
    pairs = shape_pairs(samples)
    return {scheme: median(call_microseconds(scheme, pairs)) for scheme in GENERATED_SCHEMES}
