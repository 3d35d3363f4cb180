import subprocess
import sys

import exactgam


def test_every_public_name_is_listed_and_loads():
    assert {"GAM", "check", "solve", "verify"} <= set(dir(exactgam))
    assert all(getattr(exactgam, name).__doc__ for name in exactgam.__all__)


def test_importing_the_package_loads_no_numerical_library():
    program = "import sys, exactgam; sys.exit(bool({'numpy', 'flint'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
