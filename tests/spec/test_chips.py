import pytest

from tilecalc import InputError, plan
from tilecalc.spec.chips import CHIPS, parse_soc
from tilecalc.spec.platform import read_platform

# Arch, cores, UB bytes, DataCopyPad, Broadcast, queue buffers.
FACTS = {
    "310": ("tik", 2, 253952, False, False, 4),
    "310B1 310B2 310B3 310B4": ("3002", 1, 253952, True, False, 8),
    "310P1": ("2002", 10, 262144, False, True, 8),
    "310P3 310P5 310P7": ("2002", 8, 262144, False, True, 8),
    "910A 910ProA 910PremiumA": ("1001", 32, 262144, False, False, 4),
    "910ProB": ("1001", 30, 262144, False, False, 4),
    "910B1 910B2 910B2C 910_9381 910_9382 910_9391 910_9392": ("2201", 48, 196352, True, True, 8),
    "910B3 910B4 910B4-1 910_9362 910_9372": ("2201", 40, 196352, True, True, 8),
    "950PR_9579": ("3510", 56, 253952, True, True, 8),
    "950PR_9589": ("3510", 64, 253952, True, True, 8),
    "950PR_9599": ("3510", 72, 253952, True, True, 8),
}

PLATFORM = """\
# A made-up chip.
[version]
SoC_version=Ascend910B9
AIC_version=AIC-C-220

[SoCInfo]
ai_core_cnt=6
vector_core_cnt=12
core_type_list=CubeCore,VectorCore
l2_size=

[AICoreSpec]
ub_size=131072

[VectorCoreSpec]
ub_size=65536
"""


def figures(chip):
    return chip.name, chip.arch.name, chip.cores, chip.ub_bytes


@pytest.fixture
def platform(tmp_path):
    def write(text):
        (tmp_path / "chip.ini").write_bytes(text.encode())
        return tmp_path / "chip.ini"

    return write


def test_the_presets_are_the_published_figures():
    presets = {
        name: (*figures(c)[1:], c.arch.copy_pad_bytes > 0, c.arch.broadcast_bytes > 0, c.arch.queue_buffers)
        for name, c in CHIPS.items()
    }
    assert presets == {f"Ascend{name}": facts for names, facts in FACTS.items() for name in names.split()}


def test_names_in_any_letter_case_with_or_without_ascend():
    for name in CHIPS:
        short = name.removeprefix("Ascend")
        assert set(map(parse_soc, (name, name.upper(), name.lower(), short, short.lower(), f"Ascend {short}"))) == {
            name
        }
    assert parse_soc(310) == "Ascend310"


@pytest.mark.parametrize("written", ["910B", "ascend910b"])
def test_910b_is_refused_with_the_choices(written):
    with pytest.raises(ValueError, match=r"ambiguous.*910B1.*910B2.*910B3.*910B4.*910ProB"):
        parse_soc(written)


@pytest.mark.parametrize("name", ["Ascend310B1", "Ascend310P3", "Ascend910B3"])
def test_the_vendors_platform_files_equal_the_presets(reference_data, name):
    assert read_platform(reference_data / "samples" / f"{name}.ini") == CHIPS[name]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\n"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("# A", "\N{BYTE ORDER MARK}# A"),
        ("=", " = "),
        ("\nAIC", "\n    AIC"),
        ("131072", "131072  # 128 KiB"),
        ("AIC-C-220", '"AIC-C-220"'),
        ("AIC-C-220", "AIC-C-220-1"),
        ("ub_size", "UB_SIZE"),
        ("Core,V", "Core, V"),
        ("l2_size=", "l2_size=1\nl2_size=100%"),
    ],
    ids=ascii,
)
def test_a_platform_file_however_it_was_saved(platform, old, new):
    assert figures(read_platform(platform(PLATFORM.replace(old, new)))) == ("Ascend910B9", "2201", 12, 131072 - 256)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("CubeCore,VectorCore", "AICore,VectorCore,CubeCore", ("2201", 6, 130816)),
        ("AIC-C-220", "AIC-C-100", ("1001", 12, 131072)),
        ("AIC-C-220", "AIC-M-200", ("2002", 12, 131072)),
        ("AIC-C-220", "AIC-M-300", ("3002", 12, 131072)),
        ("AIC-C-220", "AIC-C-310", ("3510", 12, 131072)),
        ("AIC-C-220", "AIC-C-220\nNpuArch=3510", ("3510", 12, 131072)),
        ("AIC-C-220", "AIC-C-220\nNpuArch=", ("2201", 12, 130816)),
        ("Ascend910B9", "Ascend310", ("tik", 12, 131072)),
    ],
)
def test_what_decides_a_platforms_arch_cores_and_ub(platform, old, new, expected):
    assert figures(read_platform(platform(PLATFORM.replace(old, new))))[1:] == expected


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (PLATFORM, "", r"no section \[version\]"),
        ("# A made-up", "A made-up", r"line 1, 'A made-up chip.', comes before any \[section\]"),
        ("l2_size=", "l2_size", "line 10, 'l2_size', is neither"),
        ("=131072", "=", r"\[AICoreSpec\] has no value for ub_size"),
        ("=131072", "=big", "ub_size: 'big' is not a whole number"),
        ("=131072", "=256", "256 is too small. Give at least 288"),
        ("=12", "=0", "vector_core_cnt: 0 is too small"),
        ("AIC-C-220", "AIC-Z-9", "'AIC-Z-9' is none of 1001.*Name a similar chip"),
        ("910B9", "9" * 50, "limit of 40 characters"),
        ("l2_size=", "x\n" * 20_000, "limit of 10,000 lines"),
    ],
    ids=lambda text: text[:20],
)
def test_unusable_platform_files(platform, old, new, reason):
    with pytest.raises(InputError, match=f"chip.ini is not a usable platform file: .*{reason}"):
        read_platform(platform(PLATFORM.replace(old, new)))


def test_a_plan_uses_the_platform(platform):
    report = plan(shape=2**20, platform=platform(PLATFORM), replay="off").to_dict()
    assert (report["block_dim"], report["ub"]["capacity"]) == (12, 130816)
    assert plan(**report["case"]).to_dict() == report
