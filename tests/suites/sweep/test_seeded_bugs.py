"""The default sweep catches each classic bug in a host function, and passes the function without it."""

import json
import shlex
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="host commands need POSIX")]

BUGS = [
    ("big-small", "floor_for_ceil", "uncovered"),
    ("big-small", "ceil_as_plus_1", "gm-write-oob"),
    ("big-small", "remainder_dropped", "uncovered"),
    ("big-small", "tail_0_when_exact", "uncovered"),
    ("big-small", "big_takes_small_steps", "uncovered"),
    ("big-small", "scratch_left_out", "ub-overflow"),
    ("big-small", "single_buffered", "ub-overflow"),
    ("big-small", "whole_192k", "ub-overflow"),
    ("big-small", "wrong_dtype_size", "ub-overflow"),
    ("big-small", "block_of_16", "unaligned-copy"),
    ("big-small", "tile_unaligned", "unaligned-copy"),
    ("big-small", "float_ceil", "uncovered"),
    ("big-small", "bytes_in_32_bits", "uncovered"),
    ("big-small", "two_axes_read", "uncovered"),
    ("big-small", "scalar_is_0", "host-failed"),
    ("block-factor", "share_floored", "uncovered"),
    ("block-factor", "cores_not_recomputed", "idle-core"),
    ("block-former", "last_share_0_when_exact", "uncovered"),
    ("former-tail", "half_tile_unaligned", "unaligned-copy"),
    ("uniform", "halves_forgotten", "unaligned-copy"),
    ("coef", "odd_row_dropped", "uncovered"),
    ("coef", "last_axis_is_the_row", "field-mismatch"),
    ("coef", "second_is_short", "field-mismatch"),
]


def swept(cli, scheme, bug=(), flags=()):
    """The exit status, and the codes of the errors and warnings."""
    command = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("seeded_host.py")), scheme, *bug])
    result = cli("sweep", "--scheme", scheme, "--host-cmd", command, "-f", "json", *flags)
    document = json.loads(result.stdout)
    return result.exit_code, {each["code"] for each in document["failures"] + document["warnings"]}


@pytest.mark.parametrize("scheme", dict.fromkeys(scheme for scheme, _, _ in BUGS))
def test_a_correct_host_passes(cli, scheme):
    assert swept(cli, scheme) == (0, set())


@pytest.mark.parametrize(("scheme", "bug", "code"), BUGS)
def test_a_bug_is_caught(cli, scheme, bug, code):
    # The cases are the default ones. The replay is left out, since these codes all come from the proof.
    status, codes = swept(cli, scheme, [bug], ["--replay", "off"])
    assert code in codes and status == (code != "idle-core")
