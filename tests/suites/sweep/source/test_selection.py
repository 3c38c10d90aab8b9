"""Which operators a sweep finds, and what it says of everything else. Nothing here is compiled."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.native.host.support import write
from tests.native.host.test_folders import KERNEL, definition
from tilecalc.errors import InputError
from tilecalc.native.source.folder import find_operator
from tilecalc.results.not_swept import NotSwept, Reason
from tilecalc.results.operator_sweep import OperatorSweep, OperatorSweeps, Verdict
from tilecalc.suites.sweep.source.selection import select

OPERATOR = {"op_host/twice.cpp": definition(), "op_kernel/twice.cpp": KERNEL}
TILING = "IMPL_OP_OPTILING(Twice).Tiling(Tile);"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "ops").mkdir()
    monkeypatch.chdir(tmp_path / "ops")


def put(folder, files=OPERATOR):
    write(Path(folder), files)


def found(*paths):
    """Operators, those that cannot be read, kernels, and the reason for each thing that is passed over."""
    operators, unreadable, (kernels, passed_over), _ = select([Path(each) for each in paths or "."])
    assert all(each.verdict is Verdict.UNREADABLE for each in unreadable)
    lists = (operators, [each.path for each in unreadable], kernels)
    return *(list(map(str, each)) for each in lists), {str(path): reason for path, reason in passed_over}


def test_an_operator_is_found_in_a_folder_of_any_name():
    names = ["a", "a/tests/b", "a/op_graph/c", ".hidden/d", "build_out/a", "op_kernels/e", "third_party/f"]
    names += ["config", "out", "build", "tests", "test/g", "op_api", "node_modules/h"]
    for name in names:
        put(name)
    assert found() == (sorted(names), [], [], {})


def test_links_are_followed_and_each_operator_is_found_once():
    put("real")
    put("../outside/far")
    links = {"alias": "real", "linked": "../outside", "linked_again": "../outside/far", "real/loop": ".."}
    for link, to in (links | {"up": "..", "gone": "nowhere", "self": "self", "log.txt": "nowhere"}).items():
        os.symlink(to, link)
    reasons = {"gone": Reason.BROKEN_LINK, "self": Reason.BROKEN_LINK, "up": Reason.LINK_UPWARDS}
    assert found() == (["real", "linked/far"], [], [], reasons)
    assert found("real/op_host", "alias", "real")[0] == ["alias"]


def test_an_operator_may_be_made_of_links():
    put("parts", {"host/one.cpp": definition("One"), "host/two.cpp": definition("Two")})
    put("parts", {"kernel/one.cpp": KERNEL, "kernel/two.cpp": KERNEL})
    Path("project").mkdir()
    for part in ("host", "kernel"):
        os.symlink(f"../parts/{part}", f"project/op_{part}")
    os.symlink(".", "parts/host/again")
    assert found() == (["project/op_host/one.cpp", "project/op_host/two.cpp"], [], [], {})
    assert find_operator("project/op_host/two.cpp").kernel_sources[0].name == "two.cpp"


def test_every_operator_and_kernel_of_a_project_is_accounted_for():
    hosts = {"op_host/both.cpp": definition("One") + definition("Two"), "op_host/more/three.cpp": definition("Three")}
    put("p", hosts | {f"op_kernel/{name}.cpp": KERNEL for name in ("one", "one_apt", "two", "three", "four")})
    operators, *rest = found()
    assert [find_operator(each).name for each in operators] == ["One", "Two", "Three"]
    assert rest == [[], ["p/op_kernel/four.cpp"], {}]
    with pytest.raises(InputError, match=r"no OP_ADD\(Four\). The file has One, Two"):
        find_operator("p/op_host/both.cpp:Four")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (OPERATOR | {"op_host/twice.cpp": definition().replace("OP_ADD", "// OP_ADD")}, "no OpDef with an OP_ADD"),
        (OPERATOR | {"op_host/twice.cpp": TILING}, "no OpDef with an OP_ADD"),
        (OPERATOR | {"op_host/twice.cpp": definition().encode("utf-16")}, "no OpDef with an OP_ADD"),
        ({"host.cpp": definition().replace("OP_ADD(Twice);", ""), "kernel.cpp": KERNEL}, "no OpDef with an OP_ADD"),
        ({"op_host/twice.cpp": definition()}, "no kernel"),
        ({"op_host/twice.cpp": definition(), "op_kernel/twice.h": KERNEL}, "no kernel"),
        ({"host.cpp": definition()}, "no kernel"),
    ],
)
def test_an_operator_that_lacks_a_part_cannot_be_read(files, words):
    put("good")
    put("bad", files)
    assert found() == (["good"], ["bad"], [], {})
    assert words in select([Path()]).unreadable[0].reason


@pytest.mark.parametrize("locked", ["bad", "bad/op_host", "bad/op_kernel", "bad/op_host/twice.cpp"])
def test_what_may_not_be_opened_cannot_be_read(monkeypatch, locked):
    def guarded(real):
        # File modes do not stop root.
        def call(path, *more, **keys):
            if Path(path).is_relative_to(locked):
                raise PermissionError(13, "Permission denied", str(path))
            return real(path, *more, **keys)

        return call

    put("good")
    put("bad")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", guarded(os.scandir))
        patch.setattr(Path, "open", guarded(Path.open))
        operators, unreadable, *_ = select([Path()])
    assert (operators, len(unreadable)) == ([Path("good")], 1)
    assert (unreadable[0].path, unreadable[0].reason) == (Path("bad"), f"{locked} cannot be read: Permission denied.")


def test_what_is_no_operator_is_listed(monkeypatch):
    put("op")
    put("op/tests", {"op_host/test_it.cpp": "#include <gtest/gtest.h>", "op_host/fake.cpp": "", "op_kernel/t.cpp": ""})
    put("alone", {"op_kernel/k.cpp": KERNEL, "k.asc": KERNEL, "k.h": KERNEL, "main.cpp": KERNEL.replace(" {}", ";")})
    put("words", {"a.cpp": f"// {KERNEL}", "b.h": "#define __global__\nstruct S {};"})
    put("cpu", {"op_host/shape.cpp": "", "op_kernel_aicpu/def.cpp": definition()})
    put("common", {"op_host/tiling.cpp": TILING, "op_kernel/shared.h": ""})
    for folder in (".venv/lib/site-packages/x", "cache/x", ".git/x"):
        put(folder)
    monkeypatch.setenv("TILECALC_CACHE", "cache")
    reasons = {"cpu": Reason.AI_CPU, "common": Reason.HOST_CODE_ONLY, "cache": Reason.CACHE}
    reasons[".venv/lib/site-packages"] = Reason.INSTALLED
    assert found() == (["op"], [], ["alone/k.asc", "alone/k.h", "alone/op_kernel/k.cpp"], reasons)
    assert found(".venv/lib/site-packages")[0] == [".venv/lib/site-packages/x"]


def test_an_editors_copies_are_no_operators():
    put("op")
    put("op/op_host/.ipynb_checkpoints", {"twice-checkpoint.cpp": definition()})
    put(".history/op")
    copies = dict.fromkeys((".history", "op/op_host/.ipynb_checkpoints"), Reason.EDITORS_COPIES)
    assert found() == (["op"], [], [], copies)
    assert found("op") == (["op"], [], [], {})


def test_one_of_a_projects_operators_has_no_op_add():
    hosts = {"op_host/one.cpp": definition("One"), "op_host/two.cpp": definition("Two").replace("OP_ADD(Two);", "")}
    put("p", hosts | {"op_kernel/one.cpp": KERNEL, "op_kernel/two.cpp": KERNEL})
    for path in (".", "p"):
        assert found(path) == (["p"], ["p/op_host/two.cpp"], [], {})


def test_an_operator_that_is_named_stays_one_whatever_its_build_has_copied():
    put("project/op")
    put("project/op/build_out/copy")
    assert select([Path("project/op")]).is_one
    assert found("project/op") == (["project/op"], [], [], {"project/op/build_out/copy": Reason.INSIDE_OPERATOR})
    assert find_operator("project").path == Path("project/op").resolve()


def test_a_path_that_leads_to_nothing_is_refused():
    put("op")
    put("empty", {"a.txt": ""})
    with pytest.raises(InputError, match="empty holds no operator"):
        found("op", "empty")


def test_kernels_with_no_host_do_not_change_the_exit_status():
    passed = OperatorSweep("Twice", Path("op"), Verdict.OK)
    assert OperatorSweeps([passed], False, "", NotSwept([Path("k.cpp")])).exit_status == 0


def test_a_folder_of_kernels_alone_is_listed_in_every_format_and_is_not_ok(cli):
    put(".", {"a/<k>.cpp": KERNEL, "b/k.cpp": KERNEL})
    results = {name: cli("sweep", ".", "--format", name) for name in ("text", "json", "html", "junit", "github")}
    assert {each.exit_code for each in results.values()} == {2}
    assert "Not swept: a kernel with no host\n  a/<k>.cpp\n  b/k.cpp\n" in results["text"].stdout
    document = json.loads(results["json"].stdout)
    assert (document["ok"], document["operators"]) == (False, [])
    assert document["kernels_without_host"] == ["a/<k>.cpp", "b/k.cpp"]
    assert "<code>a/&lt;k&gt;.cpp</code>" in results["html"].stdout
    cases = ElementTree.fromstring(results["junit"].stdout).iter("testcase")
    kinds = {case.get("name"): case[0].tag for case in cases}
    assert kinds == {"a/<k>.cpp": "skipped", "b/k.cpp": "skipped", "tilecalc sweep": "error"}
    assert "::error " in results["github"].stdout


def test_an_operator_that_cannot_be_read_is_not_ok(cli):
    put("bad", OPERATOR | {"op_host/twice.cpp": TILING})
    for path in (".", "bad"):
        result = cli("sweep", path, "--format", "json")
        document = json.loads(result.stdout)
        assert (result.exit_code, document.get("operators", [document])[0]["status"]) == (2, "cannot be read")
