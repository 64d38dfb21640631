"""Installers compile a wheel's modules to bytecode, but not an editable install's. This does it for them.

Where Python may not write bytecode itself, as in many containers, each command would otherwise compile its source.
"""

import compileall
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileEditable(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            compileall.compile_dir(f"{self.root}/vaulttools", quiet=1)
