"""What `explain` and the manual say about the modelled calls. All of it comes from their rules."""

from collections.abc import Iterator, Mapping
from typing import Any

from tilecalc.rules.target import DEFAULT_TARGET

Facts = Mapping[str, Any]

_SCOPE = (
    f"These are the calls that `tilecalc run` models, for the vector core of arch {DEFAULT_TARGET.name}. A kernel that "
    "makes any other call gets no verdict. A name with <...> is a high-level form of a basic call."
)

# The rules' keys that matter to a user. `{value}` is the key's words, and `{0}` and `{1}` are its inner keys.
_SENTENCES = {
    "also": "It is also named {value}.",
    "unlisted_dtypes": "The API reference does not list {value}; they give a warning.",
    "mask_dtypes": "The mask may be {value}.",
    "square_dtypes": "The 16 x 16 form takes {value}.",
    "patterns": "A {0} pattern goes with {value}.",
    "equal_only": "For {value} the only mode is EQ.",
    "results": "From {0} the result may be {value}.",
    "scales": "For a {0} result the scale may be {value}.",
    "modes": "{0} to {1}: {value}.",
    "in_place": "A result may be at the address of {value}.",
    "wrong_in_place": "With dst at the address of {0}, the result is wrong for {value}.",
    "temporary_by_shape": "The size of its temporary depends on the shape.",
    "temporary_bytes": "It overwrites up to {value} B of the UB that no buffer has taken.",
    "reserve_bytes": "It overwrites the first {value} B of the UB's reserve, so no buffer may lie there.",
}
_TEMPORARIES = {"temporary": "", "temporary_with_scalar": " with a scalar"}


def _spellings(name: str, facts: Facts) -> list[str]:
    return [name, *facts.get("also", "").split()]


def call_names() -> list[str]:
    return [
        each for family in DEFAULT_TARGET.call_families for call in family.calls.items() for each in _spellings(*call)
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


def call_reference(typed: str) -> str:
    """Every form of the call with this name, in any case of letters; or '' if there is none."""
    forms = {}
    for family in DEFAULT_TARGET.call_families:
        for name, facts in family.calls.items():
            spellings = [each.lower() for each in _spellings(name, facts)]
            if typed.lower() in (*spellings, *(each.partition("<")[0] for each in spellings)):
                dtypes = _sentences("Dtypes: {value}.", facts["dtypes"]) if "dtypes" in facts else ()
                notes = "\n".join(f"- {note}" for note in (*dtypes, *_notes(facts)))
                forms[name] = [f"## {name}", f"{family.title}. {facts.get('summary', '')}".strip(), notes]
    return "\n\n".join(part for name in sorted(forms) for part in forms[name] if part)


def call_list() -> str:
    paragraphs = (f"**{family.title}.** {', '.join(family.calls)}" for family in DEFAULT_TARGET.call_families)
    return "\n\n".join(["## calls", _SCOPE, *paragraphs, "`tilecalc explain NAME` gives the details of one call."])


def call_tables() -> str:
    """For the manual."""
    parts = []
    for family in DEFAULT_TARGET.call_families:
        rows = [
            (f"`{name}`", facts.get("dtypes", ""), "<br>".join(filter(None, [facts.get("summary"), *_notes(facts)])))
            for name, facts in family.calls.items()
        ]
        lines = (f"| {' | '.join(cells)} |" for cells in [("Call", "Dtypes", "Notes"), ("---",) * 3, *rows])
        parts += [f"## {family.title}", "\n".join(lines).replace("*", r"\*")]
    return "\n\n".join(parts) + "\n"
