import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.codex.home import open_home
from inspector.codex.injection import as_sent, sent_summary


def test_only_unicode_white_space_is_trimmed():
    assert as_sent("\n\ufeffv1\r\nx\x1f\u3000\n".encode()).text == "\ufeffv1\r\nx\x1f"


@pytest.mark.parametrize(
    ("text", "marker", "head", "tail"),
    [
        ("a" * 10_000 + "\n", "", 10_000, 0),
        ("a" * 10_001, "…1 tokens truncated…", 5000, 5000),
        ("a" * 10_005, "…2 tokens truncated…", 5000, 5000),
        ("中" * 4001, "…501 tokens truncated…", 4998, 4998),
        ("a" + "😀" * 2500 + "abc", "…1 tokens truncated…", 4997, 4999),
    ],
    ids=["fits", "one-over", "five-over", "three-byte", "four-byte"],
)
def test_the_cut(text, marker, head, tail):
    sent = as_sent(text.encode())
    assert (sent.marker, len(sent.head.encode()), len(sent.tail.encode())) == (marker, head, tail)


@given(st.text("aé中😀", min_size=1, max_size=7), st.integers(1, 6000))
def test_what_is_sent_and_what_is_cut_make_up_the_file(piece, times):
    sent = as_sent((piece * times).encode())
    assert sent.head + sent.cut + sent.tail == piece * times


def test_cut_lines_count_from_the_top_of_the_file():
    assert as_sent(b"\n\n" + (b"x" * 99 + b"\n") * 110).cut_lines == (53, 62)


@pytest.mark.parametrize(
    ("config", "summary", "reason"),
    [
        ("", b"v1", "switched off"),
        ("features.memories = true\nmemories.use_memories = false", b"v1", "use_memories"),
        ("features.memories = true\nmemories.version = 'v2'", b"v1", "no memory_summary.md in memories_v2/"),
        ("features.memories = true", b" \n", "is empty"),
        ("features.memories = true", b"v1\ncaf\xe9", "Line 2 of memory_summary.md is not valid UTF-8"),
    ],
)
def test_nothing_is_sent(home, config, summary, reason):
    (home.path / "config.toml").write_text(config)
    home.write("memory_summary.md", summary)
    sent = sent_summary(open_home(home.path))
    assert sent.text == ""
    assert reason in sent.withheld
