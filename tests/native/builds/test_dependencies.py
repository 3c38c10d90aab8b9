"""A build is used again exactly while the compiler would read the same."""

import os

import pytest

from tests.native.host.support import write
from tests.objects import compile_object
from tilecalc.native.builds import toolchain
from tilecalc.native.builds.compiler import CompileError


def preprocessed(project):
    flags = ["-E", "-P", f"-I{project / 'a'}", "-I", str(project / "b"), "-idirafter", str(project / "last")]
    return compile_object(project / "src/main.cpp", flags)


def last_word(project):
    return preprocessed(project).read_text().split()[-1]


HAS_INCLUDE = '#if __has_include( "cfg/x.h" )\nnew\n#else\nold\n#endif\n'
# The source, the files that it reads at first, and the file that then appears.
HIDING = {
    "nested": ('#include "cfg/x.h"', ["b/cfg/x.h", "a/cfg/other.h"], "a/cfg/x.h"),
    "no suffix, in a new include folder": ("#include <cfg/x>", ["b/cfg/x"], "a/cfg/x"),
    "any suffix, hidden name": ('#include ".x.tpp"', ["b/.x.tpp"], "a/.x.tpp"),
    "beside the source": ('#include "cfg/x.h"', ["a/cfg/x.h", "src/cfg/other.h"], "src/cfg/x.h"),
    "after a comment and a splice": ('/* a */ # /* b */ inc\\\nlude /* c */ "x.h"', ["b/x.h"], "a/x.h"),
    "named by a macro": ('#define NAME "cfg/x.h"\n#include NAME', ["b/cfg/x.h"], "a/cfg/x.h"),
    "named by a macro, beside": ('#define NAME "cfg/x.h"\n#include NAME', ["b/cfg/x.h"], "src/cfg/x.h"),
    "a stand-in": ('#include "log/log.h"', ["last/log/log.h"], "b/log/log.h"),
    "asked for": (HAS_INCLUDE, [], "b/cfg/x.h"),
    "asked for by a macro": ('#define N "cfg/x.h"\n' + HAS_INCLUDE.replace('"cfg/x.h"', "N"), [], "b/cfg/x.h"),
}


@pytest.mark.parametrize("name", HIDING)
def test_a_new_file_is_noticed_and_so_is_its_removal(project, name):
    source, old_files, new_file = HIDING[name]
    write(project, {"src/main.cpp": source + "\n", **dict.fromkeys(old_files, "old\n")})
    assert last_word(project) == "old"
    write(project, {new_file: "new\n"})
    assert last_word(project) == "new"
    (project / new_file).unlink()
    assert last_word(project) == "old"


def test_a_new_file_beside_a_header_hides_one_that_was_read_before(project):
    files = {"src/main.cpp": '#include "x.h"\n#include "sub/y.h"\n', "b/sub/y.h": '#include "x.h"\n'}
    write(project, files | {"a/x.h": "#pragma once\nold\n"})
    assert last_word(project) == "old"
    write(project, {"b/sub/x.h": "new\n"})
    assert last_word(project) == "new"


@pytest.mark.parametrize("hidden", ["stdint.h", "features.h"])
@pytest.mark.parametrize("variable", [None, "CPATH", "CPLUS_INCLUDE_PATH"])
def test_a_new_file_hides_a_system_header(project, monkeypatch, hidden, variable):
    if variable:
        monkeypatch.setenv(variable, str(project / "from-variable"))
    write(project, {"src/main.cpp": "#include <stdint.h>\nVALUE\n"})
    assert last_word(project) == "VALUE"
    write(
        project, {f"{'from-variable' if variable else 'a'}/{hidden}": f"#include_next <{hidden}>\n#define VALUE new\n"}
    )
    assert last_word(project) == "new"


def test_a_changed_search_variable_is_noticed(project, monkeypatch):
    write(project, {"src/main.cpp": "#include <x.h>\n", "one/x.h": "one\n", "two/x.h": "two\n"})
    for folder in ("one", "two"):
        monkeypatch.setenv("CPATH", str(project / folder))
        assert last_word(project) == folder


@pytest.mark.parametrize(("link", "end"), [("b", ""), ("a/x.h", "/x.h"), ("last", "")])
def test_a_link_that_leads_elsewhere_is_noticed(project, link, end):
    write(project, {"src/main.cpp": "#include <x.h>\n", "1/x.h": "one\n", "2/x.h": "two\n", "a/other.h": ""})
    for target, word in (("1", "one"), ("2", "two")):
        (project / link).unlink(missing_ok=True)
        (project / link).symlink_to(f"{project}/{target}{end}")
        assert last_word(project) == word


def test_content_counts_and_not_times_or_unrelated_files(project):
    write(project, {"src/main.cpp": '#include "cfg/x.h"\n', "b/cfg/x.h": "one\n"})
    header, first = project / "b/cfg/x.h", preprocessed(project)
    made_at = first.stat().st_mtime_ns
    write(project, dict.fromkeys(["a/y.h", "a/cfg/y.h", "b/cfg/x.h~", "src/y.h", "src/out/x.h"], ""))
    header.touch()
    assert preprocessed(project).stat().st_mtime_ns == made_at
    times = header.stat()
    header.write_text("two\n")
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert last_word(project) == "two"
    header.unlink()
    with pytest.raises(CompileError, match=r"cfg/x\.h"):
        preprocessed(project)


@pytest.mark.parametrize("saved", ["b/x.h", "a/x.h"])
def test_a_file_that_is_saved_while_the_compiler_runs_is_read_next_time(project, monkeypatch, saved):
    write(project, {"src/main.cpp": '#include "x.h"\n', "b/x.h": "old\n"})
    run_compiler = toolchain.run_compiler
    with monkeypatch.context() as patch:
        patch.setattr(
            toolchain, "run_compiler", lambda *words: (run_compiler(*words), write(project, {saved: "new\n"}))
        )
        assert last_word(project) == "old"
    assert last_word(project) == "new"
