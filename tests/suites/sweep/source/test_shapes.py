"""The forms that a sweep derives from an operator's own cases, and those that it saves."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.operators.table import SHAPES_FOLDER
from tilecalc.errors import InputError
from tilecalc.results.operator_sweep import Verdict
from tilecalc.rules.target import DEFAULT_TARGET
from tilecalc.spec.tensors import parse_tensor
from tilecalc.suites.shipped.docs import Docs
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.shipped.limits import DocumentedLimit
from tilecalc.suites.shipped.pinned import Pin
from tilecalc.suites.sweep.source import limits, modes, survey
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import Form, listed_form
from tilecalc.suites.sweep.source.keys import keys_for, parsed_keys
from tilecalc.suites.sweep.source.run import sweep_operator
from tilecalc.suites.sweep.source.saved import save_settings

FLAGS = {"cases": 1, "max_elements": 10**6, "dtype": "fp32", "budget": 1}


@pytest.fixture
def swept(monkeypatch):
    def sweep(kind, *stated, source="aclnn example", documented=(), numbers=(), data=(), may_be_refused=False, **flags):
        shipped = [
            ShippedCase(
                {"inputs": list(map(parse_tensor, case.split())), "attrs": dict(numbers), "data": dict(data)},
                {},
                source,
                SHAPES_FOLDER / "cases",
                1,
                source == "ttk" and not may_be_refused,
                may_be_refused=may_be_refused,
            )
            for case in stated
        ]
        monkeypatch.setattr(survey, "shipped_cases", lambda *_: shipped)
        monkeypatch.setattr(limits, "documented_limits", lambda _: list(documented))
        return sweep_operator(SHAPES_FOLDER, {**FLAGS, "attrs": [f"kind={kind}"], **flags})

    return sweep


@pytest.mark.parametrize(
    ("kind", "case", "form"),
    [
        ("bias", "x=4x16 y=16", "MxN with y=N"),
        # Equal by chance.
        ("bias", "x=16x16 y=16", "MxN with y=N"),
        ("scalar", "x=4x2 y=1", "N with y=1"),
        ("square", "x=4x4 y=4x4", "NxN"),
        ("triples", "x=5x3 y=5x3", "Nx3"),
    ],
)
def test_one_example_gives_the_form(swept, kind, case, form):
    sweep = swept(kind, case)
    assert (sweep.verdict, sweep.scope.forms[0], sweep.scope.origin) == (
        Verdict.OK,
        form,
        "derived from 1 case in cases",
    )


def test_a_wrong_shape_is_an_error_in_a_case_file_and_is_mended_in_a_hint(swept):
    case = "x=4x4096 y=4"
    assert "gm-read-oob" in [each.finding.code for each in swept("bias", case, source="ttk").failures]
    hinted = swept("bias", case, source="tiling test")
    assert (hinted.verdict, hinted.scope.forms[0]) == (Verdict.OK, "MxN with y=N")


@pytest.mark.parametrize(("source", "verdict"), [("aclnn example", Verdict.FAILED), ("tiling test", Verdict.OK)])
def test_the_numbers_of_an_example_are_not_changed_to_make_it_fit(swept, source, verdict):
    sweep = swept("faulty_mode", "x=4x160 y=1", source=source, numbers={"number": 1})
    assert sweep.verdict is verdict
    assert any("number=1" in each.command for each in (*sweep.failures, *sweep.warnings))


@pytest.mark.parametrize(
    ("kind", "verdict", "code"),
    [
        ("long_mode", Verdict.FAILED, "uncovered"),
        ("passes_mode", Verdict.FAILED, "ub-overflow"),
        ("overrun_mode", Verdict.NEEDS_FLAGS, "buffer-overrun"),
    ],
)
def test_an_error_with_a_guessed_number_that_fits_is_never_ok(swept, kind, verdict, code):
    sweep = swept(kind)
    found = {each.finding.code for each in (*sweep.failures, *sweep.warnings) if "number=" in each.command}
    assert (sweep.verdict, code in found) == (verdict, True)


def test_the_part_that_a_slice_takes_grows_with_its_input(swept):
    sweep = swept("first_rows", "x=5x64 y=1", numbers={"number": 3}, cases=60)
    assert (sweep.scope.forms[0], sweep.failures[0].finding.code) == ("MxN with y=1 number=M-2", "uncovered")


def test_a_number_that_keeps_the_work_tiny_earns_no_ok(swept):
    sweep = swept("first_few", "x=5x64 y=1", numbers={"number": 100})
    assert (sweep.verdict, "--attr number=VALUE" in sweep.reason) == (Verdict.NEEDS_FLAGS, True)


def test_a_launch_that_fails_at_one_length_does_not_fix_the_axis(swept):
    sweep = swept("no_wide_kernel", "x=4x2 y=4x2", numbers={"number": 0}, cases=60)
    assert (sweep.scope.forms[0], sweep.failures[0].finding.code) == ("MxN with number=0", "kernel-failed")


def test_a_fault_in_a_mode_that_the_docs_rule_out_is_a_warning(monkeypatch):
    def sweep():
        shipped = [
            ShippedCase(
                {"inputs": inputs, "attrs": {"number": each}}, {}, "aclnn example", SHAPES_FOLDER / "c", 1, False
            )
            for each in (0, 1)
        ]
        monkeypatch.setattr(survey, "shipped_cases", lambda *_: shipped)
        return sweep_operator(SHAPES_FOLDER, {**FLAGS, "attrs": ["kind=faulty_mode"]})

    inputs = [parse_tensor("x=4x160"), parse_tensor("y=1")]
    assert sweep().verdict is Verdict.FAILED
    monkeypatch.setattr(modes, "pinned", lambda _: {"number": Pin(None, SHAPES_FOLDER / "README.md", 3)})
    assert (excused := sweep()).verdict is Verdict.OK
    assert any("README.md:3 rules out" in each.finding.message for each in excused.warnings)


def test_a_short_axis_that_a_number_names_stays_fixed(swept):
    sweep = swept("thirds", "x=3x3 y=1", numbers={"number": 1}, cases=20)
    assert (sweep.verdict, sweep.scope.forms) == (Verdict.OK, ("Nx3 with y=1 number=1",))


def test_a_short_axis_that_the_host_does_not_look_at_stays_fixed(swept):
    sweep = swept("points", "x=80x16 y=80x2", numbers={"number": 1})
    assert (sweep.verdict, sweep.scope.forms[0]) == (Verdict.OK, "MxN with y=Mx2 number=1")
    assert "Axis 1 of y stays 2" in sweep.scope.assumptions[0]


def test_a_rows_label_picks_a_column_even_if_there_are_fewer_rows(swept):
    sweep = swept("labels", "x=6x40 y=6:int32", data={"y": "0..3"})
    assert sweep.scope.forms[0] == "MxN with y=M y=0..N-1"


@pytest.mark.slow
@pytest.mark.parametrize(("y", "verdict"), [("2x2x2x2x2", Verdict.NEEDS_FLAGS), ("2x2x2x2x3", Verdict.FAILED)])
def test_a_guess_against_the_folders_cases_proves_no_fault(swept, y, verdict):
    assert swept("doubled", f"x=2x2x2x2x3 y={y}").verdict is verdict


@pytest.mark.slow
def test_a_limit_on_a_numbered_axis_is_kept_unless_a_case_file_passes_it(swept, monkeypatch):
    limit = DocumentedLimit("At most 4096.", SHAPES_FOLDER / "README.md", 7, "any axis", 4096, None, None)
    monkeypatch.setattr(limits, "axis_limits", lambda _: {("x", 1): limit})
    sweep = swept("blocks", "x=2x8 y=2x8")
    assert sweep.verdict is Verdict.OK and "README.md:7" in sweep.scope.assumptions[0]
    assert swept("blocks", "x=2x8 y=2x8", "x=1x4104 y=1x4104", source="ttk").verdict is Verdict.FAILED


@pytest.mark.parametrize(
    ("attrs", "is_outside"),
    [({"layout": "NHWC"}, True), ({"layout": "NCHW"}, False), ({"gaps": "[1,2]"}, True), ({"gaps": "[1,1]"}, False)],
)
def test_a_layout_or_a_list_that_the_docs_rule_out_is_marked(tmp_path, attrs, is_outside):
    (tmp_path / "README.md").write_text("NHWC is not supported. The elements of `gaps` must all be 1.")
    attributes = [SimpleNamespace(name="layout", default="NCHW"), SimpleNamespace(name="gaps", default=[1, 1])]
    documented = modes.DocumentedModes(
        Docs(tmp_path, DEFAULT_TARGET), SimpleNamespace(attributes=attributes, inputs=()), [], parsed_keys({})
    )
    case = SweptCase(None, Form((), (), 1, attrs=tuple(attrs.items())), ())
    assert bool(documented.marked(case).outside) is is_outside


def test_a_number_that_places_nothing_does_not_excuse_a_short_axis(swept):
    sweep = swept("lone_column", "x=4x160 y=1", numbers={"number": 1}, cases=60)
    assert sweep.verdict is Verdict.FAILED and sweep.failures[0].report.inputs[0].shape[-1] == 1


def test_a_number_does_not_fix_an_axis_that_the_case_files_vary(swept):
    cases = [f"x={rows}x160 y=1" for rows in (5, 7, 9, 16)]
    assert swept("few_rows", *cases, source="ttk", numbers={"number": 1}, cases=20).verdict is Verdict.FAILED


@pytest.mark.parametrize(("kind", "verdict"), [("few_rows", Verdict.OK), ("few_rows_on_cores", Verdict.FAILED)])
def test_a_number_does_not_fix_an_axis_that_fits_on_other_cores(swept, kind, verdict):
    assert swept(kind, "x=5x160 y=1", numbers={"number": 1}, cases=20).verdict is verdict


@pytest.mark.parametrize(("kind", "verdict"), [("along", Verdict.FAILED), ("ignores_axis", Verdict.OK)])
def test_an_operator_that_works_along_two_axes_is_meant_for_the_third(swept, kind, verdict):
    assert swept(kind, "x=5x6x160 y=1", numbers={"axis": 0}).verdict is verdict


def test_a_host_that_crashes_on_every_guess_has_failed(swept):
    assert [each.finding.code for each in swept("third_input").failures] == ["host-failed"]


def test_an_error_is_no_verdict_if_the_docs_rule_out_every_form(swept, monkeypatch):
    monkeypatch.setattr(modes, "pinned", lambda _: {"number": Pin("7", SHAPES_FOLDER / "README.md", 3)})
    sweep = swept("faulty_mode", "x=4x160 y=1", numbers={"number": 1})
    assert (sweep.verdict, sweep.failures) == (Verdict.NEEDS_FLAGS, ())
    assert "Only with a number that README.md:3 rules out there is uncovered" in sweep.reason
    assert [each.finding.severity for each in sweep.warnings if each.finding.code == "uncovered"] == ["warning"]
    assert swept("faulty_mode", "x=4x160 y=1", numbers={"number": 1}, accept=["uncovered"]).verdict is Verdict.OK


def test_no_cores_for_an_empty_output_is_a_limit(swept):
    sweep = swept("no_result", shape="N", cases=20)
    assert sweep.verdict is Verdict.OK
    assert any("Only for an empty output there is block-dim" in each.finding.message for each in sweep.warnings)


def test_an_example_that_cannot_start_is_a_fault(swept):
    sweep = swept("no_kernel", "x=4x160 y=1", numbers={"number": 1})
    assert [each.finding.code for each in sweep.failures] == ["kernel-failed"]


def test_a_listed_case_that_an_aclnn_function_may_refuse_is_no_fault(swept):
    cases = [f"x={side}x{side} y=1" for side in (20, 24, 32)]
    assert swept("square", *cases, "x=40x20 y=1", source="ttk", may_be_refused=True).verdict is Verdict.OK
    assert swept("square", *cases, "x=40x20 y=1", source="ttk").verdict is Verdict.FAILED


def test_a_guess_of_one_row_does_not_end_the_search(swept):
    sweep = swept("whole_rows")
    assert sweep.scope.coverage.cores > 1 and sweep.scope.forms[0].startswith("MxN")


def test_a_sweep_that_repeats_its_error_ends_early(swept):
    sweep = swept("faulty_mode", "x=4x160 y=1", attrs=["kind=faulty_mode", "number=1"], shape="N", cases=None)
    assert sweep.verdict is Verdict.FAILED and 64 < sweep.outcome.tried < 200


@pytest.mark.parametrize(("source", "verdict"), [("ttk", Verdict.OK), ("tiling test", Verdict.FAILED)])
def test_a_multiple_that_many_listed_cases_share_is_kept(swept, source, verdict):
    # The fault is at 77,778 elements.
    listed = [f"x={16 * count} y={16 * count}" for count in range(1, 10)]
    assert swept("threshold", *listed, source=source, cases=25).verdict is verdict


def test_a_limit_in_the_docs_is_kept_and_named(swept):
    limit = DocumentedLimit("At most 4096 columns.", SHAPES_FOLDER / "README.md", 7, "last axis", 4096, None, None)
    sweep = swept("blocks", "x=2x8 y=2x8", documented=[limit])
    assert sweep.verdict is Verdict.OK and "README.md:7" in sweep.scope.assumptions[0]
    # The operator's own case shows that the docs are wrong.
    assert (
        swept("blocks", "x=2x8 y=2x8", "x=1x4104 y=1x4104", source="ttk", documented=[limit]).verdict is Verdict.FAILED
    )


def test_saved_settings_give_the_same_forms_and_keep_the_file(swept, tmp_path):
    sweep = swept("bias", "x=4x16 y=16")
    own = '# Ours.\nstrict = true\n\n[[accept]]\ncode = "race"\n'
    (tmp_path / "tilecalc.toml").write_text(own)
    assert own in save_settings(tmp_path, sweep.scope.settings).read_text()
    keys = keys_for(tmp_path, {})
    assert (keys.strict, keys.attrs, keys.accept[0].code) == (True, {"kind": ("bias",)}, "race")
    assert tuple(str(listed_form(keys, each)) for each in keys.forms) == sweep.scope.forms
    with pytest.raises(InputError, match="already gives shapes"):
        save_settings(tmp_path, sweep.scope.settings)


def test_an_axis_may_be_a_multiple_of_a_name_but_4k_is_no_number():
    [result] = parsed_keys({"shape": "MxN", "results": ["y=M+2x2N"]}).results
    assert result.sized({"M": 3, "N": 5}).shape == (5, 10)
    with pytest.raises(InputError, match="Write a number in full"):
        parsed_keys({"shape": "4Kx16"})


@pytest.mark.slow
def test_the_command_saves_settings_that_the_next_sweep_uses(cli, tmp_path):
    folder = Path(shutil.copytree(SHAPES_FOLDER, tmp_path / "operator"))
    flags = ["--cases", "1", "--max-elements", "100000"]
    assert "MxN with y=N" in cli("sweep", folder, *flags, "--attr", "kind=bias", "--save-settings").stdout
    again = cli("sweep", folder, *flags)
    assert again.exit_code == 0 and "MxN with y=N" in again.stdout and "(given)" in again.stdout


def test_the_strings_that_the_host_knows_are_tried_and_no_others():
    sweep = sweep_operator(SHAPES_FOLDER, {**FLAGS, "shape": "MxN", "dims": ["N=8..4096/8"]})
    kinds = {form.rpartition("kind=")[2] for form in sweep.scope.forms[1:]}
    assert {"bias", "scalar"} <= kinds and not any(" " in kind for kind in kinds)


def test_a_stated_case_runs_within_given_ranges_and_is_saved_if_it_fails(swept):
    case = "x=4x4096 y=4"
    sweep = swept("bias", case, source="ttk", dims=["M=1..64"])
    assert sweep.verdict is Verdict.FAILED and {"inputs": case.split()} in sweep.scope.settings["forms"]
    assert swept("bias", case, source="ttk", dims=["M=5..64"]).verdict is Verdict.OK


def test_forms_that_differ_only_in_their_ranges_are_both_swept():
    forms = [{"shape": "N", "dims": [f"N={lengths}"]} for lengths in ("1..64", "77778")]
    sweep = sweep_operator(SHAPES_FOLDER, {**FLAGS, "attrs": ["kind=threshold"], "forms": forms})
    assert [each.finding.code for each in sweep.failures] == ["uncovered"]


def test_a_forms_numbers_do_not_stop_a_row_that_cannot_hold_them():
    forms = [{"inputs": ["x=N", "y=3"], "data": {"y": "1.2,2.5,-3e12"}}]
    sweep = sweep_operator(SHAPES_FOLDER, {**FLAGS, "attrs": ["kind=scalar"], "forms": forms})
    assert (sweep.verdict, len(sweep.scope.rows)) == (Verdict.OK, 2)
