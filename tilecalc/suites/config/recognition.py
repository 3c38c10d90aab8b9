"""Whether a TOML or JSON file in a folder is meant as a config. One with mistakes must not pass as another file."""

import re
from difflib import get_close_matches
from pathlib import Path

from tilecalc.errors import InputError
from tilecalc.files import read_document
from tilecalc.limits import MAX_CONFIG_BYTES
from tilecalc.spec.case import Case
from tilecalc.suites.config.keys import EntryKeys

_TABLE_KEYS = [*Case.model_fields, *EntryKeys.model_fields]
_CASES_KEY = re.compile(rb"""[\["'\n{][ \t]*(?:cases?|defaults)[ \t"']*[]:=]""", re.IGNORECASE)
_KEYS_LOOKED_AT = 50


def why_not_a_config(path: Path) -> str | None:
    """Asked only of a file that could not be used. None if that is the user's to fix."""
    try:
        document = read_document(path)
    except InputError:
        with path.open("rb") as stream:
            # Without its NUL bytes, UTF-16 shows its keys too.
            start = b"\n" + stream.read(MAX_CONFIG_BYTES).replace(b"\0", b"")
        return None if _CASES_KEY.search(start) else "Not a config: it cannot be parsed, and names no cases."
    if isinstance(document, dict) and "outputs" in document and "cases" not in document:
        # Descriptions of operators and models have inputs with shapes too.
        return "Not a config: it describes inputs and outputs."
    if isinstance(document, dict) and (_is_case(document) or any(map(_holds_cases, document.items()))):
        return None
    return "Not a config: its keys are those of another program."


def _holds_cases(entry: tuple[str, object]) -> bool:
    key, value = entry
    tables = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict) and each]
    if not tables:
        return key.strip().lower() in ("cases", "case")
    return any(map(_is_case, tables[:_KEYS_LOOKED_AT]))


def _is_case(table: dict[str, object]) -> bool:
    """At least half of its keys are ours, or nearly. Any program may have a name."""
    keys = [key.lower()[:40] for key in table if key != "name"][:_KEYS_LOOKED_AT]
    return 2 * sum(bool(get_close_matches(key, _TABLE_KEYS, 1, 0.8)) for key in keys) >= len(keys)
