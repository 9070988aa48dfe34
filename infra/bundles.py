"""Builds the folders that Lambda, Beanstalk and Batch run, with no Docker."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from uv import find_uv_bin

from newstrail_core.deployment import GEO_DATABASE, PYTHON
from newstrail_core.errors import UserError
from newstrail_core.settings import DEFAULT_PATH, PATH_VARIABLE, Settings

ROOT = Path(__file__).parents[1]
CONSTRAINTS = ROOT / "constraints.txt"
WHEELS = ROOT / "build" / "wheels"
AMAZON_LINUX = ("--python-version", PYTHON, "--python-platform", "x86_64-manylinux_2_28")

_COMMON = ("boto3", "msgspec", "tzdata")
LAMBDA_REQUIREMENTS = _COMMON
COLLECTOR_REQUIREMENTS = (
    *_COMMON,
    *("fastapi", "httptools", "prometheus-client", "uvicorn", "uvloop"),
    *("crawler-user-agents", "crawlerdetect", "maxminddb", "ua-parser", "xxhash"),
)
_CORE = "core/newstrail_core"


@dataclass
class Bundles:
    settings: Settings
    target: Sequence[str] = AMAZON_LINUX
    """uv's options for the Python that will run the bundles."""

    @cached_property
    def lambdas(self) -> Path:
        sources = (_CORE, "storage/newstrail_storage", "lambdas/newstrail_lambdas")
        return self._runnable("lambdas", LAMBDA_REQUIREMENTS, sources)

    @cached_property
    def collector(self) -> Path:
        folder = self._runnable("collector", COLLECTOR_REQUIREMENTS, (_CORE, "collector/newstrail_collector"))
        shutil.copy(ROOT / "collector" / "Procfile", folder)
        if geo_database := self.settings.collector.geo_database:
            if not Path(geo_database).is_file():
                raise UserError(f"{geo_database} does not exist: correct geo_database under [collector].")
            shutil.copy(geo_database, folder / GEO_DATABASE)
        return folder

    @cached_property
    def job(self) -> Path:
        """The project, which the job installs with pip when it starts."""
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
        folder = self._with_settings("job")
        for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
            _copy_package(ROOT / package, folder / package)
        for name in ("pyproject.toml", "README.md", "LICENSE", CONSTRAINTS.name):
            shutil.copy(ROOT / name, folder)
        return folder

    def _runnable(self, name: str, requirements: Sequence[str], sources: Iterable[str]) -> Path:
        folder = self._with_settings(name)
        shutil.copytree(installed(requirements, self.target), folder, dirs_exist_ok=True)
        for source in sources:
            _copy_package(ROOT / source, folder / Path(source).name)
        return folder

    def _with_settings(self, name: str) -> Path:
        """All three run in their own folder, where the settings are found as on any machine."""
        folder = Path(self._scratch.name, name)
        folder.mkdir()
        if (settings := Path(os.environ.get(PATH_VARIABLE) or DEFAULT_PATH)).exists():
            shutil.copy(settings, folder / DEFAULT_PATH)
        return folder

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory()


def installed(requirements: Sequence[str], target: Sequence[str]) -> Path:
    """A folder with the target's wheels, at their pinned versions. It is kept for the next run."""
    recipe = " ".join([*requirements, *target, CONSTRAINTS.read_text(encoding="utf-8")])
    folder = WHEELS / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    if not folder.exists():
        WHEELS.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=WHEELS))
        options = ("--quiet", "--only-binary=:all:", "--link-mode=copy", f"--constraint={CONSTRAINTS}")
        install = (find_uv_bin(), "pip", "install", f"--target={partial}", *options, *target, *requirements)
        if subprocess.call(install):
            raise UserError("The bundles' packages could not be installed: see uv's message above.")
        shutil.rmtree(partial / "bin", ignore_errors=True)  # its scripts name this machine's Python
        partial.chmod(0o755)
        partial.rename(folder)
    return folder


def pinned(package: str) -> str:
    pins = CONSTRAINTS.read_text(encoding="utf-8").split()
    return next(pin for pin in pins if pin.startswith(f"{package}=="))


def _copy_package(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
