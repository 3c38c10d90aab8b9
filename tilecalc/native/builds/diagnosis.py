"""Turns a compiler's output into one short message that says whether the source or tilecalc is at fault."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from tilecalc.errors import InputError, printable, suggestion
from tilecalc.native.builds.compiler import CompileError
from tilecalc.native.failures import DoesNotCompile, NotModelled
from tilecalc.native.paths import shown_path
from tilecalc.rules.target import Target

# As the compiler names them.
_OUR_HEADERS = "include/"
_ERROR = re.compile(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)
_PLACE = re.compile(
    r"^(.+?):(\d+):\d+: +(?:required from|note: in (?:expansion|instantiation)|in '?constexpr)", re.MULTILINE
)
# How g++ and Clang say that a name is unknown, or is not known in that form.
_UNKNOWN_NAME = re.compile(
    r"'(?:[\w:]+::)?(?P<a>\w+)'(?: in (?:namespace )?'(?P<owner_a>.*?)')? (?:was not declared|has not been declared|"
    r"does not name a|is not a (?:namespace-name|type|template|class)|is not a member of '(?P<owner_b>.*?)')"
    r"|'(?P<owner_c>[^']*)'(?: \{aka '(?P<owner_d>.*?)'\})? has no member named '(?P<b>\w+)'"
    r"|there are no arguments to '(?P<c>\w+)'"
    r"|(?:undeclared identifier|unknown type name|no (?:member|type|template) named) '(?P<d>\w+)'"
    r"(?: in (?:namespace )?'(?P<owner_e>.*?)')?"
)
_UNKNOWN_FORM = re.compile(r"no matching (?:member )?(?:function|constructor) for (?:call to|initialization of) '(.*)'")
_TOOLKIT_OWNER = re.compile(
    r"^(const )?(class |struct )?(AscendC|ge|gert|fe|platform_ascendc|Ops::Base|ops::Op\w+|tilecalc)\b"
)
_OUT_OF_SCOPE = {
    "cube": "matmul and other cube code",
    "register": "register-level code",
    "simt": "SIMT code",
    "dag": "the DAG templates (atvoss)",
    "communication": "communication between chips",
}
_SCOPE_MARKS = {
    "cube": r"\bmatmul(_tiling)?::|\bMatmul\w*|\bTCubeTiling|REGIST_MATMUL|\bMmad|__c[abc]__|__cbuf__",
    "register": r"\b(MicroAPI|Reg)::|\bRegTensor|\bMaskReg|__VEC_SCOPE__|__simd_vf__",
    "simt": r"\bSimt::|__simt_\w+|\b(thread|block)Idx\.|\basc_vf_call",
    "dag": r"\b(DAGSch|Placeholder|Bind<|(Ele(ment)?wise|EleBase|Broadcast(Base)?|Reduce(Op)?)"
    r"(Sch|BaseTiling|Tiling(Data|Key)|CompileInfo|Tmpl)\w*)"
    r"|\b(BRC|REDUCE)_\w*(DECL|SEL)",
    "communication": r"\bHccl|\bMc2|\bMC2",
}
# The compiler's own instructions, which the reference does not list.
_INTRINSIC = re.compile(r"v[a-z][a-z0-9_]{1,24}|(set|get|copy|wait|pipe|load|dcci|ffts)_\w+|asc_\w+|__\w+")
# The toolkit's inner functions are named after the call that they serve. Those of a copy name its route too.
_INNER_FUNCTION = re.compile(r"(?:(DataCopy)\w*|(\w+))Impl")


@cache
def _reference_names() -> dict[str, str]:
    """The part of the vendor's API to which each name belongs."""
    lines = Path(__file__).with_name("api_names.txt").read_text(encoding="utf-8").splitlines()
    return {name: line.split()[0] for line in lines if line and line[0] != "#" for name in line.split()[1:]}


def explained(error: CompileError, side: str, texts: Mapping[Path, str], target: Target) -> InputError:
    """`side` is host or kernel, and `texts` has the user's files."""
    output = error.output.replace("\N{LEFT SINGLE QUOTATION MARK}", "'").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    first = _ERROR.search(output)
    if first is None:
        lines = [line for line in output.splitlines() if re.search("error|multiple definition", line)]
        said = re.sub(r"^.*?(?=multiple definition)|; \S+\.o:.*", "", (lines or output.splitlines() or [str(error)])[0])
        return DoesNotCompile(f"The {side} does not build: {_short(said)}")
    message = re.sub(r" \[-[\w=+-]+\]$", "", first[3])
    following = _ERROR.search(output, first.end())
    report = output[: following.start() if following else None]
    users = {str(path): text for path, text in texts.items()}
    places = [(os.path.normpath(file), int(line)) for file, line in [first.group(1, 2), *_PLACE.findall(report)]]
    file, line = next((place for place in places if place[0] in users), places[0])
    place = printable(f"{shown_path(file)}:{line}")
    source = "".join(users.get(file, "").split("\n")[line - 1 : line])
    if header := re.match(r"(.*): No such file or directory|'(.*)' file not found", message):
        name = printable(header[1] or header[2])
        return DoesNotCompile(f"{place}: the header {name} was not found. If it is yours, give its folder with -I.")
    name = _unknown_name(message)[0]
    if name == "nlohmann":
        return DoesNotCompile(f"{place}: the host needs nlohmann/json.hpp. Install it, or give its folder with -I.")
    if _reference_names().get(name) == "other-chips":
        return DoesNotCompile(f"{place}: {name} exists only on other chips. Arch {target.name} lacks it.")
    if re.fullmatch(r"(ORIG_)?DTYPE_\w+", name):
        return DoesNotCompile(
            f"{place}: {name} is not defined. It comes from an input or output of that name in the OpDef, "
            f"or from a flag such as -D {name}={'DT_FLOAT' if name.startswith('ORIG') else 'float'}."
        )
    return _gap(message, source, place, report, first[1], target) or DoesNotCompile(
        f"The {side} does not compile. {place}: {_short(message)}{_did_you_mean(message)}"
    )


def _unknown_name(message: str) -> tuple[str, str]:
    """The name that the compiler does not know, and the class or namespace in which it looked."""
    found = _UNKNOWN_NAME.search(message)
    groups = {key: value for key, value in found.groupdict().items() if value} if found else {}
    owners = [value for key, value in groups.items() if key.startswith("owner")]
    return next((value for key, value in groups.items() if len(key) == 1), ""), owners[-1] if owners else ""


def _part_of(name: str, message: str) -> str | None:
    # We have no inner functions, so one that the compiler suggests is the user's own, and the name is mistyped.
    inner = None if re.search(r"did you mean '[\w:]+Impl'", message) else _INNER_FUNCTION.fullmatch(name)
    return _reference_names().get(inner[1] or inner[2] if inner else name)


def _gap(message: str, source: str, place: str, report: str, failing_file: str, target: Target) -> NotModelled | None:
    name, owner = _unknown_name(message)
    part = _part_of(name, message) if not owner or _TOOLKIT_OWNER.match(owner) else None
    marked = next(
        (scope for scope, marks in _SCOPE_MARKS.items() if re.search(marks, f"{source} {name} {name}::")), None
    )
    if scope := marked or (part if part in _OUT_OF_SCOPE else None):
        what = name or "this line"
        return NotModelled(
            f"{place}: {what} belongs to {_OUT_OF_SCOPE[scope]}, which tilecalc does not model. "
            f"It runs vector code of arch {target.name} only."
        )
    if part or (
        not owner
        and _INTRINSIC.fullmatch(name)
        and (name.startswith("__") or re.search(rf"\b{name}\s*\(", source))
        and "did you mean" not in message
    ):
        whole = f"{re.sub('<.*', '', owner).split()[-1]}::{name}" if owner else name
        return NotModelled(
            f"{place}: tilecalc does not model {printable(whole)}. This is a limit of tilecalc, not a fault in your "
            "code."
        )
    maybe = "If the vendor's compiler accepts this line, this is a limit of tilecalc."
    if name and _TOOLKIT_OWNER.match(owner) and not owner.startswith("AscendC"):
        return NotModelled(f"{place}: tilecalc's {printable(owner)} has no {name}. {maybe}")
    form = _UNKNOWN_FORM.search(message)
    if form and f"\n{_OUR_HEADERS}" in report:
        return NotModelled(
            f"{place}: tilecalc has no form of this call: {_short(form[1].replace('AscendC::', ''))}. {maybe}"
        )
    if failing_file.startswith(_OUR_HEADERS) and not name and "static" not in message:
        return NotModelled(f"{place}: tilecalc's headers do not take this use: {_short(message)}. {maybe}")
    return None


def _did_you_mean(message: str) -> str:
    name, owner = _unknown_name(message)
    if not name or not owner.startswith("AscendC") or "did you mean" in message:
        return ""
    return f". The vendor's reference has no {name} either.{suggestion(name, _reference_names())}"


def _short(message: str) -> str:
    for ours, theirs in (("HalfFormat", "half"), ("BFloat16Format", "bfloat16_t")):
        message = re.sub(rf"(tilecalc::)?Float16<(tilecalc::)?{ours}> ?", theirs, message)
    return printable(message if len(message) <= 300 else message[:299] + "…")


def undefined_symbol(loader_message: str, target: Target) -> InputError:
    """For a host function that is declared but is in none of the sources."""
    found = re.search(r"undefined symbol: (\w+)", loader_message)
    if found is None:
        return DoesNotCompile(f"The host cannot be loaded: {_short(loader_message)}")
    name = found[1]
    if demangler := shutil.which("c++filt"):
        name = subprocess.run([demangler, "-p", name], capture_output=True, text=True, check=False).stdout.strip()
    return DoesNotCompile(
        f"The host uses {_short(name)}, which no source that compiles for arch {target.name} defines."
    )
