"""A chip described by one of CANN's platform .ini files."""

import configparser
from functools import lru_cache
from pathlib import Path

from tilecalc.errors import InputError, printable, quoted
from tilecalc.files import read_text
from tilecalc.limits import MAX_CORES, MAX_UB_BYTES
from tilecalc.spec.chips import ARCHS, BLOCK_BYTES, CHIPS, DEFAULT_SOC, Arch, Chip
from tilecalc.spec.numbers import parse_integer, within

# Real files have some hundred lines, and configparser takes quadratic time to complain about many bad ones.
_MAX_LINES = 10_000
_MAX_LINE_LENGTH = 10_000
_MAX_NAME_LENGTH = 40


def read_platform(path: Path) -> Chip:
    text = read_text(path)
    try:
        return parse_platform(text)
    except ValueError as error:
        raise InputError(f"{path} is not a usable platform file: {error}") from None


@lru_cache(maxsize=8)
def parse_platform(text: str) -> Chip:
    parser = _read_sections(text)
    name = printable(_entry(parser, "version", "SoC_version"))
    if len(name) > _MAX_NAME_LENGTH:
        raise ValueError(f"the name {quoted(name)} is past the limit of {_MAX_NAME_LENGTH} characters.")
    arch = _arch(parser, name)
    core_types = _text(parser, "SoCInfo", "core_type_list").replace(" ", "")
    core_key = "vector_core_cnt" if core_types == "CubeCore,VectorCore" else "ai_core_cnt"
    cores = _number(parser, "SoCInfo", core_key, 1, MAX_CORES)
    ub_bytes = _number(parser, "AICoreSpec", "ub_size", BLOCK_BYTES + arch.reserved_ub_bytes, MAX_UB_BYTES)
    return Chip(name=name, arch=arch, cores=cores, ub_bytes=ub_bytes - arch.reserved_ub_bytes)


def _read_sections(text: str) -> configparser.ConfigParser:
    lines = text.splitlines()
    if len(lines) > _MAX_LINES or max(map(len, lines), default=0) > _MAX_LINE_LENGTH:
        raise ValueError(f"it is past the limit of {_MAX_LINES:,} lines of {_MAX_LINE_LENGTH:,} characters.")
    # Not strict: a key that appears twice is no reason to refuse one of the vendor's files.
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#", ";"))
    try:
        # An indented line would otherwise continue the value above it.
        parser.read_file(" ".join(line.split()) for line in lines)
    except configparser.MissingSectionHeaderError as error:
        raise ValueError(f"line {error.lineno}, {quoted(error.line)}, comes before any [section].") from None
    except configparser.ParsingError as error:
        number = error.errors[0][0]
        raise ValueError(f"line {number}, {quoted(lines[number - 1])}, is neither [section] nor key=value.") from None
    return parser


def _arch(parser: configparser.ConfigParser, soc: str) -> Arch:
    if soc == "Ascend310":
        return ARCHS["tik"]
    number = _text(parser, "version", "NpuArch")
    version = number or _entry(parser, "version", "AIC_version")
    for arch in ARCHS.values():
        if arch.aic_version and (version == arch.name or version.startswith(arch.aic_version)):
            return arch
    known = ", ".join(arch.name for arch in ARCHS.values() if arch.aic_version)
    raise ValueError(f"its architecture {quoted(version)} is none of {known}. Name a similar chip with soc.")


def _text(parser: configparser.ConfigParser, section: str, key: str) -> str:
    return parser.get(section, key, fallback="").strip("\"'")


def _entry(parser: configparser.ConfigParser, section: str, key: str) -> str:
    if not parser.has_section(section):
        raise ValueError(f"it has no section [{section}].")
    value = _text(parser, section, key)
    if not value:
        raise ValueError(f"[{section}] has no value for {key}.")
    return value


def _number(parser: configparser.ConfigParser, section: str, key: str, lowest: int, highest: int) -> int:
    text = _entry(parser, section, key)
    try:
        return within(parse_integer(text), lowest, highest)
    except ValueError as error:
        raise ValueError(f"[{section}] {key}: {error}") from None


def chip_of(soc: str | None, platform: Path | None, cores: int | None = None, ub_bytes: int | None = None) -> Chip:
    """With `cores` and `ub_bytes` in place of its own."""
    chip = CHIPS[soc or DEFAULT_SOC] if platform is None else read_platform(platform)
    if cores is None and ub_bytes is None:
        return chip
    return chip.model_copy(update={"cores": cores or chip.cores, "ub_bytes": ub_bytes or chip.ub_bytes})
