"""Follows a source's #include lines, and gives the toolkit's headers our own in their place."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from tilecalc.native.paths import TEMPLATES_FOLDER, is_template_file
from tilecalc.native.source.files import read_source
from tilecalc.native.source.folder import OperatorFolder
from tilecalc.native.source.opbase import TEMPLATE_HEADER, find_opbase, missing_opbase

Side = Literal["host", "kernel"]

# A header that both sides always have already, or whose contents are not modelled: a use of those is what fails.
_EMPTY = ""
_BOTH = (
    (r"(.*/)?template_argument\.h", "tilecalc/template_keys.h"),
    (r"(op_common/)?atvoss/.*|(.*/)?(c_types|asc_devkit_version|cann_version|opbase_export)\.h", _EMPTY),
    (r"(acl|aclnn|aclnnop|opdev|hccl|torch\w*|pybind11|ATen|c10|kernel_tiling)/.*|aclrtlaunch_\w+\.h", _EMPTY),
)
_OPBASE = r"(op_common/)?(op_host/)?(util/)?"
# The first pattern that matches the whole name counts.
_TOOLKIT_HEADERS: dict[Side, tuple[tuple[str, str], ...]] = {
    "host": (
        (r"(aclnn/)?opdev/op_log\.h", "tilecalc/host/log.h"),
        (r"(op_common/)?atvoss/.*", "tilecalc/host/other_chips.h"),
        *_BOTH,
        (r"(op_common/)?(log/)?(log|error_code)\.h", "tilecalc/host/log.h"),
        (
            r"(.*/)?(slog|dlog_pub|alog_pub|plog|err_msg|error_manager|log_types|asc_cpu_log)\.h",
            "tilecalc/host/system_log.h",
        ),
        (_OPBASE + r"(op_kernel/)?math_util\.h", "tilecalc/host/math_util.h"),
        (_OPBASE + r"platform_util\.h", "tilecalc/host/platform_util.h"),
        (_OPBASE + r"(shape|const|infershape_(elewise|broadcast|reduce))_util\.h", "tilecalc/host/shape_util.h"),
        (_OPBASE + r"(fp16|bfloat16)\.h", "tilecalc/host/small_floats.h"),
        (_OPBASE + r"tiling_base_class\.h", "tilecalc/host/tiling_base.h"),
        (_OPBASE + r"tiling_base_util\.h", "tilecalc/host/tiling_util.h"),
        # Often included and not used. An installed copy comes first.
        (r"nlohmann/json\.hpp", _EMPTY),
        (r"(graph/)?operator_reg\.h", "tilecalc/host/prototype.h"),
        (r"(.*/)?platform/.*|platform_(ascendc|infos_def|info)\.h|securec\.h|securectype\.h", _EMPTY),
        (r"(ascendc/host_api/)?(tiling|lib|adv_api)/.*|tiling_api\.h", "tilecalc/host/library_tiling.h"),
        (r"(external/)?(register|exe_graph|runtime|graph|base|ge|utils)/.*|types\.h|tilingdata_base\.h", _EMPTY),
    ),
    "kernel": (
        *_BOTH,
        (r"(op_common/)?op_kernel/(math|platform)_util\.h", "tilecalc/kernel_helpers.h"),
        (r"(op_common/)?op_kernel/load_store_utils\.h", "tilecalc/register_helpers.h"),
        # A repository installs its own common headers in a folder inc.
        (r"(?!(\.\./)+inc/)(.*/)?kernel_\w+\.h", _EMPTY),
        (r"tikicpulib\.h|stub_(def|fun)\.h|(register|graph|tiling|platform|toolchain)/.*", _EMPTY),
        (r"(ascendc/)?(lib|impl|std|utils|interface|\w+_api|reg_compute|op_common|op_kernel)/.*", _EMPTY),
        (r"(math|pad|activation|quantization|normalization|reduce|sort|select|index|transpose|matmul)/\w+\.h", _EMPTY),
    ),
}
# What rare_tiling.h declares. Its classes would slow the build of every other host.
_RARE_TILING = re.compile(
    r"(Top[Kk]|(Batch|Deep|Group)Norm|LayerNorm(Separate|Grad|GradBeta)|SoftMaxFlash)Tiling(Func)?\b"
    r"|Get(TopK|\w+Norm|LayerNormGrad\w*|Normalize|Welford\w+|AscendAntiQuant|SoftMaxFlash)(Max|Min|Tmp|ND|TilingInfo)"
)
_INCLUDE_LINE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">]', re.MULTILINE)
# Generated headers lie this deep in their folder, so that a name that starts with ../ stays inside it.
NEST = "a/b/c/d"


@dataclass(frozen=True)
class Reach:
    """What a source includes. #if is ignored, so it may be more than a compiler reads."""

    # The source first, and then the user's headers.
    texts: dict[Path, str]
    # The text of a header for each name that the include folders lack.
    stand_ins: dict[str, str]

    @property
    def lacks_templates(self) -> bool:
        """Whether it includes a header of the DAG templates, and gets one of ours in its place."""
        return any(
            TEMPLATE_HEADER.fullmatch(name) and not is_template_file(text) for name, text in self.stand_ins.items()
        )

    @property
    def generated(self) -> dict[str, str]:
        """The stand-ins as the files of a folder, in which NEST is the include folder."""
        files = {os.path.normpath(f"{NEST}/{name}"): text for name, text in self.stand_ins.items()}
        return {**files, f"{NEST}/.keep": ""}


class HeaderFinder:
    """Finds headers for one side of an operator."""

    def __init__(self, folder: OperatorFolder, side: Side) -> None:
        self._folder = folder
        self._side = side
        self._texts: dict[Path, str] = {}

    def reach(self, source: Path) -> Reach:
        reach = Reach({}, {})
        waiting = [source]
        while waiting:
            path = waiting.pop()
            if path in reach.texts:
                continue
            if path not in self._texts:
                self._texts[path] = read_source(path)
            reach.texts[path] = self._texts[path]
            for opening, name in _INCLUDE_LINE.findall(reach.texts[path]):
                found = self._in_folders(name, path.parent if opening == '"' else None)
                if found is None and name.count("../") <= NEST.count("/") + 1 and not os.path.isabs(name):
                    ours = self._ours(name)
                    found = self._elsewhere(name, path) if ours is None and opening == '"' else self._template(name)
                    if found or ours is not None:
                        reach.stand_ins[name] = f'#include "{found or ours}"\n' if found or ours else ""
                waiting += [found] if found else []
        if self._side == "kernel" and self._folder.target.has_templates and reach.lacks_templates and not self.opbase:
            raise missing_opbase(self._folder, source)
        if self._side == "host" and any(map(_RARE_TILING.search, reach.texts.values())):
            for name, text in reach.stand_ins.items():
                reach.stand_ins[name] = text.replace(
                    '"tilecalc/host/library_tiling.h"', '"tilecalc/host/rare_tiling.h"'
                )
        return reach

    @cached_property
    def opbase(self) -> Path | None:
        return find_opbase(self._folder) if self._folder.target.has_templates else None

    def _template(self, name: str) -> Path | None:
        if (found := TEMPLATE_HEADER.fullmatch(name)) and self.opbase:
            return self._in_folders(str(self.opbase / TEMPLATES_FOLDER / found[1]), self.opbase)
        return None

    def _in_folders(self, name: str, beside: Path | None) -> Path | None:
        for folder in (beside, *self._folder.include_dirs):
            if folder and os.path.isfile(path := os.path.join(folder, name)):
                return Path(os.path.normpath(path))
        return None

    def _ours(self, name: str) -> str | None:
        return next((ours for pattern, ours in _TOOLKIT_HEADERS[self._side] if re.fullmatch(pattern, name)), None)

    def _elsewhere(self, name: str, includer: Path) -> Path | None:
        """A repository's build adds many include folders, and installs each op_kernel under its operator's name."""
        parts = [part for part in Path(name).parts if part != ".."]
        if not parts:
            return None
        return next(filter(Path.is_file, self._places(parts, includer)), None)

    def _places(self, parts: list[str], includer: Path) -> Iterator[Path]:
        own, repository = f"op_{self._side}", self._folder.repository
        operator = self._folder.path
        yield from (folder.joinpath(*parts) for folder in self._own_folders)
        groups = [operator.parent, *(parent.parent.parent for parent in includer.parents if parent.name == own)]
        groups += self._groups
        yield from (group.joinpath(parts[0], own, *parts[1:]) for group in groups)
        if repository:
            yield from (group.joinpath(*parts) for group in groups)
            candidates = self._common_headers.get(parts[-1], [])
            yield from (path for path in candidates if list(path.parts[-len(parts) :]) == parts)
            yield from sorted(
                candidates, key=lambda path: ("kernel" in str(path.relative_to(repository))) != (own == "op_kernel")
            )

    @cached_property
    def _own_folders(self) -> list[Path]:
        folders = (self._folder.path / f"op_{self._side}").glob("*/")
        return sorted(folder for folder in folders if not self._is_foreign(folder.name))

    def _is_foreign(self, name: str) -> bool:
        is_for_an_arch = bool(re.fullmatch(r"arch\d+", name))
        return name in ("config", "op_api") or (is_for_an_arch and not self._folder.target.marks_own(name))

    @cached_property
    def _groups(self) -> list[Path]:
        """The folders that hold operators, such as math and conversion."""
        repository = self._folder.repository
        roots = [repository, repository / "src"] if repository else []
        return [group for root in roots for group in sorted(root.glob("[a-z]*")) if group.is_dir()]

    @cached_property
    def _common_headers(self) -> dict[str, list[Path]]:
        by_name: dict[str, list[Path]] = {}
        for root in self._folder.common_folders:
            for parent, folders, files in os.walk(root):
                folders[:] = sorted(name for name in folders if name not in ("stub", "tests", "examples"))
                for name in files:
                    by_name.setdefault(name, []).append(Path(parent, name))
        return by_name
