"""tilecalc as a real process: its limits, its streams, and a machine that misbehaves."""

import errno
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.processes import heed_interrupts
from tilecalc import __version__

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit, /dev/full and terminals")

TILECALC = f"{shlex.quote(sys.executable)} -m tilecalc"
PLAN = f"{TILECALC} plan --shape 32x8 --bcast 32x1 --cores 8 --replay off"
ENDLESS_TRACE = f"{TILECALC} trace --shape {2**40} --scheme block-factor --ub-blocks 1"
MEMORY_CAP = f"ulimit -v {300 * 1024}"


@pytest.fixture(autouse=True)
def plain_surroundings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def shell(line, **streams):
    """The exit status, stdout and stderr."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    done = subprocess.run(line, shell=True, encoding="utf-8", timeout=120, check=False, **streams)
    return done.returncode, done.stdout, done.stderr


def on_terminal(line):
    """The exit status, what the terminal got, and stderr. The output must fit the terminal's buffer."""
    screen, terminal = os.openpty()
    status, _, errors = shell(line, stdout=terminal)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as stream, suppress(OSError):
        while chunk := stream.read(4096):
            shown += chunk
    return status, shown.decode(), errors


def files():
    return {path.name: path.read_text() for path in Path().iterdir()}


def alternating(rank):
    return f"--shape {'x'.join('2' * rank)} --bcast {'x'.join(('21' * rank)[:rank])}"


# The flags at each limit and just past it.
LIMITS = {
    "limit of 32": (f"--shape {'1x' * 31}8", f"--shape {'1x' * 32}8"),
    "limit of 8": (alternating(8), alternating(9)),
    "limit of 2^62 bytes": (f"--shape {2**61}", f"--shape {2**61 + 1}"),
    "limit of 16": ("--op custom" + " --input 64" * 16, "--op custom" + " --input 64" * 17),
    "limit of 65,535": (f"--shape {2**30} --cores 65535", f"--shape {2**30} --cores 65536"),
}
PAST_LIMITS = [
    *((limit, past) for limit, (_, past) in LIMITS.items()),
    ("limit of 2^32", f"--shape {2**32 + 1} --replay on"),
    ("limit of 16 MiB", "--shape 8 --platform /dev/zero"),
    ("limit of 16 MiB", "--shape 8 --struct /dev/zero"),
]


@pytest.mark.parametrize(("limit", "flags"), PAST_LIMITS, ids=lambda text: text[:24])
def test_past_a_limit_is_refused_in_little_memory(limit, flags):
    status, output, errors = shell(f"{MEMORY_CAP}; {TILECALC} plan {flags}")
    assert (status, output, errors.count("\n")) == (2, "", 1) and limit in errors


@pytest.mark.parametrize("limit", LIMITS)
def test_at_a_limit_is_planned_in_little_memory(limit):
    status, output, errors = shell(f"{MEMORY_CAP}; {TILECALC} plan {LIMITS[limit][0]} --replay off")
    assert (status, output[:2], errors) == (0, "OK", "")


@pytest.mark.parametrize("line", [PLAN, f"{PLAN} -f bin", f"{PLAN} -o /dev/stdout", ENDLESS_TRACE], ids=range(4))
def test_a_closed_pipe_ends_it_quietly(line):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        assert shell(line, stdout=pipe) == (141, None, "")


def test_a_sweep_saves_its_failures_though_the_pipe_is_closed():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        status, _, _ = shell(f"{TILECALC} sweep --scheme uniform --recipe guide --cases 20 --save a.toml", stdout=pipe)
    assert status == 141 and "uncovered" in files()["a.toml"]


def test_ctrl_c():
    with subprocess.Popen(
        shlex.split(ENDLESS_TRACE),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=heed_interrupts,
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=120)
    assert (process.returncode, errors) == (130, b"error: interrupted.\n")


def test_ctrl_c_while_writing_leaves_the_old_file(cli, monkeypatch):
    Path("a.h").write_text("old")
    monkeypatch.setattr(os, "fsync", lambda _: signal.default_int_handler(signal.SIGINT, None))
    assert (cli("plan", "--shape", 8, "-o", "a.h").exit_code, files()) == (130, {"a.h": "old"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{PLAN} >/dev/full", "the output: No space left on device"),
        (f"{ENDLESS_TRACE} >/dev/full", "the output: No space left on device"),
        (f"{TILECALC} --help >/dev/full", "the output: No space left on device"),
        (f"{PLAN} -o /dev/full", "/dev/full: No space left on device"),
        (f"{PLAN} >&-", "the output: Bad file descriptor"),
        (f"ulimit -f 1; {PLAN} -o a.h", "a.h: File too large"),
        (f"ulimit -f 1; {PLAN} -o new.h", "new.h: File too large"),
    ],
    ids=lambda text: text[-16:],
)
def test_output_that_cannot_be_written(line, message):
    Path("a.h").write_text("old")
    assert shell(line) == (2, "", f"error: cannot write {message}.\n")
    assert files() == {"a.h": "old"}


def test_streams_that_are_not_needed_may_be_closed_or_full():
    assert shell(f"{PLAN} -o a.json <&- >&- 2>&-")[0] == 0
    assert json.loads(Path("a.json").read_text())["ok"]
    assert shell(f"{PLAN} --cores 0 2>/dev/full")[0] == 2


def test_a_read_only_folder_or_file(cli, monkeypatch):
    """Simulated, since modes do not stop root."""
    open_file = Path.open

    def open_to_read(path, mode="r", *arguments, **keywords):
        if "r" not in mode:
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        return open_file(path, mode, *arguments, **keywords)

    Path("a.h").write_text("old")
    for owner, name, stand_in, reason in (
        (Path, "open", open_to_read, "Read-only file system"),
        (os, "access", lambda _path, mode: mode != os.W_OK, "Permission denied"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, stand_in)
            result = cli("plan", "--shape", 8, "-o", "a.h")
        assert (result.exit_code, result.stderr, files()) == (
            2,
            f"error: cannot write a.h: {reason}.\n",
            {"a.h": "old"},
        )


def test_colour_is_for_terminals_without_no_color():
    green = "32mOK"
    assert green in on_terminal(PLAN)[1]
    plain = on_terminal(f"NO_COLOR=1 {PLAN}")[1]
    assert "OK" in plain and not re.search(r"[\[;][39]\dm", plain)


def test_bytes_are_not_written_to_a_terminal():
    status, shown, errors = on_terminal(f"{PLAN} -f bin")
    assert (status, shown) == (2, "") and "-o FILE" in errors


def test_an_ascii_stream_gets_ascii_bars():
    status, output, _ = shell(f"PYTHONIOENCODING=ascii {PLAN}")
    assert status == 0 and "########========" in output and "\\u" not in output


def test_output_does_not_depend_on_the_process():
    line = f"{TILECALC} plan --input 8x1x30:int8 --input 7x1:fp32 --replay off"
    outputs = {shell(f"export PYTHONHASHSEED={seed}; {line} -f json && {line} -f c") for seed in (1, 2)}
    assert [status for status, _, _ in outputs] == [0]


@pytest.mark.parametrize(
    ("flags", "start"), [("--help", "Usage"), ("plan --help", "Usage"), ("--version", f"tilecalc {__version__}\n")]
)
def test_help_imports_nothing_heavy(flags, start):
    status, output, timings = shell(f"PYTHONPROFILEIMPORTTIME=1 {TILECALC} {flags}")
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in timings.splitlines()}
    assert status == 0 and output.startswith(start)
    assert "click" in packages and not packages & {"numpy", "pydantic", "rich", "jinja2"}


def test_the_shell_gets_its_completion_script():
    start = "from tilecalc.cli.main import main; main(prog_name='tilecalc')"
    status, script, _ = shell(f"_TILECALC_COMPLETE=zsh_source {shlex.join([sys.executable, '-c', start])}")
    assert status == 0 and script.startswith("#compdef tilecalc")
