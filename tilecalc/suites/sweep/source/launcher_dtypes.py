"""The dtypes that a launcher is meant for, where the user names none.

A launcher need not refuse the others, and its kernel would then get tensors of the wrong width. So a dtype counts only
if the launcher treats it otherwise than a rare one of the same width, or chooses an entry that has its name.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.machine import MachineLimit
from tilecalc.native.failures import HostRefusal, OperatorFault
from tilecalc.native.launch.launcher import Answer
from tilecalc.native.operator import Operator
from tilecalc.spec.dtypes import find_dtype
from tilecalc.spec.launch import Launch

# Each with the rare dtype that it is compared with.
_USUAL = {
    "float16": "uint16",
    "bfloat16": "uint16",
    "float32": "uint32",
    "int8": "bool",
    "uint8": "bool",
    "int16": "uint16",
    "int32": "uint32",
    "int64": "uint64",
}


class LauncherDtypes(NamedTuple):
    # "" stands for the launch as it is given.
    names: list[str]
    # Why there may be more, or "".
    doubt: str = ""


def launcher_dtypes(operator: Operator, samples: Sequence[Launch]) -> LauncherDtypes:
    """`samples` are a few cases that name no dtype for the launch as a whole."""
    binding = operator.bind(samples[0])
    given = (*samples[0].inputs, *samples[0].results)
    if samples[0].shape is None and all(each.dtype for each in given):
        return LauncherDtypes([""])
    tensors = (*binding.definition.inputs, *binding.definition.outputs)
    untyped = [port.name for port in tensors if all(each.name != port.name or not each.dtype for each in given)]
    answers = {name: _answer(operator, samples, name) for name in dict.fromkeys(["", *_USUAL, *_USUAL.values()])}
    accepted = {name: answer for name in ("", *_USUAL) if (answer := answers[name])}
    names = [name for name in accepted if not name or _is_meant(name, answers)]
    swept = {_code_of(accepted[name]) for name in names}
    if unclear := [name for name, answer in accepted.items() if _code_of(answer) not in swept]:
        why = f"The launcher chooses other code for dtypes that it does not name, such as {unclear[0]}."
    elif len(names) < len(accepted) and operator.direct_kernel.follows_dtypes(untyped):
        why = "The kernel takes its type from a DTYPE_ macro, and the launcher does not say which dtypes it is for."
    else:
        return LauncherDtypes(names or [""])
    return LauncherDtypes(names or [""], f"{why} List those to sweep, as in --dtype fp16,bf16.")


def _answer(operator: Operator, samples: Sequence[Launch], dtype: str) -> Answer | None:
    """For the first case that the launcher accepts."""
    for sample in samples:
        try:
            with suppress(HostRefusal):
                return operator.ask_launcher(sample.model_copy(update={"dtype": find_dtype(dtype)}))
        except MachineLimit:
            raise
        except (OperatorFault, InputError):
            # As from a table of dtypes that lacks this one, or for an entry that does not exist.
            continue
    return None


def _code_of(answer: Answer) -> tuple[str, int]:
    return answer.entry, answer.tiling_key


def _is_meant(dtype: str, answers: Mapping[str, Answer | None]) -> bool:
    answer, rare, given = answers[dtype], answers[_USUAL[dtype]], answers[""]
    assert answer is not None
    if rare is None or (_code_of(answer), answer.lines) != (_code_of(rare), rare.lines):
        return True
    return dtype in _dtypes_in(answer.entry) - _dtypes_in(given.entry if given else "")


def _dtypes_in(entry: str) -> set[str]:
    return {dtype.name for word in re.findall(r"[A-Za-z0-9]+", entry) if (dtype := find_dtype(word))}
