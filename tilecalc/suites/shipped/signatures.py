"""The names of an aclnn function's parameters, from the folder's headers and docs."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from tilecalc.native.source.cpp_text import code_only

_PROTOTYPE = re.compile(r"aclnnStatus\s+(aclnn\w+)GetWorkspaceSize\s*\(([^()]*)\)")
_LAST_WORD = re.compile(r"(\w+)\W*$")


class Signatures:
    def __init__(self, files: Sequence[Path]) -> None:
        self._files = files

    def names(self, api: str, count: int) -> list[str] | None:
        """Without the last two, which every function has. None unless there are `count` of them."""
        return next((names for names in self._declared.get(api, ()) if len(names) == count), None)

    def tensor_names(self, api: str, count: int) -> list[str] | None:
        """Likewise, of the parameters that are tensors or lists of them."""
        return self.names(f"{api} tensors", count)

    @cached_property
    def _declared(self) -> dict[str, list[list[str]]]:
        declared: dict[str, list[list[str]]] = {}
        for file in self._files:
            try:
                text = file.read_text(encoding="utf-8", errors="replace")
            except OSError:
                continue
            for api, listed in _PROTOTYPE.findall(text):
                parameters = [found for each in code_only(listed).split(",")[:-2] if (found := _LAST_WORD.search(each))]
                declared.setdefault(api, []).append([each[1] for each in parameters])
                tensors = [each[1] for each in parameters if "aclTensor" in each.string]
                declared.setdefault(f"{api} tensors", []).append(tensors)
        return declared
