"""Any input gives a result, or an InputError that can be read."""

import json
import re
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.output.screen import screen_lines
from tests.spec.test_chips import PLATFORM
from tilecalc import Case, InputError, Report, plan, verify
from tilecalc.model.schemes import SCHEMES
from tilecalc.spec.chips import CHIPS
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.ops import INPUT_COUNTS

PYTHON_TALK = re.compile(r"int\(\)|object|instance|Traceback|NoneType|unpack|conversion|pydantic|Assertion|codec")
TOKENS = [*"0123456789xX×*,;:=()[]{}-+._ \n\"'Kk\x1b\0\ud800٣", "scalar", "KiB", "0x", "fp32", "tileNum", "9" * 25]

edges = st.sampled_from([0, 1, 2, 15, 16, 17, 255, 4096, 65535, 65536, 2**31, 2**32, 2**40, 2**62, 2**63, 2**64, -1])
numbers = st.integers(0, 70) | edges
typed = st.lists(st.sampled_from(TOKENS), max_size=12).map("".join)
anything = st.recursive(
    st.none() | st.booleans() | numbers | st.floats() | typed | st.text(max_size=8) | st.binary(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(typed | st.sampled_from(["name", "shape"]), inner),
    max_leaves=6,
)
dtypes = st.sampled_from(list(DTYPES))
schemes = st.sampled_from(list(SCHEMES))


def assert_clear(error):
    assert error.problems
    for problem in error.problems:
        assert problem.isprintable() and problem.endswith((".", "?")) and len(problem) < 1500, problem
        assert not PYTHON_TALK.search(problem), problem


def run(**keys):
    """The report, or the error."""
    own = keys.get("tiling") is not None or keys.get("tiling_ut") is not None
    try:
        report = (verify if own else plan)(**keys)
    except InputError as error:
        assert_clear(error)
        return error
    assert "internal-error" not in [finding.code for finding in report.findings]
    Case(**json.loads(json.dumps(report.to_dict()))["case"])
    screen_lines(report)
    return report


@given(st.sampled_from(["shape", "bcast", "ub", "cores", "scratch", "tiling", "tiling_ut"]), typed)
def test_typed_text(key, text):
    run(**{"shape": 64, "scheme": "uniform", "replay": "off", key: text})


@given(st.dictionaries(st.sampled_from([*Case.model_fields]).filter("platform".__ne__) | typed, anything, max_size=3))
def test_any_value_under_any_key(keys):
    run(**{"shape": 64, "scheme": "uniform", **keys, "replay": "off"})


@pytest.mark.parametrize("key", Case.model_fields)
def test_values_that_python_cannot_print(key):
    nested = []
    for _ in range(5000):
        nested = [nested]
    for value in (nested, 10**5000, [10**5000], {"name": nested}, {10**5000: 1}):
        with pytest.raises(InputError) as caught:
            Case(**{"shape": 8, key: value})
        assert_clear(caught.value)


@given(st.lists(st.tuples(st.integers(0, len(PLATFORM)), st.integers(0, 6), typed), max_size=3))
def test_damaged_platform_files(tmp_path_factory, edits):
    text = PLATFORM
    for start, length, replacement in edits:
        text = text[:start] + replacement + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.ini"
    path.write_bytes(text.encode(errors="surrogatepass"))
    run(shape=64, platform=path, replay="off")


@given(schemes, st.data())
def test_struct_tables(scheme, data):
    roles = data.draw(st.permutations([field.name for field in SCHEMES[scheme].fields]))
    types = st.sampled_from([name for name in DTYPES if "int" in name])
    names = st.sampled_from(["key", "Mine", "int", *roles])
    extra = st.fixed_dictionaries({"name": names}, optional={"field": names, "type": types, "value": numbers})
    fields = [f"{role}:{data.draw(types)}" for role in roles[data.draw(st.integers(0, 1)) :]]
    struct = {"name": "Mine", "fields": fields + data.draw(st.lists(extra | anything, max_size=1))}
    words = data.draw(st.none() | st.lists(numbers, max_size=12))
    shapes = {"shape": "12x32", "bcast": "12x1" if scheme == "coef" else None}
    run(**shapes, scheme=scheme, struct=struct, tiling_ut=words, replay="off")


@st.composite
def valid_keys(draw):
    """Each key is valid by itself, at sizes from the least to the limits."""
    sizes = draw(st.lists(st.integers(1, 70) | st.sampled_from([0, 4096, 65537, 2**31, 2**40]), max_size=4))
    op = draw(st.sampled_from(list(INPUT_COUNTS)))
    count = INPUT_COUNTS[op] or draw(st.integers(1, 16))
    shapes = st.just(sizes) | st.tuples(*(st.sampled_from([size, 1]) for size in sizes))
    mixed = st.fixed_dictionaries({"shape": shapes}, optional={"dtype": dtypes})
    inputs = draw(st.lists(shapes, min_size=count, max_size=count) | st.lists(mixed, min_size=count, max_size=count))
    optional = {
        "dtype": dtypes,
        "soc": st.sampled_from(list(CHIPS)),
        "cores": st.sampled_from([1, 3, 64, 65, 1000]),
        "ub": st.sampled_from([32, 200, 5000, 2**32]),
        "buffer_num": st.just(1),
        "scratch": st.lists(dtypes | st.sampled_from([1, 8192, 2**32]), max_size=3),
        "in_place": st.just(True),
        "recipe": st.just("guide"),
        "ub_blocks": st.sampled_from([1, 3, 100, 2**32]),
        "min_core_bytes": st.sampled_from([4096, 2**62]),
        "field_type": st.sampled_from(["int8", "uint16", "int32", "uint64"]),
    }
    return {"inputs": inputs, "op": op, "replay": "off", **draw(st.fixed_dictionaries({}, optional=optional))}


def is_within_the_limit(keys):
    """No tensor has over 2^62 bytes. The output is as wide as the widest input."""
    inputs = [each if isinstance(each, dict) else {"shape": each} for each in keys["inputs"]]
    shapes = [each["shape"] for each in inputs]
    widths = [DTYPES[each.get("dtype", keys.get("dtype", "float16"))].bytes for each in inputs]
    out = [0 if 0 in sizes else max(sizes) for sizes in zip(*shapes, strict=True)]
    return (
        max(prod(shape) * width for shape, width in zip([*shapes, out], [*widths, max(widths)], strict=True)) <= 2**62
    )


@given(valid_keys(), schemes | st.just("auto"))
def test_valid_keys_get_a_plan_or_the_reason_why_there_is_none(keys, scheme):
    report = run(**keys, scheme=scheme)
    is_guide = keys.get("recipe") == "guide"
    is_valid = is_within_the_limit(keys) and not (is_guide and scheme.startswith("strided"))
    assert isinstance(report, Report) == is_valid, report
    if is_valid and report.tiling is None:
        assert not report.ok and report.findings
    elif is_valid and not is_guide:
        assert report.ok


@given(valid_keys(), schemes, st.data())
def test_any_numbers_are_judged_as_they_were_given(keys, scheme, data):
    count = sum(field.array_length or 1 for field in SCHEMES[scheme].fields)
    values, block_dim = data.draw(st.lists(numbers, min_size=count, max_size=count)), data.draw(numbers)
    report = run(**keys, scheme=scheme, tiling=values, block_dim=block_dim)
    assert isinstance(report, Report) == is_within_the_limit(keys), report
    if isinstance(report, Report) and report.tiling is not None:
        judged = [number for each in report.tiling.values() for number in (each if isinstance(each, tuple) else [each])]
        assert (judged, report.block_dim) == (values, block_dim)
        assert not report.ok or (2**64 not in values and 0 < block_dim < 65536)
