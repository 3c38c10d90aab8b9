import json

import pytest

SAME_SHAPE_SCHEMES = ("former-tail", "big-small", "block-factor", "block-former", "uniform")
COLUMN = ("--shape", "33x8", "--bcast", "33x1", "--cores", 8, "--ub-blocks", 100)


def plans(cli, *case):
    return json.loads(cli("compare", *case, "--format", "json").stdout)["plans"]


def test_a_row_for_each_scheme_and_recipe_that_can_describe_the_case(cli):
    rows = [(each["scheme"], each["recipe"]) for each in plans(cli, "--shape", 1000)]
    assert rows == [
        *((name, recipe) for name in SAME_SHAPE_SCHEMES for recipe in ("best", "guide")),
        ("strided", "best"),
    ]
    assert [each["scheme"] for each in plans(cli, "--shape", "8x1", "--bcast", "1x8")] == ["strided", "strided-gather"]


def test_each_row_is_the_report_of_plan(cli):
    for each in plans(cli, *COLUMN):
        alone = cli("plan", *COLUMN, "--scheme", each["scheme"], "--recipe", each["recipe"], "-f", "json")
        assert each == json.loads(alone.stdout)


def test_the_table(cli):
    result = cli("compare", *COLUMN)
    _title, header, *rows, legend, remark = result.stdout.splitlines()
    assert header.split() == ["scheme", "recipe", "verdict", "cores", "copies", "bytes", "UB", "cost", "est."]
    assert legend.startswith("est. is the estimated time")
    assert [row.split()[2] for row in rows] == ["ok", "FAILED", "ok", "ok"]
    assert (result.exit_code, remark) == (0, "coef guide: uncovered")
    # strided needs one step where coef needs two.
    assert ["*" in row for row in rows] == [False, False, True, True]
    for row, each in zip(rows, plans(cli, *COLUMN), strict=True):
        moved = each["movement"]
        assert [int(cell.lstrip("*").replace(",", "")) for cell in row.split()[3:-1]] == [
            each["block_dim"],
            moved["copies_in"] + moved["copies_out"],
            moved["bytes_in"] + moved["bytes_out"],
            each["ub"]["used"],
            moved["busiest_cost"],
        ]
        shown = row.split()[-1]
        assert float(shown) == pytest.approx(each["estimate"]["microseconds"], rel=0.01) if each["ok"] else shown == "-"


@pytest.mark.parametrize("shape", [0, 1, 10**7, 2**31 + 1, 2**60])
@pytest.mark.parametrize("flags", [(), ("--cores", 65535, "--ub", "4GiB"), ("--soc", "310P3")])
def test_the_table_fits_80_columns(cli, shape, flags):
    lines = cli("compare", "--shape", shape, "--replay", "off", *flags).stdout.splitlines()
    assert len(lines) >= 13 and max(map(len, lines)) <= 80


def test_it_fails_when_no_plan_is_correct(cli):
    result = cli("compare", "--shape", 1000, "--dtype", "bf16", "--soc", "310P3")
    assert result.exit_code == 1 and "bfloat16" in result.stdout and "*" not in result.stdout


def test_a_dtype_that_the_chip_lacks_is_called_unsupported(cli):
    table = cli("compare", "--shape", 64, "--dtype", "bf16", "--soc", "310p3").stdout
    assert "unsupported" in table and "no plan" not in table
