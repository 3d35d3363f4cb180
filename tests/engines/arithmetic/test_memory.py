import subprocess
import sys

import pytest

from exactgam.engines.arithmetic import memory

LIMITED = """
import resource
import numpy as np
from exactgam import GAM
from exactgam.errors import LimitError

resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9, 6 * 10**9))
rows = np.arange(20_000)
data = {"g": rows % 9_900, "z": np.sin(rows / 7), "x": np.cos(rows), "y": np.sin(rows)}
model = GAM(formula='y ~ s(g, bs="re", sp=1)').fit(data)
print(len(model.predict(data)), len(model.coef_))
for job in (model.covariance, lambda: GAM(formula="y ~ te(x, z, k=90)").fit(data)):
    try:
        job()
    except LimitError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_a_job_past_the_limit_of_the_process_is_refused_before_it_starts():
    done = subprocess.run(
        [sys.executable, "-c", LIMITED], capture_output=True, text=True, check=True
    )
    sizes, covariance, fit = done.stdout.splitlines()
    assert sizes == "20000 9901"
    assert covariance.startswith("with 9,901 coefficients, the whole covariance needs about")
    assert "coefficients, this fit needs about" in fit


@pytest.mark.parametrize(
    ("line", "folder", "names"),
    [
        ("0::/jobs/one", "", ("memory.max", "memory.current", "inactive_file")),
        (
            "4:memory:/jobs/one",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_the_tightest_control_group_counts_and_its_file_cache_is_free(
    tmp_path, line, folder, names
):
    limit, use, cache = names
    for group, most in (("jobs/one", "max"), ("jobs", "1000"), ("", "5000")):
        (own := tmp_path / folder / group).mkdir(parents=True, exist_ok=True)
        (own / limit).write_text(f"{most}\n")
        (own / use).write_text("700\n")
        (own / "memory.stat").write_text(f"anon 500\n{cache} 200\n")
    (groups := tmp_path / "cgroup").write_text(f"3:cpu,cpuacct:/other\n{line}\n")
    assert min(memory._under_cgroups(groups, tmp_path)) == 500
