"""Turns a compiler's output into one short message that says whether the source or tilecalc is at fault."""

import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError, printable, suggestion
from tilecalc.native.builds.call_facts import call_facts
from tilecalc.native.builds.compiler import CompileError
from tilecalc.native.builds.complaints import Complaint, complaints_in
from tilecalc.native.failures import OUR_LIMIT, DoesNotCompile, NotModelled
from tilecalc.native.paths import shown_path
from tilecalc.native.source.cpp_text import code_only, is_declared
from tilecalc.rules.target import TARGETS, Target

# As the compiler names them.
_OUR_HEADERS = "include/"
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
    "cube": r"\bmatmul(_tiling)?::|\bMatmul\w*|\bTCubeTiling|REGIST_MATMUL|\bMmad|__c[abc]__|__cbuf__|__mix__\(\s*1",
    "register": r"\b(MicroAPI|Reg)::|\bRegTensor|\bMaskReg|__VEC_SCOPE__|__simd_vf__",
    "simt": r"\bSimt::|__simt_\w+|\b(thread|block)Idx\.|\basc_vf_call",
    "dag": r"\b(DAGSch|Placeholder|Bind<|(Ele(ment)?wise|EleBase|Broadcast(Base)?|Reduce(Op)?)"
    r"(Sch|BaseTiling|Tiling(Data|Key)|CompileInfo|Tmpl)\w*)"
    r"|\b(BRC|REDUCE)_\w*(DECL|SEL)",
    "communication": r"\bHccl|\bMc2|\bMC2",
}
# The compiler's own instructions, which the reference does not list.
_VECTOR_INTRINSIC = re.compile(
    r"v(c[gp]?)?(add|sub|mul|div|max|min)(s|relu\w*|conv\w*)?|vector_dup|v(cmp|conv|gather|reduce|mrgsort|bitsort)\w*"
    r"|v(abs|exp|ln|rec|r?sqrt|l?relu|and|or|not|sh[lr]|axpy|mla|madd|maddrelu|sel|copy|brcb|transpose|scatter|ci)"
)
# These could as well be a misspelt name of the user's.
_OTHER_INTRINSIC = re.compile(r"(set|get|copy|wait|pipe|load|dcci|ffts|scatter)_\w+|asc_\w+|__\w+")
# The toolkit's inner functions are named after the call that they serve. Those of a copy name its route too.
_INNER_FUNCTION = re.compile(r"(?:(DataCopy)\w*|(\w+))Impl")


@cache
def _reference_names() -> dict[str, str]:
    """The part of the vendor's API to which each name belongs."""
    lines = Path(__file__).with_name("api_names.txt").read_text(encoding="utf-8").splitlines()
    return {name: line.split()[0] for line in lines if line and line[0] != "#" for name in line.split()[1:]}


class Gap(NamedTuple):
    """Something of the vendor's that tilecalc lacks."""

    name: str
    # A key of _OUT_OF_SCOPE, or "" for vector code.
    scope: str = ""

    @property
    def what(self) -> str:
        return f"{self.name}, which belongs to {_OUT_OF_SCOPE[self.scope]}" if self.scope else self.name


def explained(error: CompileError, side: str, texts: Mapping[Path, str], target: Target) -> InputError:
    """`side` is host or kernel, and `texts` has the user's files."""
    if not (complaints := complaints_in(error.output, texts)):
        output = error.output
        lines = [line for line in output.splitlines() if re.search("error|multiple definition", line)]
        said = re.sub(r"^.*?(?=multiple definition)|; \S+\.o:.*", "", (lines or output.splitlines() or [str(error)])[0])
        return DoesNotCompile(f"The {side} does not build: {_short(said)}")
    first = complaints[0]
    file, line, _ = (*first.places, first.at)[0]
    place = printable(f"{shown_path(file)}:{line}")
    message, name = first.message, first.name
    if header := re.match(r"(.*): No such file or directory|'(.*)' file not found", message):
        name = printable(header[1] or header[2])
        return DoesNotCompile(f"{place}: the header {name} was not found. If it is yours, give its folder with -I.")
    if name == "nlohmann":
        return DoesNotCompile(f"{place}: the host needs nlohmann/json.hpp. Install it, or give its folder with -I.")
    if _reference_names().get(name) == "other-chips":
        chips = (each.usual_chip.name for each in TARGETS.values() if is_modelled_call(name, each))
        advice = "".join(f" For a chip that has it, add --soc {chip}." for chip in chips)
        return DoesNotCompile(f"{place}: {name} exists only on other chips. Arch {target.name} lacks it.{advice}")
    if re.fullmatch(r"(ORIG_)?DTYPE_\w+", name):
        return DoesNotCompile(
            f"{place}: {name} is not defined. It comes from an input or output of that name in the OpDef, "
            f"or from a flag such as -D {name}={'DT_FLOAT' if name.startswith('ORIG') else 'float'}."
        )
    if gap := known_gap(first, "\n".join(map(code_only, texts.values())), target):
        if chip := next((each.usual_chip for each in TARGETS.values() if _has(each, gap.scope)), None):
            return NotModelled(f"{place}: {gap.what}. Arch {target.name} has none: add --soc {chip.name}.")
        if gap.scope:
            return NotModelled(
                f"{place}: {gap.name} belongs to {_OUT_OF_SCOPE[gap.scope]}, which tilecalc does not model."
            )
        return NotModelled(f"{place}: tilecalc does not model {printable(gap.name)}. {OUR_LIMIT}")
    if doubt := _possible_gap(first):
        return NotModelled(
            f"{place}: {doubt}. If the vendor's compiler accepts this line, this is a limit of tilecalc."
        )
    return DoesNotCompile(f"The {side} does not compile. {place}: {_short(message)}{_did_you_mean(first, target)}")


def _has(target: Target, scope: str) -> bool:
    return {"register": target.has_registers, "simt": target.has_threads}.get(scope, False)


def is_modelled_call(name: str, target: Target) -> bool:
    return any(call.partition("<")[0] == name for call in call_facts(target))


def known_gap(complaint: Complaint, code: str, target: Target) -> Gap | None:
    """`code` is all of the user's."""
    name, owner, message = complaint.name, complaint.owner, complaint.message
    is_toolkits = not owner or bool(_TOOLKIT_OWNER.match(owner))
    inner = _INNER_FUNCTION.fullmatch(name)
    part = _reference_names().get(inner[1] or inner[2] if inner else name) if is_toolkits else None
    words = f"{complaint.source} {name} {name}::"
    lacking = [scope for scope in _OUT_OF_SCOPE if not _has(target, scope)]
    marked = next((scope for scope in lacking if re.search(_SCOPE_MARKS[scope], words)), "")
    if scope := marked or (part if part in lacking else ""):
        return Gap(name or "this line", scope)
    # We have it, and the source has left out its namespace.
    if not owner and (is_modelled_call(name, target) or re.search(rf"did you mean '[\w:]+::{name}'", message)):
        return None
    is_call = name.startswith("__") or re.search(rf"\b{name}\s*\(", complaint.source)
    if is_call and not owner and _VECTOR_INTRINSIC.fullmatch(name):
        return Gap(name)
    if part == "other-chips" or not (part or (is_call and not owner and _OTHER_INTRINSIC.fullmatch(name))):
        return None
    # These are known by their pattern only.
    if (inner or not part) and _is_misspelt(name, message, code):
        return None
    return Gap(f"{re.sub('<.*', '', owner).split()[-1]}::{name}" if owner else name)


def _is_misspelt(name: str, message: str, code: str) -> bool:
    def near(choices: Iterable[str]) -> list[str]:
        return get_close_matches(name, choices, n=5, cutoff=0.85)

    suggested = re.findall(r"did you mean '(\w+)'", message)
    return bool(near(suggested)) or any(is_declared(each, code) for each in near(_called_names(code)))


@lru_cache(maxsize=1)
def _called_names(code: str) -> list[str]:
    return sorted(set(re.findall(r"\b(\w+)\s*\(", code)))


def _possible_gap(complaint: Complaint) -> str:
    """For an error that may as well be the user's."""
    name, owner, message = complaint.name, complaint.owner, complaint.message
    if name and _TOOLKIT_OWNER.match(owner) and not owner.startswith("AscendC"):
        return f"tilecalc's {printable(owner)} has no {name}"
    form = _UNKNOWN_FORM.search(message)
    if form and f"\n{_OUR_HEADERS}" in complaint.report:
        return f"tilecalc has no form of this call: {_short(form[1].replace('AscendC::', ''))}"
    if str(complaint.at.file).startswith(_OUR_HEADERS) and not name and "static" not in message:
        return f"tilecalc's headers do not take this use: {_short(message)}"
    return ""


def _did_you_mean(complaint: Complaint, target: Target) -> str:
    name, owner = complaint.name, complaint.owner
    if not name or "did you mean" in complaint.message:
        return ""
    if not owner and is_modelled_call(name, target):
        return f". Did you mean AscendC::{name}?"
    if not owner.startswith("AscendC"):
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
