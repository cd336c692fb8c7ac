import pytest

from inspector.text.blocks import scan


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- a\nKey steps:\n- b", [("bullet", 1, "a"), ("paragraph", 0, "Key steps:"), ("bullet", 1, "b")]),
        ("- a\n  wrapped\n\t- b\n1. c", [("bullet", 1, "a\nwrapped"), ("bullet", 2, "b"), ("bullet", 1, "c")]),
        ("---\ncwd: /srv\n---\n# T", [("paragraph", 0, "cwd: /srv"), ("heading", 1, "T")]),
        ("```\n# Task Group: x\n```", [("code", 0, "```\n# Task Group: x\n```")]),
        ("```sh\n\n- still read", [("paragraph", 0, "```sh"), ("bullet", 1, "still read")]),
        ("##\xa0T\n-\u3000a", [("heading", 2, "T"), ("bullet", 1, "a")]),
        ("- a\u2028b\x0cc", [("bullet", 1, "a\u2028b\x0cc")]),
    ],
)
def test_blocks(text, expected):
    assert [(block.type, block.level, block.text) for block in scan(text.encode())] == expected
