"""Builds source that names something which tilecalc does not model, so that it matters only if a case reaches it.

The compiler tells where such names are. In a copy of the source, a statement that has one becomes a call that ends the
case, and a declaration gets a type that allows no use. The compiler then finds those uses, until none is left.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from tilecalc.native.builds.cache import code_digest, digest, drafting, found_note, keep_note
from tilecalc.native.builds.compiler import CompileError, compiler
from tilecalc.native.builds.complaints import Complaint, complaints_in
from tilecalc.native.builds.diagnosis import Gap, is_modelled_call, known_gap
from tilecalc.native.paths import INCLUDE, STANDIN
from tilecalc.native.source.cpp_text import blanked, blanked_but_directives, code_only, is_declared
from tilecalc.native.source.statements import Piece, Structure
from tilecalc.rules.target import Target

_Built = TypeVar("_Built")
_MOST_ROUNDS = 12
_PLACEHOLDER = re.compile(r"\b[Uu]nmodelled(?:Type)?<(\d+)>")
_DECLARATIONS = {
    "member": "::tilecalc::Unmodelled<{gap}> {name};",
    "constant": "static constexpr ::tilecalc::Unmodelled<{gap}> {name}{{}};",
    "alias": "using {name} = ::tilecalc::UnmodelledType<{gap}>;",
    "parameter": "const ::tilecalc::Unmodelled<{gap}>& {name}",
    "template parameter": "const auto& {name}",
}
_MIXED_CHOICE = re.compile(
    r"(operands to '\?:' have different types|conditional expression is ambiguous).*(half|[fF]loat16)"
)
_ASSERTION = re.compile(r"^[ \t]*ASSERT\s*\([^;{}]*\)(?=\s*;)", re.MULTILINE)
_CHOICE_SIGN = re.compile(r"\?|(?<!:):(?!:)")
# What such a kernel does on the cube cores would be left out in silence.
_ASKS_FOR_CORE_TYPE = re.compile(r"\b(ASCEND_IS_(NOT_)?AI[CV]|g_coreType|__DAV_\w*(CUBE|VEC)__)\b")


class Copy(NamedTuple):
    """What to compile in place of the user's files."""

    texts: Mapping[Path, str]
    # Lines to put before each of them.
    opening: str
    flags: Sequence[str] = ()


def built_around_gaps(
    build: Callable[[Copy | None], _Built], texts: Mapping[Path, str], key: Sequence[str], target: Target
) -> _Built:
    """`build` is given None for the files as they are. `key` has what else the build depends on.

    Raises CompileError with the error that stands in the way.
    """
    note = digest("gaps", compiler().identity, *key, *map(str, texts), *texts.values())
    flags = ["-ferror-limit=0" if compiler().is_clang else "-fmax-errors=0"]
    if (known := found_note(note)) and known["tilecalc"] == _own_digest():
        return build(Copy({**texts, **{Path(path): text for path, text in known["texts"]}}, known["opening"], flags))
    try:
        return build(None)
    except CompileError as error:
        first = error
    edits, failure = _Edits(texts, target), first
    for _ in range(_MOST_ROUNDS):
        edits.answer(failure, first)
        try:
            built = build(Copy(edits.texts, edits.opening, flags))
        except CompileError as error:
            failure = error
            continue
        changed = [(str(path), text) for path, text in edits.texts.items() if text != texts[path]]
        with drafting(note) as draft:
            keep_note(note, {"tilecalc": _own_digest(), "texts": changed, "opening": edits.opening}, draft)
        return built
    raise first


@cache
def _own_digest() -> str:
    files = [*sorted(INCLUDE.rglob("*.h")), *sorted(Path(__file__).parent.glob("*.*"))]
    return code_digest("native/source/statements.py", *(str(each.relative_to(STANDIN.parent)) for each in files))


class _Cut(NamedTuple):
    piece: Piece
    gap: int
    line: int


class _Edits:
    def __init__(self, texts: Mapping[Path, str], target: Target) -> None:
        self.texts = dict(texts)
        self.opening = '#include "tilecalc/gaps.h"\n'
        self._target = target
        self._code = "\n".join(map(code_only, texts.values()))
        self._gaps: list[Gap] = []

    def answer(self, failure: CompileError, first: CompileError) -> None:
        """Edits what the compiler complains of, or raises the error to report."""
        complaints = complaints_in(failure.output, self.texts)
        if self._drops_assertions(complaints) or self._widens_choices(complaints):
            return
        structure = cache(lambda path: Structure(self.texts[path]))
        cuts: dict[Path, list[_Cut]] = {}
        opening, unknown = self.opening, []
        for complaint in complaints:
            if self._declares_for_lookup(complaint):
                continue
            if (gap := self._gap_of(complaint)) is None:
                unknown += [complaint] if complaint.name and complaint.at.file in self.texts else []
                continue
            if self._gaps[gap].scope == "cube" and _ASKS_FOR_CORE_TYPE.search(self._code):
                raise first
            # A macro's definition has no piece, but its use has.
            for place in complaint.places:
                if piece := structure(place.file).piece_at(place.offset_in(self.texts[place.file], complaint.name)):
                    # The fields after it would move in the tiling data.
                    if piece.kind == "member" and "Tiling" in self._gaps[gap].name:
                        raise first
                    cuts.setdefault(place.file, []).append(_Cut(piece, gap, place.line))
                    break
        is_changed = bool(cuts) or self.opening != opening
        if not is_changed and not self._gaps:
            raise failure
        # Errors breed others, so one that is no gap counts when the gaps are gone. But a cut could hide a misspelling.
        if wrong := [each for each in unknown if not (is_changed and is_declared(each.name, self._code))]:
            # Our list of names is complete only for vector code.
            raise first if any(gap.scope for gap in self._gaps) else CompileError(wrong[0].report)
        if not is_changed:
            is_users_error = not any(self._gap_of(each) is not None for each in complaints)
            raise failure if is_users_error and not any(gap.scope for gap in self._gaps) else first
        for path, each in cuts.items():
            self.texts[path] = self._with_cuts(self.texts[path], each)

    def _drops_assertions(self, complaints: Sequence[Complaint]) -> bool:
        """The vendor's release build does not read the condition of ASSERT, so an unknown name is no error there."""
        before = dict(self.texts)
        for place in (place for each in complaints if each.name for place in each.places):
            text = self.texts[place.file]
            for found in _ASSERTION.finditer(code := code_only(text)):
                if code.count("\n", 0, found.start()) < place.line <= code.count("\n", 0, found.end()) + 1:
                    self.texts[place.file] = text[: found.start()] + blanked(found[0]) + text[found.end() :]
        return self.texts != before

    def _widens_choices(self, complaints: Sequence[Complaint]) -> bool:
        """`a ? half : float` is ambiguous for our half, which is a class. A plus before each side makes it a float."""
        starts: set[tuple[Path, int]] = set()
        for at in (each.at for each in complaints if _MIXED_CHOICE.search(each.message) and each.at.file in self.texts):
            code = code_only(self.texts[at.file])
            start = code.find("?", at.offset_in(code, "") - 1)
            depth = 0
            for found in _CHOICE_SIGN.finditer(code, start) if start >= 0 and code[start + 1] != "+" else ():
                depth += 1 if found[0] == "?" else -1
                if depth == 0:
                    starts |= {(at.file, start + 1), (at.file, found.end())}
                    break
        for path, start in sorted(starts, reverse=True):
            self.texts[path] = f"{self.texts[path][:start]}+ {self.texts[path][start:]}"
        return bool(starts)

    def _declares_for_lookup(self, complaint: Complaint) -> bool:
        """The vendor's Clang finds `Call<T>(tensor)` by its arguments. g++ must first have seen some such template."""
        name = complaint.name
        is_modelled = any(is_modelled_call(each, self._target) for each in (name, f"Reg::{name}"))
        if complaint.owner or not is_modelled or compiler().is_clang:
            return False
        declaration = f"template <typename> void {name}(::tilecalc::UnmodelledType<-1>&);\n"
        if not re.search(rf"(?<!:)\b{name}\s*<", complaint.source):
            return False
        self.opening += "" if declaration in self.opening else declaration
        return True

    def _gap_of(self, complaint: Complaint) -> int | None:
        if found := _PLACEHOLDER.search(complaint.report):
            return int(found[1])
        if (gap := known_gap(complaint, self._code, self._target)) is None:
            return None
        if gap not in self._gaps:
            self._gaps.append(gap)
        return self._gaps.index(gap)

    def _with_cuts(self, text: str, cuts: Sequence[_Cut]) -> str:
        """Every line keeps its number."""
        code, parts, done = code_only(text), [], 0
        for piece, gap, line in sorted(cuts, key=lambda cut: (cut.piece.start, -cut.piece.end)):
            if piece.start < done:
                continue
            if piece.kind == "statement":
                new = f"::tilecalc::reach_gap({json.dumps(self._gaps[gap].what)}, __FILE__, {line});"
            else:
                new = _DECLARATIONS[piece.kind].format(gap=gap, name=piece.name)
                new += f" = ::tilecalc::unmodelled<{gap}>" if piece.has_default else ""
            span = slice(piece.start, piece.end)
            parts += [text[done : piece.start], new, blanked_but_directives(code[span], text[span])]
            done = piece.end
        return "".join(parts) + text[done:]
