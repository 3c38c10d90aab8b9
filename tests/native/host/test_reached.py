"""What a host's call tells of the code that it ran."""

import pytest

from tests.native.host.support import built, needs_compiler
from tests.native.host.test_host import tile_echo
from tilecalc.native.failures import HostRefusal
from tilecalc.native.host.literals import words_in


def reached(**case):
    try:
        return tile_echo(**case).reached
    except HostRefusal as refusal:
        return refusal.reached


@needs_compiler
def test_only_another_path_through_the_host_reaches_something_new():
    usual = reached()
    assert usual == reached(scale=3.0)
    assert reached(fault="refuse") & ~usual
    assert 0 < reached(fault="refuse").bit_count() < usual.bit_count()


@needs_compiler
def test_a_host_with_a_string_attribute_gives_its_words():
    assert {"refuse", "silent", "format"} <= set(built("echo")[0].definition.string_literals)
    assert built("nested")[0].definition.string_literals == ()


def test_compared_words_come_first_and_names_are_left_out():
    source = """
    #include "tiling.h"
    const char* kMean = "mean";  // or "comment"
    this->Input("x"); OP_LOGE("MyOp", "bad mode %s", mode);
    if (strcmp(mode.c_str(), "sum") == 0 || "max" == mode || mode != "") return;
    std::map<std::string, int> modes = {{"floor", 1}, {"rint", 2}};
    """
    assert words_in([source]) == ("sum", "max", "floor", "rint", "mean")


@needs_compiler
def test_a_host_may_expect_either_index_after_an_input_that_is_left_out():
    tensors = [built("echo")[0].tiling_fields(tile_echo(fault=fault))["tensors"] for fault in ("kept", "moved")]
    assert tensors == [5, 4]
    with pytest.raises(HostRefusal):
        tile_echo(fault="moved", bias=True)


@needs_compiler
def test_a_printed_reason_is_a_reason():
    with pytest.raises(HostRefusal, match=r"refused this case\. It printed: no such mode$"):
        tile_echo(fault="printed")
