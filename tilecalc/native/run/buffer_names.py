"""What the kernel's source calls its buffers."""

import re

from tilecalc.files import source_line
from tilecalc.native.run.recording import SourceLine

_FIRST_ARGUMENT = re.compile(r"InitBuffer\s*(?:<[^>]*>)?\(\s*(?:this\s*->\s*)?([^,]+?)\s*,")


def buffer_name(source: SourceLine) -> str:
    """InitBuffer's first argument. A compiler may give any line of a call that has several."""
    for start in range(source.line, max(source.line - 4, 0), -1):
        line = source_line(source.file, start)
        if "InitBuffer" in line and (match := _FIRST_ARGUMENT.search(f"{line} {source_line(source.file, start + 1)}")):
            return match[1]
        if start < source.line and line.rstrip().endswith(";"):
            break
    return f"line {source.line}"
