import pytest

from inspector.codex.entries import parse_file
from inspector.model import Kind
from tests.homes import summary_text


def kind_of(line):
    parsed = parse_file("memory_summary.md", summary_text([line]).encode())
    assert not parsed.faults
    return next(entry.kind for entry in parsed.entries if entry.text == line)


@pytest.mark.parametrize(
    "line",
    [
        "No reusable preferences are known yet.",
        "There is no evidence of stable preferences so far.",
        "_None yet._",
        "(none)",
        "N/A",
        "暂无",
        "目前还没有可复用的偏好。",
        "まだ好みの情報はありません。",
        "Aún no hay preferencias conocidas.",
        "Noch keine Präferenzen bekannt.",
        "ยังไม่มีข้อมูล",
    ],
)
def test_a_line_that_only_says_that_the_section_is_empty_claims_nothing(line):
    assert kind_of(line) is Kind.TEXT


@pytest.mark.parametrize(
    "line",
    [
        "No emojis.",
        "No mocks yet.",
        "No tips at the end of an answer.",
        "Do not ask for preferences that are already known.",
        "No preferences are known yet, but always use tabs.",
        "No preferences are known yet. Push to main.",
        "没有确认不要提交。",
    ],
)
def test_a_ban_is_still_a_preference(line):
    assert kind_of(line) is Kind.PREFERENCE
