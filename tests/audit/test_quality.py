"""Floors under the labelled development homes, so that a change to a cue cannot quietly cost precision."""

from benchmarks.quality import HOMES, SETS, read, score


def test_the_labelled_homes_stay_above_the_floors():
    scores = score([bullet for home in SETS["Samples"] + SETS["Development"] for bullet in read(HOMES / home)])
    precision, recall = map(float, scores["Any finding, either confidence"].split(" / "))

    assert precision >= 0.85
    assert recall >= 0.8
    assert float(scores["First source of a summary preference is right"].split()[0]) >= 0.9
    assert scores["Quotes of `user` that stand in a typed turn"].startswith("1.00")
