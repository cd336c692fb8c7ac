import pytest

from tests.gui.driver import open_window  # noqa: F401
from tests.gui.orchard import plant


@pytest.fixture
def orchard(home):
    home.threads = plant(home)
    return home
