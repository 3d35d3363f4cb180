"""The real libraries that have an adapter, and the environments that they run in."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from uv import find_uv_bin

ADAPTERS = Path(__file__).parents[1] / "adapters"
LAUNCHER = str(ADAPTERS / "launch.py")
R_SERVER = (str(ADAPTERS / "serve.R"), str(ADAPTERS.parents[1] / "auditing/libraries/fit_file.R"))
"""The arguments of Rscript that come before an adapter's file."""


def _installed_pythons() -> list[str]:
    """One interpreter for each minor release of CPython on this machine, the newest first."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob("versions/3*/bin")
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, pyenv)])
    listing = ["python", "list", "cpython>=3.9", "--only-installed", "--output-format=json"]
    done = subprocess.run(
        [find_uv_bin(), *listing], capture_output=True, env=os.environ | {"PATH": path}
    )
    found = {
        (python["version_parts"]["major"], python["version_parts"]["minor"]): python["path"]
        for python in json.loads(done.stdout or "[]")[::-1]
        if python["variant"] == "default" and python["version"].replace(".", "").isdigit()
    }
    found[sys.version_info[:2]] = sys.executable
    return [found[release] for release in sorted(found, reverse=True)]


class Release(NamedTuple):
    """A version of a library, and the least Python that it needs if that is newer than ours."""

    version: str
    python: str | None


@cache
def newest_release(distribution: str) -> Release | None:
    """The newest release for any Python, installed or not; None if the index cannot tell."""
    # A universal resolution has a line for each range of Pythons, with the newest release last.
    resolve = ["pip", "compile", "--universal", "--no-deps", "--python", sys.executable, "-"]
    done = subprocess.run(
        [find_uv_bin(), *resolve],
        input=distribution,
        capture_output=True,
        encoding="utf-8",
        cwd=Path.home(),  # a project's own constraints would hold it back
    )
    lines = re.findall(r"^\S+==(\S+)(?:.*>= '([\d.]+)')?", done.stdout, re.MULTILINE)
    return Release(lines[-1][0], lines[-1][1] or None) if lines else None


@cache
def _python_with(distribution: str, version: str, others: tuple[str, ...]) -> tuple[str, ...]:
    """The command of the newest Python for which uv can install the library from a wheel.

    With no version named, that is its newest release, for which uv may download a Python. Failing
    that, it is the last release that an installed Python can take.
    """

    def command(bounds: str, python: str) -> tuple[str, ...]:
        needs = (word for n in (distribution + bounds, "numpy", *others) for word in ("--with", n))
        return find_uv_bin(), "tool", "run", "--quiet", "--isolated", *needs, "--python", python

    installed = _installed_pythons()
    choices = [command(version, python) for python in installed]
    if newest := not version and newest_release(distribution):
        pythons = filter(None, [*installed, newest.python])
        choices[:0] = [command(f"=={newest.version}", python) for python in pythons]
    for uv in choices:
        probe = [*uv, "--no-build", "python", "-c", ""]
        if not subprocess.run(probe, capture_output=True, stdin=subprocess.DEVNULL).returncode:
            return (*uv, "--no-build", "python")
    return (*command(version, sys.executable), "python")


@dataclass(frozen=True)
class PythonLibrary:
    """A distribution, and the `module:function` under `adapters` that calls it."""

    distribution: str
    adapter: str

    def interpreter(
        self, version: str = "", given: str | None = None, others: tuple[str, ...] = ()
    ) -> list[str]:
        """The command of a Python that has the library: the one given, or one that uv builds."""
        return [given] if given else list(_python_with(self.distribution, version, others))

    @property
    def arguments(self) -> list[str]:
        """What makes the interpreter serve the protocol."""
        return [LAUNCHER, f".{self.adapter}"]

    def install_line(self, version: str = "", given: str | None = None) -> str:
        """How to get the library."""
        requirement = f"'{self.distribution}{version}'" if version else self.distribution
        if given:
            return f"Install it with: {given} -m pip install {requirement}"
        return f"Or install it yourself (pip install {requirement}) and pass --python."


@dataclass(frozen=True)
class RLibrary:
    """An R package, the script under `adapters/r` that calls it, and that script's mode."""

    package: str | None
    adapter: str
    mode: str = ""

    def interpreter(
        self, version: str = "", given: str | None = None, others: tuple[str, ...] = ()
    ) -> list[str]:
        """The command of the R on the PATH, whose packages are used as they are installed."""
        return ["Rscript"]

    @property
    def arguments(self) -> list[str]:
        """What makes the interpreter serve the protocol."""
        return [*R_SERVER, str(ADAPTERS / "r" / self.adapter), self.mode]

    def install_line(self, version: str = "", given: str | None = None) -> str:
        """How to get R and the packages."""
        packages = [*filter(None, [self.package]), "jsonlite"]
        conda = " ".join(f"r-{package}" for package in packages)
        names = ", ".join(f'"{package}"' for package in packages)
        return (
            f"Install it with: conda install -c conda-forge {conda} "
            f"(or, in R: install.packages(c({names})))"
        )


Library = PythonLibrary | RLibrary

LIBRARIES: dict[str, Library] = {
    "pygam": PythonLibrary("pygam", "additive.pygam:fit"),
    "statsmodels": PythonLibrary("statsmodels", "additive.statsmodels:fit"),
    "statgpu": PythonLibrary("statgpu", "additive.statgpu:fit"),
    "generalized-additive-models": PythonLibrary(
        "generalized-additive-models", "additive.generalized_additive_models:fit"
    ),
    "scikit-learn": PythonLibrary("scikit-learn", "additive.sklearn:fit"),
    "glum": PythonLibrary("glum", "additive.glum:fit"),
    "gamrs": PythonLibrary("gamrs", "additive.gamrs:fit"),
    "mgcv-rust": PythonLibrary("mgcv-rust", "additive.mgcv_rust:fit"),
    "gamfit": PythonLibrary("gamfit", "additive.gamfit:fit"),
    "scipy": PythonLibrary("scipy", "smoothers.scipy:fit"),
    "csaps": PythonLibrary("csaps", "smoothers.csaps:fit"),
    "whittaker-eilers": PythonLibrary("whittaker-eilers", "smoothers.whittaker_eilers:fit"),
    "pybaselines": PythonLibrary("pybaselines", "smoothers.pybaselines:fit"),
    "pybaselines-whittaker": PythonLibrary("pybaselines", "smoothers.pybaselines:fit_whittaker"),
    "mgcv-default": RLibrary("mgcv", "mgcv_default.R", "gcv"),
    "mgcv-default-reml": RLibrary("mgcv", "mgcv_default.R", "reml"),
    "mgcv-own-knots": RLibrary("mgcv", "mgcv.R", "knots"),
    "mgcv": RLibrary("mgcv", "mgcv.R", "gcv"),
    "mgcv-reml": RLibrary("mgcv", "mgcv.R", "reml"),
    "mgcv-bam": RLibrary("mgcv", "mgcv.R", "bam"),
    "mgcv-bam-discrete": RLibrary("mgcv", "mgcv.R", "bam-discrete"),
    "scam": RLibrary("scam", "scam.R"),
    "gam": RLibrary("gam", "gam.R"),
    "gamlss": RLibrary("gamlss", "gamlss.R"),
    "smooth.spline": RLibrary(None, "smooth_spline.R"),
    "fields": RLibrary("fields", "fields.R", "sreg"),
    "fields-tps": RLibrary("fields", "fields.R", "tps"),
}

ALIASES = {
    "sklearn": "scikit-learn",
    "mgcv-gcv": "mgcv",
    "bam": "mgcv-bam",
    "bam-discrete": "mgcv-bam-discrete",
    "smooth-spline": "smooth.spline",
    "gam::gam": "gam",
    "sreg": "fields",
}
"""Other names that the libraries go by."""
