"""The real libraries that have an adapter, and the environments that they run in."""

import sys
from dataclasses import dataclass
from pathlib import Path

ADAPTERS = Path(__file__).parents[1] / "adapters"
LAUNCHER = str(ADAPTERS / "launch.py")


@dataclass(frozen=True)
class PythonLibrary:
    """A distribution, and the module under `adapters` that calls it."""

    distribution: str
    adapter: str

    def interpreter(self, version: str = "", given: str | None = None) -> list[str]:
        """The command of a Python that has the library: the one given, or one that uv builds."""
        if given:
            return [given]
        from uv import find_uv_bin

        run = ["tool", "run", "--quiet", "--isolated", "--python", sys.executable]
        return [find_uv_bin(), *run, "--with", self.distribution + version, "python"]

    @property
    def arguments(self) -> list[str]:
        """What makes the interpreter serve the protocol."""
        return [LAUNCHER, f".{self.adapter}:fit"]

    def install_line(self, version: str = "", given: str | None = None) -> str:
        """How to get the library."""
        requirement = f"'{self.distribution}{version}'" if version else self.distribution
        if given:
            return f"Install it with: {given} -m pip install {requirement}"
        return f"Or install it yourself (pip install {requirement}) and pass --python."


@dataclass(frozen=True)
class RLibrary:
    """An R package, the script under `adapters` that calls it, and that script's mode."""

    package: str | None
    adapter: str
    mode: str = ""

    def interpreter(self, version: str = "", given: str | None = None) -> list[str]:
        """The command of the R on the PATH, whose packages are used as they are installed."""
        return ["Rscript"]

    @property
    def arguments(self) -> list[str]:
        """What makes the interpreter serve the protocol."""
        return [str(ADAPTERS / "serve.R"), str(ADAPTERS / self.adapter), self.mode]

    def install_line(self, version: str = "", given: str | None = None) -> str:
        """How to get R and the packages."""
        packages = [*filter(None, [self.package]), "jsonlite"]
        debian = " ".join(f"r-cran-{package}" for package in packages)
        names = ", ".join(f'"{package}"' for package in packages)
        return f"Install it with: apt-get install {debian} (or, in R: install.packages(c({names})))"


LIBRARIES: dict[str, PythonLibrary | RLibrary] = {
    "pygam": PythonLibrary("pygam", "pygam"),
    "statsmodels": PythonLibrary("statsmodels", "statsmodels"),
    "statgpu": PythonLibrary("statgpu", "statgpu"),
    "generalized-additive-models": PythonLibrary(
        "generalized-additive-models", "generalized_additive_models"
    ),
    "scipy": PythonLibrary("scipy", "scipy"),
    "csaps": PythonLibrary("csaps", "csaps"),
    "scikit-learn": PythonLibrary("scikit-learn", "sklearn"),
    "gamrs": PythonLibrary("gamrs", "gamrs"),
    "mgcv": RLibrary("mgcv", "mgcv.R", "gcv"),
    "mgcv-reml": RLibrary("mgcv", "mgcv.R", "reml"),
    "mgcv-bam": RLibrary("mgcv", "mgcv.R", "bam"),
    "mgcv-bam-discrete": RLibrary("mgcv", "mgcv.R", "bam-discrete"),
    "smooth.spline": RLibrary(None, "smooth_spline.R"),
    "gam": RLibrary("gam", "gam.R"),
}

ALIASES = {
    "sklearn": "scikit-learn",
    "mgcv-gcv": "mgcv",
    "bam": "mgcv-bam",
    "bam-discrete": "mgcv-bam-discrete",
    "smooth-spline": "smooth.spline",
    "gam::gam": "gam",
}
"""Other names that the libraries go by."""
