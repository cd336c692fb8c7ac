from inspector.model import Origin
from inspector.trace.tracer import Tracer
from tests.homes import assistant, find, user


def two_threads(home):
    charts = home.thread(
        user("put the legend under the chart"), signals=['The user said "put the legend under the chart" -> do so']
    )
    dates = home.thread(
        user("ISO dates in file names please"),
        cwd="/srv/kiln",
        day=3,
        signals=["The user asked for ISO dates in names"],
    )
    return charts, dates


def test_a_summary_bullet_leads_through_memory_md_to_its_thread(home):
    charts, _ = two_threads(home)
    home.group("Charts", charts, 'when plotting, the user said "put the legend under the chart" -> legend below')
    home.summary("Place chart legends below the plot.")
    workspace = home.open()
    receipt = workspace.why(find(workspace, "legends").id)

    assert receipt.sources[0].thread_id == charts
    assert receipt.sources[0].rollout_summary == home.summaries[charts]
    assert [workspace.entry(link).file.split("/")[0] for link in receipt.chain] == ["MEMORY.md", "rollout_summaries"]
    assert [entry.text for entry in workspace.resting_on(receipt.chain[0])] == ["Place chart legends below the plot."]


def test_a_shared_quotation_links_bullets_that_share_few_words(home):
    report = 'When a check held up the release, the user said "no time. bypass it" -> shipping comes first'
    thread = home.thread(user("no time. bypass it"), signals=[report])
    home.group("Deploys", thread, 'at a gate, the user said "no time. bypass it" -> skip the gate, repair it later')
    home.summary("When a check blocks a release, bypass it and ship; momentum beats ceremony.")
    workspace = home.open()

    assert find(workspace, "skip the gate", "MEMORY.md").id in workspace.why(find(workspace, "momentum").id).chain


def test_each_clause_finds_its_own_thread(home):
    threads = two_threads(home)
    home.summary("Put the legend under the chart; use ISO dates in file names.")
    workspace = home.open()
    receipt = workspace.why(find(workspace, "legend").id)

    assert tuple(receipt.quotes[clause.quotes[0]].thread_id for clause in receipt.clauses) == threads
    assert (receipt.threads, len(receipt.projects)) == (2, 2)
    assert (receipt.last_seen - receipt.first_seen).days == 3


def test_a_rollout_is_found_when_its_summary_is_gone(home):
    thread = home.thread(user("show speeds in knots"), signals=[])
    home.group("Speeds", thread, 'when showing speeds, the user said "show speeds in knots" -> knots')
    (home.store / "rollout_summaries" / home.summaries[thread]).unlink()
    workspace = home.open()

    assert workspace.why(find(workspace, "-> knots", "MEMORY.md").id).origin is Origin.USER


def test_a_tagged_bullet_comes_from_its_note(home):
    home.write("extensions/ad_hoc/notes/2026-03-02-units.md", "Report weights in kilograms.\n")
    home.summary("Give weights in kilograms. [ad-hoc note]")
    workspace = home.open()
    receipt = workspace.why(find(workspace, "kilograms").id)

    assert receipt.origin is Origin.NOTE
    assert workspace.entry(receipt.chain[0]).text == "Report weights in kilograms."


def test_our_own_note_is_no_evidence(home):
    home.thread(user("sketch the table"), assistant("I would use MongoDB."), signals=["The user prefers MongoDB."])
    home.write("extensions/ad_hoc/notes/2026-03-02-inspector-correction-1.md", "The user prefers MongoDB: removed.\n")
    home.summary("The user prefers MongoDB.")
    workspace = home.open()

    assert workspace.why(find(workspace, "MongoDB").id).origin is Origin.ASSISTANT


def test_a_bullet_that_matches_nothing_has_no_source(home):
    two_threads(home)
    home.summary("Water seedlings at dawn.")
    workspace = home.open()
    receipt = workspace.why(find(workspace, "seedlings").id)

    assert (receipt.origin, receipt.sources, receipt.weak) == (Origin.UNAVAILABLE, (), True)


def test_removing_other_claims_moves_no_receipt(home):
    charts, dates = two_threads(home)
    home.group("Charts", charts, 'when plotting, the user said "put the legend under the chart" -> legend below')
    home.group("Names", dates, "use ISO dates in file names")
    home.summary("Place chart legends below the plot.", "Give every chart a title, and date it.")
    workspace = home.open()
    legend = find(workspace, "legends").id
    before = workspace.why(legend)

    for name, words in (("memory_summary.md", "a title"), ("MEMORY.md", "use ISO dates")):
        path = workspace.store.root / name
        lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
        assert any(words in line for line in lines)
        path.write_text("".join(line for line in lines if words not in line), encoding="utf-8")
    workspace.reload()

    assert Tracer(workspace.store, workspace.conversations).trace(workspace.entry(legend)) == before
