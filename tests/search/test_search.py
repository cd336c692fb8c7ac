import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inspector.model import Speaker
from inspector.search import memory
from tests.homes import assistant, injected, tool, user


@pytest.fixture
def workspace(home):
    home.summary(
        "Run the tests with pytest -q.", "Keep refresh_token out of src/auth/session.py.", "先检查令牌再部署。"
    )
    home.write("extensions/ad_hoc/notes/weights.md", "Report weights in kilograms, café style.")
    kiln = home.thread(
        injected("# AGENTS.md instructions\nwalnut"),
        user("刷新令牌怎么实现"),
        tool("ls", "walnut"),
        assistant("The tests with pytest run in src\\auth\\session.py, see ทดสอบระบบ."),
        cwd="D:\\Kiln Log",
        signals=["The user wants pytest."],
    )
    home.group("kiln", kiln, "run pytest twice", cwd="D:\\Kiln Log")
    home.thread(user("pytest is broken \ud83d here"))
    with home.open() as opened:
        yield opened


def marked(result):
    return [[hit.snippet[start:end] for start, end in hit.spans] for hit in result.hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("令牌", [["令牌"], ["令牌"]]),
        ("牌", [["牌"], ["牌"]]),
        ("刷新令牌", [["刷新令牌"]]),
        ("实现", [["实现"]]),
        ("刷令", []),
        ("ระบบ", [["ระบบ"]]),
        ("auth/session.py", [["auth/session.py"], ["auth\\session.py"]]),
        ("refresh_token", [["refresh_token"]]),
        ("pytest -q", [["pytest", "q"]]),
        ('"run the tests"', [["Run the tests"]]),
        ('"tests the run"', []),
        ("kilo*", [["kilograms"]]),
        ("kilogram", [["kilograms"]]),
        ('"kilogram"', []),
        ("CAFE", [["café"]]),
        ("broken", [["broken"]]),
        ("walnut", []),
    ],
)
def test_what_is_found_and_highlighted(workspace, query, expected):
    assert marked(workspace.search(query)) == expected


def test_a_hit_leads_to_its_entry_or_turn(workspace):
    remembered, said = workspace.search("令牌").hits
    assert (workspace.entry(remembered.entry).text, remembered.speaker) == ("先检查令牌再部署。", None)
    assert (said.entry, said.speaker, said.project) == (None, Speaker.USER, "D:\\Kiln Log")
    assert workspace.conversations.window(said.thread_id, said.turn, 1)[0].text == "刷新令牌怎么实现"


@pytest.mark.parametrize(
    ("query", "files"),
    [
        ("pytest layer:index", {"memory_summary.md", "MEMORY.md"}),
        ("pytest layer:raw", {None}),
        ("layer:notes", {"extensions"}),
        ('pytest project:"kiln log"', {"MEMORY.md", "rollout_summaries", None}),
        ('pytest project:"/mnt/d/kiln log" layer:summaries', {"rollout_summaries"}),
        ("pytest project:nowhere", set()),
    ],
)
def test_filters(workspace, query, files):
    assert {hit.file and hit.file.split("/")[0] for hit in workspace.search(query).hits} == files


def test_a_misspelling_gets_a_suggestion_that_finds_something(workspace):
    assert workspace.search("layer:notes kilogarms").suggestion == "layer:notes kilograms"
    assert workspace.search("layer:index kilogarms").suggestion is None
    assert workspace.search("kilograms").suggestion is None


def test_what_is_sent_to_every_task_comes_first(workspace):
    assert workspace.search("pytest").hits[0].file == "memory_summary.md"


def test_what_is_sent_comes_first_however_well_the_rest_matches(home):
    home.summary("Before a release " + "check one more thing and " * 30 + "then fire the kiln.")
    home.write("extensions/ad_hoc/notes/kiln.md", "".join(f"- kiln kiln {number}\n" for number in range(40)))
    with home.open() as workspace:
        assert workspace.search("kiln", 2).hits[0].file == "memory_summary.md"


def test_memory_does_not_crowd_out_conversations(workspace):
    assert [hit.speaker for hit in workspace.search("pytest", 2).hits] == [None, Speaker.USER]


@settings(
    derandomize=True, max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.lists(st.sampled_from([*"\"'*():-^ \0\\令\ud800", "AND", "NEAR", "layer:", "project:", "pytest"]) | st.text())
)
def test_no_query_is_a_syntax_error(workspace, parts):
    for hit in workspace.search("".join(parts)).hits:
        assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.spans)


def test_a_snippet_of_a_long_message_shows_the_match(home):
    home.thread(user(f"pear {'filler ' * 500}the pear needs pruning {'filler ' * 500}"))
    (hit,) = (result := home.open().search("pear pruning")).hits
    assert (marked(result), hit.snippet[0], hit.snippet[-1], len(hit.snippet) < 240) == (
        [["pear", "pruning"]],
        "…",
        "…",
        True,
    )


def test_only_the_segment_with_a_change_is_indexed_again(home, monkeypatch):
    monkeypatch.setattr(memory, "_SEGMENT", 5)
    home.write("MEMORY.md", "".join(f"- fact {number}\n" for number in range(40)))
    workspace, indexed = home.open(), []
    assert workspace.index().entries == 40
    home.write("MEMORY.md", "".join(f"- fact {number}\n" for number in range(40)).replace("fact 17", "walnut"))
    real = memory.terms
    monkeypatch.setattr(memory, "terms", lambda text: indexed.append(text) or real(text))
    workspace.index()
    assert len(indexed) == 5
    assert [len(workspace.search(query).hits) for query in ("walnut", "17", "fact")] == [1, 0, 39]


def test_indexing_memory_resumes_after_a_cancel(home, monkeypatch):
    monkeypatch.setattr(memory, "_SEGMENT", 100)
    home.write("MEMORY.md", "".join(f"- fact {number}\n" for number in range(350)))
    workspace, steps = home.open(), []

    def cancel(stage, done, total):
        if done == 200:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        workspace.index(cancel)
    assert len(workspace.search("fact", 1000, update=False).hits) == 200
    workspace.index(lambda stage, done, total: steps.append(done))
    assert (steps[0], len(workspace.search("fact", 1000).hits)) == (200, 350)


def test_a_search_before_any_index_or_in_an_empty_home_finds_nothing(home):
    workspace = home.open()
    assert workspace.search("pytest", update=False).hits == workspace.search("pyte* project:a").hits == ()
    assert workspace.search("pytest").suggestion is None


@pytest.mark.parametrize("pattern", ["*", "*.seg", "*.toc", "*.json", "*.bin", "*.sqlite", "memory-v1"])
@pytest.mark.parametrize("damage", ["junk", "cut", "gone"])
def test_a_damaged_cache_rebuilds_itself(workspace, home, pattern, damage):
    expected = workspace.search("pytest")
    workspace.close()
    for path in list((workspace.data / "cache").rglob(pattern)):
        if path.is_file():
            data = path.read_bytes()
            path.write_bytes(b"junk" * 999 if damage == "junk" else data[: len(data) // 2])
        if damage == "gone":
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    assert home.open().search("pytest") == expected


def test_the_project_filter_takes_in_a_clone_under_another_name(home):
    git = {"repository_url": "https://example.invalid/kim/orchard.git"}
    main = home.thread(user("Weigh the quinces."), cwd="/srv/orchard", signals=[], git=git)
    clone = home.thread(user("Count the quinces."), cwd="/srv/second-try", signals=[], git=git)
    home.thread(user("Sell the quinces."), cwd="/srv/shop", signals=[])
    assert {hit.thread_id for hit in home.open().search("quinces project:orchard").hits} == {main, clone}
