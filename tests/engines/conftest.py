import os

import pytest

from exactgam import engines
from exactgam.errors import SetupError


@pytest.fixture(params=["cpu", "cuda-emulated", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """Each device in turn. EXACTGAM_REQUIRE_GPU turns a missing GPU from a skip into a failure."""
    try:
        engines.require(request.param)
    except SetupError as error:
        if os.environ.get("EXACTGAM_REQUIRE_GPU"):
            raise
        pytest.skip(str(error))
    return request.param
