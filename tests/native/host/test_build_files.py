"""Options that reach a kernel through CMake's variables, conditions and functions."""

from dataclasses import replace

import pytest

from tests.native.host.support import CHIP, write
from tests.native.host.test_folders import KERNEL, definition
from tilecalc.errors import InputError
from tilecalc.native.source.folder import find_operator
from tilecalc.spec.chips import CHIPS

OFF = "--cce-auto-sync=off"
USE = "\nadd_ops_compile_options(ALL OPTIONS ${OPTS})"
LONG = "set(B 1)\n" * 20
ON_910B = '"${ASCEND_COMPUTE_UNIT}" STREQUAL "ascend910b"'


def built_with(tmp_path, own, **others):
    operator = {"op_host/twice.cpp": definition(), "op_kernel/twice.cpp": KERNEL, "op_kernel/other.cpp": KERNEL}
    write(tmp_path / "math/twice", operator | {"op_kernel/CMakeLists.txt": own})
    write(tmp_path, {".git/HEAD": "", **others})
    return find_operator(tmp_path / "math/twice")


TURN_IT_OFF = [
    f"set(FLAG {OFF})\nmacro(add)\n{LONG}list(APPEND OPTS ${{FLAG}})\nendmacro()\nadd()",
    "function(f)\nset(SYNC off PARENT_SCOPE)\nendfunction()\nf()\nset(OPTS --cce-auto-sync=${SYNC})",
    f'set(OPTS -g CACHE INTERNAL "")\nfunction(f)\nset(OPTS {OFF} CACHE INTERNAL "")\nendfunction()\nf()',
    f"if(1 OR 0 OR 0 AND 0)\nset(OPTS {OFF})\nendif()",
    f"set(OPTS {OFF})",
    f'SET (OPTS "-O2;{OFF}")',
    f'set(OPTS "-O2 {OFF}" CACHE STRING "flags (all)")',
    f"set(OPTS [=[{OFF}]=])",
    f"list(APPEND OPTS -g {OFF})",
    f"set(OPTS -g)\nlist(INSERT OPTS 0 {OFF})\nlist(REMOVE_DUPLICATES OPTS)",
    f"set(OPTS -g {OFF})\nlist(SORT OPTS)",
    f'set(OPTS -g)\nstring(APPEND OPTS " {OFF}")',
    f'set(OPTS "${{OPTS}} {OFF}")',
    "set(SYNC off)\nset(OPTS --cce-auto-sync=${SYNC})",
    'string(REPLACE "=on" "=off" OPTS "--cce-auto-sync=on")',
    f"set(FOR_ascend910b {OFF})\nset(OPTS ${{FOR_${{ASCEND_COMPUTE_UNIT}}}})",
    f'#[[ a ) comment\n]]\nset(OPTS #[=[ ]] ]=] "#" # )\n {OFF})',
    f"if({ON_910B})\nset(OPTS {OFF})\nelse()\nset(OPTS -g)\nendif()",
    f'if(SOC_VERSION MATCHES "^Ascend310")\nelseif(NOT (0 OR NO) AND 2 LESS 10)\nset(OPTS {OFF})\nendif()',
    f"foreach(each -g {OFF})\nlist(APPEND OPTS ${{each}})\nendforeach()",
    f"function(flags out)\nset(${{out}} {OFF} PARENT_SCOPE)\nendfunction()\nflags(OPTS)",
    f"macro(add)\nlist(APPEND OPTS ${{ARGN}})\nendmacro()\nadd(-g {OFF})",
    'function(f)\ncmake_parse_arguments(A "" "" "X" ${ARGN})\nset(OPTS ${A_X} PARENT_SCOPE)\nendfunction()\n'
    f"f(X {OFF})",
    f"function(again)\nset(OPTS {OFF} PARENT_SCOPE)\nagain()\nendfunction()\nagain()",
    f"target_compile_options(demo PRIVATE $<$<COMPILE_LANGUAGE:ASC>:{OFF}>)",
    "set(SYNC false)\nadd_kernel_sources(AUTO_SYNC ${SYNC})",
    'function(f)\ncmake_parse_arguments(PARSE_ARGV 1 A "" "" "X")\nset(OPTS ${A_X} PARENT_SCOPE)\nendfunction()\n'
    f"f(first X {OFF})",
    f"set(ALL -g {OFF})\nseparate_arguments(OPTS UNIX_COMMAND ${{ALL}})",
    f"set(ENV{{FLAGS}} {OFF})\nset(OPTS $ENV{{FLAGS}})",
    f'string(APPEND CMAKE_ASC_FLAGS " {OFF}")',
    # What these commands do is not followed.
    f'set(ALL "-g {OFF}")\nstring(REGEX REPLACE " +" ";" OPTS "${{ALL}}")',
    f"set(ALL -g {OFF})\nlist(GET ALL 1 OPTS)",
    f"set_source_files_properties(twice.cpp PROPERTIES COMPILE_OPTIONS {OFF})",
    f"defined_elsewhere(OPTIONS {OFF})",
    # The files do not tell which branch is taken.
    "add_kernel_sources(AUTO_SYNC ${GIVEN})",
    f"add_ops_compile_options(OP_NAME ${{GIVEN}}ice OPTIONS {OFF})",
    f"set(OPTS {OFF})\nfunction(f)\nif(GIVEN)\nreturn()\nendif()\nset(OPTS -g PARENT_SCOPE)\nendfunction()\nf()",
    f"set(OPTS {OFF})\nforeach(each a)\nif(GIVEN)\ncontinue()\nendif()\nset(OPTS -g)\nendforeach()",
    "set(OPTS --cce-auto-sync=${GIVEN})",
    f"if(GIVEN)\nset(OPTS {OFF})\nelse()\nset(OPTS --cce-auto-sync=on)\nendif()",
    f"if(GIVEN)\nset(OPTS --cce-auto-sync=on)\nelse()\nset(OPTS {OFF})\nendif()",
    f"set(OPTS {OFF})\n" + "".join(f"if(GIVEN{at})\nlist(APPEND OPTS -I{at})\nendif()\n" for at in range(40)),
    f"set(A 0)\nfunction(f)\n{LONG}set(A 1 PARENT_SCOPE)\nendfunction()\nf()\nif(A)\nset(OPTS {OFF})\nendif()",
]
LEAVE_IT_ON = [
    f"if(1 OR 0 AND 0)\nset(OPTS {OFF})\nendif()",
    f"set(OTHER {OFF})",
    f"set(OPTS {OFF})\nset(OPTS -g)",
    f"set(OPTS {OFF})\nunset(OPTS)",
    f"set(OPTS -g {OFF})\nlist(REMOVE_ITEM OPTS {OFF})",
    f'set(OPTS -g CACHE STRING "")\nset(OPTS {OFF} CACHE STRING "")',
    f"#[[\nset(OPTS {OFF})\n]]",
    f'message("set(OPTS {OFF})")',
    f"if(NOT {ON_910B})\nset(OPTS {OFF})\nendif()",
    f"set(NEW ascend950 ascend910_95)\nif(ASCEND_COMPUTE_UNIT IN_LIST NEW AND GIVEN)\nset(OPTS {OFF})\nendif()",
    f'option(FAST "" OFF)\nif(FAST)\nset(OPTS {OFF})\nendif()',
    f'if(CMAKE_BUILD_TYPE STREQUAL "Debug")\nset(OPTS {OFF})\nendif()',
    f"function(never)\nadd_ops_compile_options(ALL OPTIONS {OFF})\nendfunction()",
    f"function(local)\nset(OPTS {OFF})\nendfunction()\nlocal()",
    f"set(OPTS {OFF})\nif({ON_910B})\nreturn()\nendif()",
    f"set(NAME Other)\nadd_ops_compile_options(OP_NAME ${{NAME}} OPTIONS {OFF})",
    "set(UNITS ascend950)\nadd_kernel_sources(COMPUTE_UNITS ${UNITS} AUTO_SYNC false)",
    f"defined_elsewhere(COMPUTE_UNIT ascend950 OPTIONS {OFF})",
    f"set(CMAKE_ASC_FLAGS_DEBUG {OFF})",
    f"set(OTHER {OFF})\nset(OPTS -g)\nlist(LENGTH OTHER COUNT)",
    f"set(OPTS {OFF})\nif(GIVEN)\nreturn()\nendif()\nset(OPTS -g)",
    ") endif() else() if( set(",
]


@pytest.mark.parametrize("cmake", TURN_IT_OFF + LEAVE_IT_ON, ids=lambda text: text[:40])
def test_auto_sync_is_followed_through_cmake(tmp_path, cmake):
    assert built_with(tmp_path, cmake + USE).auto_sync_on(CHIP).is_on is (cmake in LEAVE_IT_ON)


@pytest.mark.parametrize(
    ("top", "place"),
    [
        (f"\nset(OPTS\n {OFF})\nadd_subdirectory(math/twice)\nset(OPTS -g)", ("CMakeLists.txt", 3)),
        (f"set(OPTS -g)\nadd_subdirectory(math/twice)\nset(OPTS {OFF})", None),
        (
            f"set(OPTS {OFF})\nforeach(each ${{FOUND}})\nadd_subdirectory(${{each}})\nendforeach()",
            ("CMakeLists.txt", 1),
        ),
        (f"set(UNUSED {OFF})\ninclude(${{CMAKE_CURRENT_LIST_DIR}}/cmake/flags.cmake)", ("cmake/flags.cmake", 2)),
        ("list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)\ninclude(flags)", ("cmake/flags.cmake", 2)),
        (f"add_ops_compile_options(Twice OPTIONS {OFF})", ("CMakeLists.txt", 1)),
        (f"ascendc_library(k math/twice/op_kernel/twice.cpp)\nascendc_compile_options(k {OFF})", ("CMakeLists.txt", 2)),
        (f"ascendc_library(k math/twice_more/k.cpp)\nascendc_compile_options(k {OFF})", None),
        (f'\nset(CMAKE_CXX_FLAGS "${{CMAKE_CXX_FLAGS}} {OFF}")', ("CMakeLists.txt", 2)),
        (f"add_definitions({OFF})", ("CMakeLists.txt", 1)),
        (f"set_property(SOURCE math/twice/op_kernel/twice.cpp PROPERTY COMPILE_OPTIONS {OFF})", ("CMakeLists.txt", 1)),
        (f"set_property(SOURCE math/other/k.cpp PROPERTY COMPILE_OPTIONS {OFF})", None),
    ],
)
def test_the_files_above_an_operator_count_and_the_deciding_line_is_known(tmp_path, top, place):
    files = {"CMakeLists.txt": top, "cmake/flags.cmake": f"include(cmake/flags.cmake)\nset(OPTS {OFF})"}
    expected = (False, (tmp_path / place[0], place[1])) if place else (True, None)
    assert built_with(tmp_path, USE, **files).auto_sync_on(CHIP) == expected


def test_each_family_of_chips_has_its_own_auto_sync(tmp_path):
    folder = built_with(tmp_path, f"if(NOT {ON_910B})\nset(OPTS {OFF})\nendif(){USE}")
    assert [folder.auto_sync_on(chip).is_on for chip in (CHIP, CHIPS["Ascend910_9391"])] == [True, False]


def test_a_condition_may_name_one_chip(tmp_path):
    folder = built_with(tmp_path, f'if(SOC_VERSION STREQUAL "Ascend910B3")\nset(OPTS {OFF})\nendif(){USE}')
    assert [folder.auto_sync_on(CHIPS[name]).is_on for name in ("Ascend910B1", "Ascend910B3")] == [True, False]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        # In GBK the second bytes of these are a backslash and a bracket.
        lambda text: text.replace("note", "乗乚").encode("gbk"),
    ],
)
def test_every_option_may_come_from_a_variable_however_the_file_was_saved(tmp_path, saved):
    cmake = f"""set(N 8) # note
set(OPTS -DROWS=${{N}} -DPATH=${{NOT_SET}} # note
         {OFF})
set(FILE other.cpp)
set(MODE high_precision)
add_kernel_sources(KERNEL_SRC ${{FILE}} IMPL_MODE ${{MODE}} OPTIONS "${{OPTS}}")
ascendc_compile_definitions(kernels PRIVATE COLUMNS=${{N}})
"""
    folder = built_with(tmp_path, saved(cmake))
    assert folder.kernel_defines == ("HIGH_PRECISION=1", "DETERMINISTIC_MODE=0", "ROWS=8", "COLUMNS=8")
    assert folder.kernel_sources[0].name == "other.cpp"
    assert folder.auto_sync_on(CHIP) == (False, (tmp_path / "math/twice/op_kernel/CMakeLists.txt", 3))


def test_a_damaged_table_of_options_is_not_passed_over(tmp_path):
    files = {"common/inc/a.h": "", "scripts/kernel/binary_config/ascendc_config.json": '[{"name": "Twice",]'}
    with pytest.raises(InputError, match=r"ascendc_config\.json has the build's options, but is not JSON"):
        built_with(tmp_path, "", **files).auto_sync_on(CHIP)


def test_a_cmake_file_in_utf_16_is_not_passed_over(tmp_path):
    with pytest.raises(InputError, match=r"CMakeLists\.txt looks like UTF-16"):
        built_with(tmp_path, f"set(OPTS {OFF}){USE}".encode("utf-16")).auto_sync_on(CHIP)


@pytest.mark.parametrize(
    ("listed", "chip", "macros", "swept"),
    [
        (["ascend910b", "ascend910_93"], "Ascend910B1", {"UNIT=ascend910b"}, 2),
        (["ascend910b", "ascend910_93"], "Ascend910B3", {"UNIT=ascend910b", "B3"}, 2),
        (["ascend910b", "ascend910_93"], "Ascend910_9391", {"UNIT=ascend910_93", "A3"}, 2),
        (["ascend910_93"], "Ascend910B1", {"UNIT=ascend910_93", "A3"}, 1),
    ],
)
def test_macros_are_those_of_the_chosen_chip(tmp_path, listed, chip, macros, swept):
    cmake = """set(OPTS -DUNIT=${ASCEND_COMPUTE_UNIT})
        if(SOC_VERSION STREQUAL "Ascend910B3")
        list(APPEND OPTS -DB3)
        endif()
        add_ops_compile_options(ALL COMPUTE_UNIT ascend910_93 OPTIONS -DA3)"""
    host = {"math/twice/op_host/twice.cpp": definition(soc='").AddConfig("'.join(listed))}
    folder = replace(built_with(tmp_path, cmake + USE, **host), named_chip=CHIPS[chip])
    assert (set(folder.kernel_defines[2:]), len(folder.chips_to_sweep)) == (macros, swept)
