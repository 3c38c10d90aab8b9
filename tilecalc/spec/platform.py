"""A chip described by one of CANN's platform .ini files."""

import configparser
from functools import lru_cache
from pathlib import Path

from tilecalc.errors import InputError, printable, quoted
from tilecalc.files import read_text
from tilecalc.limits import MAX_CORES, MAX_UB_BYTES
from tilecalc.spec.chips import ARCHS, BLOCK_BYTES, Arch, Chip
from tilecalc.spec.numbers import parse_integer, within


def read_platform(path: Path) -> Chip:
    text = read_text(path)
    try:
        return parse_platform(text)
    except (configparser.Error, ValueError) as error:
        raise InputError(f"{path} is not a usable platform file: {str(error).splitlines()[0][:200]}") from None


@lru_cache(maxsize=8)
def parse_platform(text: str) -> Chip:
    # The vendor's files repeat some keys.
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#", ";"))
    parser.read_string(text)
    name = printable(_entry(parser, "version", "SoC_version"))
    arch = _arch(parser, name)
    core_types = parser.get("SoCInfo", "core_type_list", fallback="").replace(" ", "")
    core_key = "vector_core_cnt" if core_types == "CubeCore,VectorCore" else "ai_core_cnt"
    cores = _number(parser, "SoCInfo", core_key, 1, MAX_CORES)
    ub_bytes = _number(parser, "AICoreSpec", "ub_size", BLOCK_BYTES + arch.reserved_ub_bytes, MAX_UB_BYTES)
    return Chip(name=name, arch=arch, cores=cores, ub_bytes=ub_bytes - arch.reserved_ub_bytes)


def _arch(parser: configparser.ConfigParser, soc: str) -> Arch:
    if soc == "Ascend310":
        return ARCHS["tik"]
    number = parser.get("version", "NpuArch", fallback="")
    version = number or _entry(parser, "version", "AIC_version")
    for arch in ARCHS.values():
        if arch.aic_version and (version == arch.name or version.startswith(arch.aic_version)):
            return arch
    known = ", ".join(arch.name for arch in ARCHS.values() if arch.aic_version)
    raise ValueError(f"its architecture {quoted(version)} is none of {known}. Name a similar chip with soc.")


def _entry(parser: configparser.ConfigParser, section: str, key: str) -> str:
    value = parser.get(section, key, fallback="")
    if not value:
        raise ValueError(f"[{section}] has no {key}.")
    return value


def _number(parser: configparser.ConfigParser, section: str, key: str, lowest: int, highest: int) -> int:
    text = _entry(parser, section, key)
    try:
        return within(parse_integer(text), lowest, highest)
    except ValueError as error:
        raise ValueError(f"[{section}] {key}: {error}") from None
