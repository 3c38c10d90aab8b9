"""The archs whose source can be run. All that differs between them is in one record."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from tilecalc.errors import InputError
from tilecalc.rules import calls
from tilecalc.rules.arith import round_down
from tilecalc.rules.buffers import MAX_BUFFERS
from tilecalc.rules.copies import DATA_COPY_PAD, MAX_BURSTS
from tilecalc.rules.vector import REPEAT_BYTES
from tilecalc.spec.chips import ARCHS, BLOCK_BYTES, CHIPS, Arch, Chip

# A high-level call's temporary stops this far short of the UB's end.
_TEMPORARY_MARGIN_BYTES = 128

Sections = Mapping[str, Mapping[str, int | str]]


@dataclass(frozen=True, eq=False)
class Target:
    arch: Arch
    # The chip that a host is asked about before any case names one.
    usual_chip: Chip
    # The toolkit's names for the families of chips, the usual one first.
    families: tuple[str, ...]
    # Patterns for a word in the name of a file or folder that marks it as this arch's own, or as another's.
    own_mark: str
    other_mark: str
    # What the vendor's compiler defines for a kernel.
    compiler_macros: Mapping[str, int]
    # The UB as the API's constants give it, whatever the chip.
    ub_bytes: int
    system_workspace_bytes: int
    # What a host can ask that does not follow from the chip's cores and UB.
    platform: Sections
    # Whether kernels may be written with the DAG templates.
    has_templates: bool = False
    has_registers: bool = False
    # After the UB that a host is told of, for registers that the compiler spills.
    spill_bytes: int = 0
    # Whether its compiler is known to reject some plain scalar C++. See native/builds/scalar_code.py.
    limits_scalar_code: bool = True
    has_threads: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)

    @property
    def name(self) -> str:
        return self.arch.name

    @property
    def soc_names(self) -> tuple[str, ...]:
        """The families as an OpDef and build files spell them."""
        return tuple(family.lower() for family in self.families)

    @property
    def short_name(self) -> str:
        return self.families[0].removeprefix("Ascend")

    @property
    def family_names(self) -> str:
        """For a message."""
        return " and ".join(family.removeprefix("Ascend") for family in self.families)

    def family_of(self, chip_name: str) -> str:
        named = (family for family in self.families if family.removeprefix("Ascend") in chip_name)
        return next(named, self.families[0])

    def socs_for(self, chip_name: str, listed: Collection[str]) -> tuple[str, ...]:
        """The names in build files that hold for this chip, its own first. `listed` are those that the OpDef has.

        A family that the OpDef does not list has the options of the others too. The usual chip stands for them.
        """
        own = self.family_of(chip_name).lower()
        if own == self.soc_names[0]:
            own = next((each for each in self.soc_names if each in listed), own)
        return (own, *(each for each in self.soc_names if each != own and not (each in listed and own in listed)))

    def marks_own(self, path: str) -> bool:
        return bool(re.search(self.own_mark, path))

    def marks_other(self, path: str) -> bool:
        return bool(re.search(rf"(^|[_/])({self.other_mark})([_/.]|$)", path))

    @property
    def call_families(self) -> tuple[calls.CallFamily, ...]:
        return calls.families(self.name)

    @property
    def kernel_macros(self) -> dict[str, int]:
        """The compiler's, and those from which the stand-in's headers make the API's constants."""
        return {
            **self.compiler_macros,
            "TILECALC_UB_BYTES": self.ub_bytes,
            "TILECALC_UB_RESERVE_BYTES": self.arch.api_reserve_bytes,
            "TILECALC_SYSTEM_WORKSPACE_BYTES": self.system_workspace_bytes,
        }

    def device_limits(self, cores: int, ub_bytes: int) -> dict[str, int]:
        """What the kernel's runtime is given. `ub_bytes` is what the host's query gives."""
        physical_ub_bytes = ub_bytes + self.arch.reserved_ub_bytes + self.spill_bytes
        # The end of the UB, which Select and some high-level calls write.
        reserve_bytes = self.arch.api_reserve_bytes
        return {
            "cores": cores,
            "block_bytes": BLOCK_BYTES,
            "repeat_bytes": REPEAT_BYTES,
            "usable_ub_bytes": ub_bytes,
            "physical_ub_bytes": physical_ub_bytes,
            "reserve_start": round_down(max(physical_ub_bytes - reserve_bytes, 0), BLOCK_BYTES),
            "reserve_bytes": reserve_bytes,
            "temporary_end": physical_ub_bytes - self.spill_bytes - _TEMPORARY_MARGIN_BYTES,
            "buffers": MAX_BUFFERS,
            "bursts": MAX_BURSTS,
            "padded_burst_bytes": DATA_COPY_PAD.max_burst_bytes,
            # For each ordered pair of pipes.
            "event_ids": 8,
            "cache_line_bytes": 64,
            "system_workspace_bytes": self.system_workspace_bytes,
            # PyTorch's allocator adds the first to a size, and rounds up to the second.
            "allocator_extra_bytes": 32,
            "allocator_unit_bytes": 512,
        }

    def platform_sections(self, chip: Chip) -> Sections:
        """Sections and keys are those of a platform file, and Library is what the toolkit's code has built in."""
        cube_cores = max(chip.cores // 2, 1)
        of_chip: Sections = {
            "version": {
                "SoC_version": chip.name,
                "Short_SoC_version": self.family_of(chip.name),
                "AIC_version": self.arch.aic_version,
                "NpuArch": self.name,
            },
            "SoCInfo": {"ai_core_cnt": cube_cores, "cube_core_cnt": cube_cores, "vector_core_cnt": chip.cores},
            "AICoreSpec": {"ub_size": chip.ub_bytes + self.arch.reserved_ub_bytes, "ubblock_size": BLOCK_BYTES},
            "Library": {
                "reserved_bytes": self.arch.reserved_ub_bytes,
                "system_workspace_bytes": self.system_workspace_bytes,
                "vector_bytes": REPEAT_BYTES,
            },
        }
        return {name: {**of_chip.get(name, {}), **keys} for name, keys in self.platform.items()}


DEFAULT_TARGET = Target(
    arch=ARCHS["2201"],
    usual_chip=CHIPS["Ascend910B1"],
    families=("Ascend910B", "Ascend910_93"),
    # The repositories call this arch arch22 or arch32.
    own_mark=r"arch(22|32)",
    other_mark=r"arch(?!22|32)\d\d|apt|regbase|simt|310p|950",
    compiler_macros={"__CCE_AICORE__": 220, "__NPU_ARCH__": 2201, "__DAV_C220_VEC__": 1, "__DAV_VEC__": 1},
    ub_bytes=192 << 10,
    system_workspace_bytes=16 << 20,
    platform={
        "version": {"CCEC_AIC_version": "dav-c220-cube", "CCEC_AIV_version": "dav-c220-vec"},
        "SoCInfo": {
            "memory_size": 64 << 30,
            "l2_size": 192 << 20,
            "core_type_list": "CubeCore,VectorCore",
            "cube_vector_combine": "split",
        },
        "AICoreSpec": {
            "vec_calc_size": 128,
            "l0_a_size": 64 << 10,
            "l0_b_size": 64 << 10,
            "l0_c_size": 128 << 10,
            "l1_size": 512 << 10,
            "fb0_size": 2048,
            "bt_size": 1024,
            "cube_freq": 1800,
        },
        "AICoreMemoryRates": {"ddr_rate": 32, "l2_rate": 110},
        "Library": {
            # SocVersion::ASCEND910B. The toolkit answers this for the 910_93 family too.
            "soc_version": 1,
            "has_vector_registers": 0,
            "group_workspace_bytes": 1 << 20,
            "cache_line_bytes": 256,
            "simt_threads": 2048,
            "simt_cache_bytes": 128 << 10,
            "nddma_cache_bytes": 8192,
        },
    },
)
_ASCEND_950 = Target(
    arch=ARCHS["3510"],
    usual_chip=CHIPS["Ascend950PR_9599"],
    families=("Ascend950", "Ascend910_95"),
    own_mark=r"arch35|(^|[_/])(apt|regbase|950)([_/.]|$)",
    other_mark=r"arch(?!35)\d\d|310p|910b",
    compiler_macros={"__CCE_AICORE__": 310, "__NPU_ARCH__": 3510, "__DAV_C310__": 1, "__DAV_VEC__": 1},
    ub_bytes=248 << 10,
    system_workspace_bytes=16 << 20,
    platform={
        "version": {"CCEC_AIC_version": "dav-c310-cube", "CCEC_AIV_version": "dav-c310-vec"},
        "SoCInfo": {
            "memory_size": 128 << 30,
            "l2_size": 128 << 20,
            "core_type_list": "CubeCore,VectorCore",
            "cube_vector_combine": "split",
        },
        "AICoreSpec": {
            "vec_calc_size": 128,
            "l0_a_size": 64 << 10,
            "l0_b_size": 64 << 10,
            "l0_c_size": 256 << 10,
            "l1_size": 512 << 10,
            "fb0_size": 4096,
            "bt_size": 4096,
            "cube_freq": 1650,
            "vector_reg_width": REPEAT_BYTES,
        },
        "AICoreMemoryRates": {"ddr_rate": 31, "l2_rate": 100},
        "Library": {
            **DEFAULT_TARGET.platform["Library"],
            # SocVersion::ASCEND950.
            "soc_version": 4,
            "has_vector_registers": 1,
        },
    },
    has_templates=True,
    has_registers=True,
    spill_bytes=8 << 10,
    limits_scalar_code=False,
    has_threads=True,
)
# By the name of their arch.
TARGETS = {target.name: target for target in (DEFAULT_TARGET, _ASCEND_950)}
MODELLED_ARCHS = " and ".join(f"arch {each.name} (the {each.family_names} families)" for each in TARGETS.values())


def target_of(chip: Chip, key: str = "soc", doing: str = "Source can be run") -> Target:
    """`key` is the one that named the chip."""
    if chip.arch.name not in TARGETS:
        limit = f"{doing} only for {MODELLED_ARCHS}, since tilecalc does not model the calls of others."
        raise InputError(f"{chip.name} is arch {chip.arch.name}. {limit}", key=key)
    return TARGETS[chip.arch.name]


def _named(name: str) -> Target:
    return TARGETS[name]
