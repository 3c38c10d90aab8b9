"""The user's own values, from whichever form the case has them in."""

from tilecalc.errors import InputError
from tilecalc.model.kernel.layout import Layout
from tilecalc.model.schemes.base import Reader, Scheme
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.case import Case
from tilecalc.spec.tilings import Value


def given_values(case: Case, scheme: Scheme, layout: Layout) -> tuple[dict[str, Value], list[Finding]]:
    if case.tiling_ut is None:
        assert case.tiling is not None
        return layout.from_given(case.tiling), []
    if isinstance(case.tiling, tuple):
        raise InputError("together with tiling_ut, it can only set fields by name, like isEvenCore=1.", key="tiling")
    values, unprinted = layout.from_words(case.tiling_ut)
    named = layout.checked_table(case.tiling or {})
    values |= named
    notes = []
    for member in unprinted:
        if member.name in named:
            continue
        guess = (
            member.constant
            if member.role is None
            else scheme.infer_last and scheme.infer_last(Reader(layout, values, 0))
        )
        if guess is None:
            raise InputError(
                f"the string has whole 64-bit words only, so {member.name} is not in it. "
                f"Add it with tiling, like {member.name}=1.",
                key="tiling_ut",
            )
        values[member.name] = guess
        if member.role:
            message = f"The string does not hold {member.name}. The other fields suggest {guess}, so that was verified."
            notes.append(
                Finding(Code.ASSUMED_FIELD, message, f"To verify your own value, add --tiling {member.name}=N.")
            )
    return values, notes
