"""What a kernel's preprocessed text says: its entries, its tiling keys and its tiling structs."""

import re
from dataclasses import dataclass
from pathlib import Path

from tilecalc.native.paths import is_users_file
from tilecalc.native.source.cpp_text import arguments_at, calls, code_only, declarations, literal_value

_LINE_MARKER = re.compile(r'^# (\d+) "((?:[^"\\\n]|\\.)*)"[ \d]*\n', re.MULTILINE)
_ENTRY = re.compile(r"__global__\b[^;{}]*?\bvoid\b(?:\s*__\w+__\b)*\s*(\w+)\s*\(")
_BODY_FOLLOWS = re.compile(r"[^;{]*\{")
_TEMPLATE_HEAD = re.compile(r"\btemplate\s*<[^;{}]*$")


@dataclass(frozen=True)
class KernelEntry:
    name: str
    # Such as "outer::", or "".
    scope: str
    is_template: bool
    # The declaration of each, as written.
    parameters: tuple[str, ...]
    file: str
    line: int


class KernelScan:
    def __init__(self, preprocessed: Path) -> None:
        pieces = _LINE_MARKER.split(preprocessed.read_text(encoding="utf-8", errors="surrogateescape"))
        # For each run of the user's lines: where it starts in `text`, its file, and its first line.
        self._places: list[tuple[int, str, int]] = []
        texts, length = [], 0
        for line, file, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            if is_users_file(file):
                self._places.append((length, re.sub(r"\\(.)", r"\1", file), int(line)))
                texts.append(text)
                length += len(text)
        self.text = "".join(texts)

    def pieces(self) -> list[tuple[Path, int, str]]:
        """The runs of the user's lines, each as its file, its first line and its text."""
        stops = [*(start for start, _, _ in self._places[1:]), len(self.text)]
        return [
            (Path(file), line, self.text[start:stop])
            for (start, file, line), stop in zip(self._places, stops, strict=False)
        ]

    def entries(self, with_scopes: bool) -> list[KernelEntry]:
        """The __global__ functions that it defines."""
        scopes = list(declarations(code_only(self.text))) if with_scopes else []
        entries = {}
        for found in _ENTRY.finditer(self.text):
            if not _BODY_FOLLOWS.match(self.text, found.end()):
                continue
            start, file, first_line = next(place for place in reversed(self._places) if place[0] <= found.start(1))
            parameters = arguments_at(self.text, found.end() - 1, angles=True)
            entries[found[1]] = KernelEntry(
                name=found[1],
                scope=next((each.scope for each in scopes if each.start <= found.start() < each.end), ""),
                is_template=bool(_TEMPLATE_HEAD.search(self.text[max(found.start() - 4000, 0) : found.start()])),
                parameters=() if parameters == ["void"] else tuple(parameters),
                file=file,
                line=first_line + self.text.count("\n", start, found.start(1)),
            )
        return list(entries.values())

    def branch_keys(self) -> set[int | None]:
        """The keys that the kernel tests for. None stands for one that is neither a number nor a constant's name."""
        return {self._number(key) for _, keys in calls(self.text, "TILING_KEY_IS|TILING_KEY_LIST") for key in keys}

    def _number(self, expression: str) -> int | None:
        is_name = expression.isidentifier()
        values = set(re.findall(rf"const\w*\s[\w\s]*\s{expression}\s*=([^;]*);", self.text)) if is_name else ()
        return literal_value(next(iter(values)) if len(values) == 1 else expression)

    def default_tiling_type(self) -> str:
        return ", ".join(next(calls(self.text, "REGISTER_TILING_DEFAULT"), ("", []))[1])

    def tiling_types_by_condition(self) -> list[tuple[str, str]]:
        """Each condition is C++ about TILING_KEY_VAR."""
        registered = calls(self.text, "REGISTER_TILING_FOR_TILINGKEY")
        return [(each[0].replace('"', ""), ", ".join(each[1:])) for _, each in registered if len(each) > 1]

    def reads_default_tiling(self) -> bool:
        return bool(re.search(r"GET_TILING_DATA\s*\(", self.text))

    def defines(self, type_name: str) -> bool:
        return bool(re.search(rf"(?:struct|class)\s+{type_name}\s*\{{|using\s+{type_name}\s*=", self.text))
