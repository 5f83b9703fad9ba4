"""Bundles frontend/ into static/bundle/ when the package is built or installed, so that users need no Node."""

import os
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleFrontend(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for arguments in (["install", "--frozen"], ["task", "build"]):
            subprocess.run(  # noqa: S603 - the arguments are fixed
                ["deno", *arguments],  # noqa: S607 - installers put it first on PATH; `find_deno_bin` fails under pip
                cwd=Path(self.root, "frontend"),
                env={**os.environ, "DENO_NO_UPDATE_CHECK": "1"},
                check=True,
            )
