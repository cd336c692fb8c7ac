from pathlib import Path

import pytest

from inspector.model import InspectorError
from inspector.text.paths import user_path


def test_a_typed_path_becomes_absolute():
    assert user_path("~/kiln") == Path.home() / "kiln"
    assert user_path("kiln") == Path.cwd() / "kiln"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("~kiln/x", "Did you mean ~/kiln/x"),
        ("a\0b", "character"),
        ("\ud800", "character"),
        ("", "empty"),
        ("k" * 300, "long"),
    ],
)
def test_an_impossible_path_is_refused_with_its_cause(typed, cause):
    with pytest.raises(InspectorError, match=cause):
        user_path(typed)
