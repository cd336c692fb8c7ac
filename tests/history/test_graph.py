from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.history.diff import compare
from inspector.history.graph import Graph
from inspector.history.timeline import from_rollout, read_copy
from inspector.model.history import Change, Relation
from inspector.text.word_diff import word_diff
from tests.homes import summary_text

CLAUSES = [
    "run pytest before commits",
    "weigh in kilograms",
    "prune pear trees",
    "oil the cider press",
    "别改代码",
]
bullets = st.lists(st.lists(st.sampled_from(CLAUSES), min_size=1, max_size=3).map("; ".join), max_size=5)
versions = st.tuples(bullets, bullets, st.none() | st.tuples(st.integers(0, 300), st.integers(0, 200)))


@settings(max_examples=150, deadline=None)
@given(st.lists(versions, min_size=1, max_size=5))
def test_any_series_of_whole_and_cut_summaries_gives_a_sound_graph(series):
    graph = Graph()
    for revision, (preferences, tips, cut) in enumerate(series):
        text = summary_text(preferences, tips=tips)
        if cut:
            text = f"{text[: cut[0]]}…9 tokens truncated…{text[sum(cut) :]}"
        copy = read_copy("memory_summary.md", *from_rollout(text))
        graph.extend(str(revision), datetime.now(UTC), copy)
        standing = sorted(node.entry.text for node in graph.standing(revision))
        if cut:
            assert Change.DROPPED not in graph.tally()[revision]
            assert set(standing) - {"Builds small tools."} <= {each for p, t, _ in series for each in (*p, *t)}
        else:
            assert standing == sorted(entry.text for entry in copy.entries)
        assert compare(graph, revision, revision) == ([], len(standing))
        assert all(each.old or each.new for each in compare(graph, 0, revision)[0])
    for node in graph.nodes:
        assert graph.main_line(node)[0].change is Change.ADDED
        assert sum(edge.relation is Relation.TOOK_OVER for edge in node.parents) <= 1
        assert sum(edge.relation is Relation.TOOK_OVER for edge in node.children) <= 1


def test_a_word_diff_marks_single_characters_of_unspaced_text():
    old, new = "回答时使用中文。", "回答时使用英文。"
    removed, inserted = word_diff(old, new)
    assert ([old[slice(*span)] for span in removed], [new[slice(*span)] for span in inserted]) == (["中"], ["英"])
