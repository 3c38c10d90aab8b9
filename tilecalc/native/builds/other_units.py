"""Tells that a kernel uses the cube or communication, which explains any failure of its build or of its host's."""

import re
from collections.abc import Iterable
from pathlib import Path

from tilecalc.errors import printable
from tilecalc.native.failures import NotModelled
from tilecalc.native.paths import shown_path
from tilecalc.native.source.cpp_text import code_only

# Only what no vector code has. To include a header is no use of it.
_USES = {
    "communication between chips": re.compile(
        r"\b(Hccl(?=\s*<|\s+\w+;)|GetHcclContext|Mc2InitTiling|HcclOpResParam)\b"
    ),
    "the cube unit (matmul)": re.compile(
        r"\b(REGIST_MATMUL_OBJ|Matmul(?:Impl|Type)?(?=\s*<)|(?:Mmad|Fixpipe)(?=\s*[(<])|BlockMmad|TCubeTiling"
        r"|(?:Que|T)Position::(?:[AB][12]|CO1)|__c[abc]__|__cbuf__)\b"
    ),
}


def use_of_other_units(pieces: Iterable[tuple[Path, int, str]], operator: Path) -> NotModelled | None:
    """Each piece is a file, its first line and its text. Shared headers count only if they are an operator's kernel."""
    kernels = [each for each in pieces if each[0].is_relative_to(operator) or "op_kernel" in each[0].parts]
    kernels.sort(key=lambda each: not each[0].is_relative_to(operator))
    codes = [(file, line, code_only(text)) for file, line, text in kernels]
    for unit, use in _USES.items():
        for file, first_line, code in codes:
            if found := use.search(code):
                line = first_line + code.count("\n", 0, found.start())
                place = printable(f"{shown_path(file)}:{line}")
                return NotModelled(f"{place}: this kernel uses {unit}, which tilecalc does not model ({found[1]}).")
    return None
