"""A copy of the user's files for the compiler, in which it still names the originals."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.builds.cache import generated_folder
from tilecalc.native.source.toolkit_headers import Reach


class Sources(NamedTuple):
    """What a compiler is given of the user's."""

    source: Path
    include_dirs: Sequence[Path]
    reach: Reach

    def mirrored(self, texts: Mapping[Path, str], opening: str = "") -> "Sources":
        """With these texts for the files, each under its whole path."""
        files = {f"{_relative(folder)}/.keep": "" for folder in self.include_dirs}
        for path, text in texts.items():
            files[_relative(path)] = f"{opening}#line 1 {json.dumps(str(path), ensure_ascii=False)}\n{text}"
        mirror = generated_folder(files)
        moved = {f'#include "{path}"\n': f'#include "{mirror / _relative(path)}"\n' for path in texts}
        stand_ins = {name: moved.get(text, text) for name, text in self.reach.stand_ins.items()}
        copies = [mirror / _relative(folder) for folder in self.include_dirs]
        return Sources(mirror / _relative(self.source), [*copies, *self.include_dirs], Reach(dict(texts), stand_ins))


def _relative(path: Path) -> str:
    return os.path.relpath(path, path.anchor)
