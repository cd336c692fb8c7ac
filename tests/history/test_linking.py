import pytest

from benchmarks.lineage import HOMES, baseline, ours, score


@pytest.mark.parametrize("name", ["mac-en-history", "firmware-history"])
def test_the_linker_finds_more_than_plain_similarity_and_is_right(name):
    found, plain = score(HOMES / name, ours), score(HOMES / name, baseline)
    assert found["right"] > plain["right"]
    assert found["right"] >= 0.9 * found["links"]
    assert found["invented"] <= 0.1 * found["changed"]
