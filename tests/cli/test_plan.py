"""plan: its values, formats and exit statuses."""

import json
import struct

import pytest

EXAMPLE = ("--shape", "32x8", "--bcast", "32x1", "--cores", 8)
FAULTY = ("--shape", 1000, "--scheme", "uniform", "--recipe", "guide", "--cores", 8)
WARNED = ("--shape", 8, "--scheme", "former-tail", "--recipe", "guide", "--cores", 8)
NO_PLAN = ("--shape", 4096, "--ub", 64)
STRUCT_FORMATS = ("c", "c-macro", "bin", "ut")
FORMATS = ("text", "json", *STRUCT_FORMATS, "html")


def test_the_readme_example(cli):
    result = cli("plan", *EXAMPLE, "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, result.stderr) == (0, "")
    verdict = {"format_version": 1, "ok": True, "scheme": "coef", "recipe": "best", "block_dim": 8, "replay": "passed"}
    assert report.items() >= verdict.items()
    assert [finding["code"] for finding in report["findings"]] == ["cheaper-scheme"]
    assert {name: value for name, value in report["tiling"].items() if value} == {
        "xLen": 256,
        "yLen": 32,
        "coef": 8,
        "axis": 1,
        "dataType": 1,
        "isEvenCore": 1,
        "blockLength": 32,
        "tileNum": 1,
        "tileLength": 32,
        "lastTileLength": 32,
    }
    assert (report["ub"]["capacity"], report["ub"]["used"]) == (196352, 1248)
    assert report["ub"]["buffers"][0] == {"name": "in0", "count": 2, "bytes": 32}
    assert report["vector"] == [{"length": 16, "calls": [{"offset": 0, "mask": 16, "repeat": 1, "times": 1}]}]
    assert report["movement"] == {
        "copies_in": 32,
        "copies_out": 16,
        "bytes_in": 576,
        "bytes_out": 512,
        "least_bytes": 1088,
        "busiest_cost": 49288,
    }


def test_the_readme_example_as_text_and_bytes(cli):
    text = cli("plan", *EXAMPLE).stdout
    assert text.startswith("OK ") and "\x1b" not in text
    assert all(part in text for part in ("1,248 of 196,352 B", "32 copies in, 16 out", "49,288", "xLen=256 yLen=32"))
    values = struct.unpack("<20I", cli("plan", *EXAMPLE, "-f", "bin").stdout_bytes)
    assert values == (256, 32, 8, 1, 1, 1, 32, 1, 32, 32, *[0] * 10)


@pytest.mark.parametrize("output_format", FORMATS)
def test_a_file_gets_what_stdout_would(cli, tmp_path, output_format):
    shown = cli("plan", *EXAMPLE, "-f", output_format).stdout_bytes
    result = cli("plan", *EXAMPLE, "-f", output_format, "-o", tmp_path / "out")
    assert (result.exit_code, result.output) == (0, "")
    assert (
        (tmp_path / "out").read_bytes() == shown == cli("plan", *EXAMPLE, "-f", output_format, "-o", "-").stdout_bytes
    )


@pytest.mark.parametrize(
    ("name", "flags", "output_format"),
    [
        ("a.h", (), "c"),
        ("a.JSON", (), "json"),
        ("a.bin", (), "bin"),
        ("a.html", (), "html"),
        ("a.txt", (), "text"),
        ("a.xml", (), "text"),
        ("a.h", ("-f", "c-macro"), "c-macro"),
        ("a.json", ("-f", "text"), "text"),
    ],
)
def test_a_files_suffix_stands_in_for_the_format(cli, tmp_path, name, flags, output_format):
    cli("plan", *EXAMPLE, *flags, "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes() == cli("plan", *EXAMPLE, "-f", output_format).stdout_bytes


@pytest.mark.parametrize("output_format", ["text", "json", "c"])
@pytest.mark.parametrize(
    ("case", "status", "strict_status"),
    [(EXAMPLE, 0, 0), (("--shape", 1999), 0, 0), (WARNED, 0, 1), (FAULTY, 1, 1), (NO_PLAN, 1, 1)],
    ids=["clean", "note", "warning", "error", "no-plan"],
)
def test_exit_statuses(cli, case, status, strict_status, output_format):
    assert cli("plan", *case, "-f", output_format).exit_code == status
    assert cli("plan", *case, "-f", output_format, "--strict").exit_code == strict_status


@pytest.mark.parametrize("output_format", STRUCT_FORMATS)
def test_wrong_values_are_written_only_by_force(cli, tmp_path, output_format):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    assert cli("plan", *FAULTY, "-f", output_format).stdout == ""
    refused = cli("plan", *FAULTY, "-f", output_format, "-o", path)
    assert (refused.exit_code, path.read_bytes()) == (1, b"old")
    assert "error[uncovered]" in refused.stderr and "--force" in refused.stderr

    no_values = cli("plan", *NO_PLAN, "-f", output_format, "-o", path, "--force")
    assert (no_values.exit_code, path.read_bytes()) == (1, b"old") and "error[no-plan]" in no_values.stderr

    forced = cli("plan", *FAULTY, "-f", output_format, "-o", path, "--force")
    values = {"bin": struct.pack("<2I", 1000, 8), "ut": b"%d " % (1000 + 8 * 2**32)}.get(output_format, b"1000")
    assert forced.exit_code == 1 and values in path.read_bytes() and "error[uncovered]" in forced.stderr


def test_a_failed_report_in_a_file_is_announced(cli, tmp_path):
    result = cli("plan", *FAULTY, "-o", tmp_path / "report.json")
    assert result.stderr.startswith("FAILED: uncovered, unaligned-copy, idle-core. See ")
    assert json.loads((tmp_path / "report.json").read_text())["ok"] is False


def test_without_a_plan_the_figures_are_null(cli):
    report = json.loads(cli("plan", *NO_PLAN, "-f", "json").stdout)
    assert [report[key] for key in ("block_dim", "tiling", "ub", "vector", "movement")] == [None] * 5
    # Three queues of two buffers of one block.
    assert all(part in report["findings"][0]["message"] for part in ("64 B", "192 B"))


def test_full_shows_what_one_screen_cannot(cli):
    case = ("--shape", "64x256", "--bcast", "64x1", "--recipe", "guide", "--ub-blocks", 100, "--cores", 8)
    assert "note[small-copy]" not in cli("plan", *case).stdout
    assert "note[small-copy]" in cli("plan", *case, "--full").stdout


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.toml", 'name = "Mine"\nfields = ["tileNum:uint16", { name = "n", field = "totalLength" }]'),
        ("a.toml", '[struct]\nname = "Mine"\nfields = ["tileNum:uint16", { name = "n", field = "totalLength" }]'),
        ("a.json", '{"name": "Mine", "fields": ["tileNum:uint16", {"name": "n", "field": "totalLength"}]}'),
    ],
)
def test_a_struct_file(cli, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    case = ("--shape", 2048, "--cores", 8, "--scheme", "uniform", "--recipe", "guide", "--struct", tmp_path / name)
    assert cli("plan", *case, "-f", "bin").stdout_bytes == struct.pack("<H2xI", 8, 2048)
    assert "typedef struct Mine {" in cli("plan", *case, "-f", "c").stdout


def test_strict_says_why_a_plan_that_is_ok_fails(cli):
    result = cli("plan", "--shape", 3, "--scheme", "former-tail", "--recipe", "guide", "--strict")
    assert result.exit_code == 1 and result.stderr.startswith("FAILED under --strict: ")
