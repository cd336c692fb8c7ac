"""Floors under the labelled development homes, so that a change to a cue cannot quietly cost precision."""

from benchmarks.quality import HOMES, SETS, read, score


def test_the_labelled_homes_stay_above_the_floors():
    scores = score([bullet for home in SETS["Samples"] + SETS["Development"] for bullet in read(HOMES / home)])

    assert scores["Any fault, precision"].value >= 0.8
    assert scores["Any fault, recall"].value >= 0.6
    assert scores["Faulty among the first five"].value >= 0.85
    assert scores["First source is right"].value >= 0.9
    assert scores["Quotes of `user` that were typed"].value == 1
