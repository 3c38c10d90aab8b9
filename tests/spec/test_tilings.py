import pytest

from tilecalc.spec.tilings import parse_tiling, parse_words


@pytest.mark.parametrize(
    "written",
    [
        *("2048 32 10912", "2048,32,10912", "2048, 32, 10912,", "2048;32;10912", "2048\n32\t10912\r\n"),
        *("[2048, 32, 10912]", "{2048u, 0x20, 10912ULL}", "{2048, {32, 10912}}", "2048，32，10912"),
        *([2048, 32, 10912], (2048, "32", 10912.0), [2048, [32, 10912]]),
    ],
    ids=ascii,
)
def test_lists(written):
    assert parse_tiling(written) == (2048, 32, 10912)


@pytest.mark.parametrize(
    "written",
    [
        "rank=2,dims=[4,8]",
        "rank=2 dims=[4,8]",
        "rank = 2;\n dims = [4, 8];",
        "rank: 2, dims: [4, 8]",
        "{.rank = 2u, .dims = {4, 8}}",
        '{"rank": "2", "dims": [4, 8]}',
        {"rank": 2, "dims": [4, 8]},
    ],
    ids=ascii,
)
def test_tables(written):
    assert parse_tiling(written) == {"rank": 2, "dims": (4, 8)}


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("a=1,a=2", "'a' is given twice"),
        ("a=1,2", "cannot read '2'. Write it like"),
        ("a=4,096", "cannot read '096'"),
        ("4,096 8", "leading zero"),
        ("1,,2", "no value before it"),
        (",1", "no value before it"),
        ("a=x", "field 'a': 'x' is not a whole number"),
        ("1 2.5x", "'2.5x' is not a whole number"),
        ("out/tiling.txt", "looks like a file.*.json or .bin"),
        ({"a": None}, "field 'a'"),
        ({1: 1}, "not a field's name"),
        (7, "neither a table of fields nor a list"),
        ([0] * 4097, "limit of 4,096"),
        ("1 " * 60_000, "limit of 100,000 characters"),
    ],
    ids=lambda each: ascii(each)[:20],
)
def test_refusals(written, reason):
    with pytest.raises(ValueError, match=reason):
        parse_tiling(written)


@pytest.mark.parametrize("written", ["8796093022212 -1 ", '"8796093022212 -1 "', "8796093022212 -1 \n"])
def test_unit_test_strings(written):
    assert parse_words(written) == (8796093022212, -1)


@pytest.mark.parametrize("word", [2**64, -(2**63) - 1])
def test_a_word_has_64_bits(word):
    with pytest.raises(ValueError, match="does not fit a 64-bit word"):
        parse_words(str(word))
