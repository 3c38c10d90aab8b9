"""Compiling one source through the build cache."""

from tilecalc.native.builds.toolchain import OBJECT, compiled


def compile_object(source, flags):
    return compiled(source, flags).folder / OBJECT
