import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["commands.md", "rules.md"])
def test_the_page_is_what_the_code_says(page):
    expected = runpy.run_path(DOCS / "generate.py")["pages"]()[page]
    assert (DOCS / page).read_text("utf-8") == expected, "Run `.venv/bin/python docs/generate.py`."
