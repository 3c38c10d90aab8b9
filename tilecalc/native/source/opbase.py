"""The user's own checkout of opbase, which has the DAG templates. tilecalc neither ships nor downloads them."""

import re
from pathlib import Path

from tilecalc.native.failures import NeedsFlags
from tilecalc.native.paths import TEMPLATES_FOLDER, shown_path
from tilecalc.native.source.files import read_source, sources_in
from tilecalc.native.source.folder import OperatorFolder

# How a source names one of their headers.
TEMPLATE_HEADER = re.compile(r"(?:op_common/)?atvoss/(.*)")
_NAMES = ("opbase", "ops-base", "third_party/opbase")
_PIN_FILE = "cmake/third_party/opbase.cmake"
_USUAL_URL = "https://gitcode.com/cann/opbase.git"


def is_opbase(folder: Path) -> bool:
    return (folder / TEMPLATES_FOLDER).is_dir()


def find_opbase(operator: OperatorFolder) -> Path | None:
    """The one among its include folders, or else one in or beside its repository."""
    root = operator.repository or operator.path
    nearby = (parent / name for parent in (root, *root.parents[:2]) for name in _NAMES)
    return next(filter(is_opbase, (*operator.include_dirs, *nearby)), None)


def tiling_sources(opbase: Path, headers: set[Path]) -> list[Path]:
    """Those of each family of templates whose headers are included."""
    inside = (
        each.relative_to(opbase / TEMPLATES_FOLDER)
        for each in headers
        if each.is_relative_to(opbase / TEMPLATES_FOLDER)
    )
    families = sorted({each.parts[0] for each in inside})
    return [source for family in families for source in sources_in(opbase / "src/op_common/atvoss" / family)]


def missing_opbase(operator: OperatorFolder, source: Path) -> NeedsFlags:
    pin = operator.repository and operator.repository / _PIN_FILE
    text = read_source(pin) if pin and pin.is_file() else ""
    commit = re.search(r"\bOPBASE_TAG_ID\s+\"?([\w.-]+)", text)
    url = re.search(r"\bGIT_REPOSITORY\s+(https://[\w./-]+)", text)
    pinned = f", check out {commit[1]}, which this repository pins" if commit else ""
    return NeedsFlags(
        f"{shown_path(source)} uses the DAG templates (atvoss), which are in the repository opbase. Clone "
        f"{url[1] if url else _USUAL_URL}{pinned}, and give its folder with --opbase DIR. A folder named opbase beside "
        "your repository needs no flag."
    )
