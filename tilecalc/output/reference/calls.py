"""What `explain` and the manual say about the modelled calls. All of it comes from their rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from tilecalc.rules.target import MODELLED_ARCHS, TARGETS

Facts = Mapping[str, Any]
# By the chip's short name. It lacks the chips that do not have the call.
FactsByChip = dict[str, Facts]

_SCOPE = (
    f"These are the calls that `tilecalc run` models, for the vector cores of {MODELLED_ARCHS}. A kernel that makes "
    "any other call gets no verdict. A name with <...> is a high-level form of a basic call."
)

# The rules' keys that matter to a user. `{value}` is the key's words, and `{0}` and `{1}` are its inner keys.
_SENTENCES = {
    "also": "It is also named {value}.",
    "unlisted_dtypes": "The API reference does not list {value}; they give a warning.",
    "mask_dtypes": "The mask may be {value}.",
    "square_dtypes": "The 16 x 16 form takes {value}.",
    "patterns": "A {0} pattern goes with {value}.",
    "equal_only": "For {value} the only mode is EQ.",
    "count_form_only": "Only the form with a count takes {value}.",
    "flushes_subnormals": "Subnormal sources and results count as 0, unless a config keeps them.",
    "fuses": "The product is not rounded before it is added.",
    "in_registers": "It uses no temporary.",
    "one_pass": "It takes all its data in one pass, whatever room it has.",
    "rows_have_no_gaps": "Rows are not padded, whatever srcInnerPad says.",
    "results": "From {0} the result may be {value}.",
    "scales": "For a {0} result the scale may be {value}.",
    "modes": "{0} to {1}: {value}.",
    "in_place": "A result may be at the address of {value}.",
    "wrong_in_place": "With dst at the address of {0}, the result is wrong for {value}.",
    "optional_rstd": "Its config may leave rstd out.",
    "temporary_by_shape": "The size of its temporary depends on the shape.",
    "temporary_bytes": "It overwrites up to {value} B of the UB that no buffer has taken.",
    "reserve_bytes": "It overwrites the first {value} B of the UB's reserve, so no buffer may lie there.",
}
_TEMPORARIES = {"temporary": "", "temporary_with_scalar": " with a scalar"}


@cache
def _families() -> dict[str, dict[str, FactsByChip]]:
    by_title: dict[str, dict[str, FactsByChip]] = {}
    for target in TARGETS.values():
        for family in target.call_families:
            for name, facts in family.calls.items():
                by_title.setdefault(family.title, {}).setdefault(name, {})[target.short_name] = facts
    return by_title


def _spellings(name: str, by_chip: FactsByChip) -> list[str]:
    return list(dict.fromkeys([name, *(each for facts in by_chip.values() for each in facts.get("also", "").split())]))


def call_names() -> list[str]:
    return [each for calls in _families().values() for call in calls.items() for each in _spellings(*call)]


def _only_on(chips: Iterable[str]) -> str:
    """Empty if it is all of them."""
    named = list(dict.fromkeys(chips))
    return f"Only on the {' and '.join(named)}" if len(named) < len(TARGETS) else ""


def _by_chip(by_chip: FactsByChip, lines_of: Callable[[Facts], Iterable[str]]) -> list[str]:
    """A line that does not hold on all the call's chips names its own."""
    chips_by_line: dict[str, list[str]] = {}
    for chip, facts in by_chip.items():
        for line in filter(None, lines_of(facts)):
            chips_by_line.setdefault(line, []).append(chip)
    return [
        line if len(chips) == len(by_chip) else f"On the {' and '.join(chips)}: {line}"
        for line, chips in chips_by_line.items()
    ]


def _sentences(template: str, value: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _sentences(template, inner, (*path, key))
    else:
        yield template.format(*path, value=", ".join(str(value).split()))


def _ranges(ranges: Facts, start: str = "Ranges") -> Iterator[str]:
    own = [f"{name} {ends[0]:,} to {ends[1]:,}" for name, ends in ranges.items() if isinstance(ends, list)]
    if own:
        yield f"{start}: {'; '.join(own)}."
    for name, inner in ranges.items():
        if isinstance(inner, Mapping):
            yield from _ranges(inner, f"{start} for {name}")


def _notes(facts: Facts) -> Iterator[str]:
    for key, condition in _TEMPORARIES.items():
        for dtype, sizes in facts.get(key, {}).items():
            if sizes["least"]:
                extra = f" + {sizes['extra']:,} B" if "extra" in sizes else ""
                one_pass = f"; {sizes['factor']} x the source's bytes{extra} for one pass"
                is_used = sizes["factor"] and "untouched" not in sizes
                yield f"Temporary for {dtype}{condition}: at least {sizes['least']:,} B{one_pass if is_used else ''}."
    yield from _ranges(facts.get("ranges", {}))
    if block := facts.get("basic_block"):
        yield (
            f"With isBasicBlock: a multiple of {block['rows']} rows, whose length is a multiple of {block['columns']} "
            f"up to {block['most_columns']:,}."
        )
    for key, template in _SENTENCES.items():
        if key in facts:
            yield from _sentences(template, facts[key])


def _summary(facts: Facts) -> list[str]:
    return [facts.get("summary", "")]


def _details(facts: Facts) -> list[str]:
    return [*(_sentences("Dtypes: {value}.", facts["dtypes"]) if "dtypes" in facts else ()), *_notes(facts)]


def call_reference(typed: str) -> str:
    """Every form of the call with this name, in any case of letters; or '' if there is none."""
    forms = {}
    wanted = typed.lower().replace("microapi::", "reg::")
    for title, calls in _families().items():
        for name, by_chip in calls.items():
            spellings = [each.lower().partition("<") for each in _spellings(name, by_chip)]
            if any(wanted in ("".join(each), each[0], each[0].rpartition("::")[2]) for each in spellings):
                only = _only_on(by_chip)
                opening = [f"{title}.", *_by_chip(by_chip, _summary), *[f"{only}."] * bool(only)]
                notes = "\n".join(f"- {note}" for note in _by_chip(by_chip, _details))
                forms[name] = [f"## {name}", " ".join(opening), notes]
    return "\n\n".join(part for name in sorted(forms) for part in forms[name] if part)


def call_list() -> str:
    paragraphs = []
    for title, calls in _families().items():
        by_limit: dict[str, list[str]] = {}
        for name, by_chip in calls.items():
            by_limit.setdefault(_only_on(by_chip), []).append(name)
        lists = (f"{only and f'{only}: '}{', '.join(by_limit[only])}" for only in sorted(by_limit))
        paragraphs.append(f"**{title}.** {'; '.join(lists)}")
    return "\n\n".join(["## calls", _SCOPE, *paragraphs, "`tilecalc explain NAME` gives the details of one call."])


def call_tables() -> str:
    """For the manual."""
    parts = []
    for title, calls in _families().items():
        of_family = _only_on(chip for by_chip in calls.values() for chip in by_chip)
        rows = [("Call", "Dtypes", "Notes"), ("---",) * 3]
        for name, by_chip in calls.items():
            only = [f"{_only_on(by_chip)}."] * (_only_on(by_chip) != of_family)
            notes = [*_by_chip(by_chip, _summary), *only, *_by_chip(by_chip, _notes)]
            dtypes = _by_chip(by_chip, lambda facts: [" ".join(facts.get("dtypes", "").split())])
            rows.append((f"`{name}`", "<br>".join(dtypes), "<br>".join(notes)))
        table = "\n".join(f"| {' | '.join(cells)} |" for cells in rows).replace("*", r"\*")
        parts += [f"## {title}", *[f"{of_family}."] * bool(of_family), table]
    return "\n\n".join(parts) + "\n"
