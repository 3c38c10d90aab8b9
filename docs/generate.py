"""Rewrites the generated parts of the manual from the text that `explain`, `socs` and `schema` print.

It also copies the code blocks of an English page into its Chinese translation.

Run it as `python -m docs.generate`. A test fails while a page is out of date.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tilecalc.model.schemes import SCHEMES
from tilecalc.output.reference import pages as reference
from tilecalc.output.reference.calls import call_tables
from tilecalc.output.reference.formula import formula_reference
from tilecalc.results.codes import CODES
from tilecalc.spec.case import Case
from tilecalc.spec.chips import ARCHS
from tilecalc.spec.dtypes import DTYPES

_PART = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_CODE_BLOCK = re.compile(r"^```.*?^```$", re.DOTALL | re.MULTILINE)
_ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(_ROOT.glob("README*.md")), *sorted((_ROOT / "docs").glob("*.md"))]


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (columns, ["---"] * len(columns), *rows))


def _native_dtypes() -> str:
    rows = []
    for arch in ARCHS.values():
        ops_by_dtypes: dict[frozenset[str], list[str]] = {}
        for op, dtypes in arch.native.items():
            ops_by_dtypes.setdefault(dtypes, []).append(op)
        rows += [
            (arch.name, " ".join(ops), " ".join(name for name in DTYPES if name in dtypes))
            for dtypes, ops in ops_by_dtypes.items()
        ]
    return _table(("Arch", "Ops", "Native dtypes"), rows)


def _casts() -> str:
    def direct(pairs: Sequence[tuple[str, str]]) -> str:
        targets = {source: [target for target in DTYPES if (source, target) in pairs] for source in DTYPES}
        return "; ".join(f"{source} to {' '.join(names)}" for source, names in targets.items() if names)

    return _table(("Arch", "Direct casts"), ((arch.name, direct(arch.casts)) for arch in ARCHS.values()))


def _parts() -> dict[str, str]:
    return {
        "case-keys": _table(
            ("Key", "Meaning"), ((f"`{key}`", field.description or "") for key, field in Case.model_fields.items())
        ),
        "chips": _table(reference.CHIP_COLUMNS, reference.chip_rows()),
        "native-dtypes": _native_dtypes(),
        "casts": _casts(),
        "scheme-list": _table(("Scheme", "For"), ((f"[{name}](#{name})", s.summary) for name, s in SCHEMES.items())),
        "schemes": "\n".join(
            [f"{reference.NOTATION}\n", reference.AUTO_REFERENCE, *map(reference.scheme_reference, SCHEMES)]
        ),
        "calls": call_tables(),
        "formula": formula_reference(),
        "findings": "\n".join(map(reference.finding_reference, CODES)),
    }


def _with_code_of(original: Path, translation: str) -> str:
    blocks = _CODE_BLOCK.findall(original.read_text("utf-8"))
    if len(blocks) != len(_CODE_BLOCK.findall(translation)):
        raise ValueError(f"{original.name} and its translation have different numbers of code blocks")
    return _CODE_BLOCK.sub(lambda _: blocks.pop(0), translation)


def current(page: Path) -> str:
    text = page.read_text("utf-8")
    if ".zh-CN" in page.name:
        return _with_code_of(page.with_name(page.name.replace(".zh-CN", "")), text)
    parts = _parts()
    return _PART.sub(lambda found: f"{found[1]}\n{parts[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    for page in PAGES:
        if (text := current(page)) != page.read_text("utf-8"):
            page.write_text(text, "utf-8")
