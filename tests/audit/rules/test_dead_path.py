import shutil

import pytest

from inspector.model import Confidence
from tests.audit.rules.findings import found


@pytest.fixture
def project(home, tmp_path):
    folder = tmp_path / "orchard"
    (folder / "scripts").mkdir(parents=True)
    (folder / "scripts" / "seed.py").touch()
    home.thread(cwd=str(folder), signals=[])
    return folder


def knows(home, project, line):
    home.group("orchard", next(iter(home.summaries)), cwd=str(project), knowledge=[line.replace("ROOT", str(project))])
    return list(found(home, "dead-path").values())


def test_a_missing_file_is_found_and_highlighted(home, project):
    memory = f"Fill the database with {project}/scripts/fill.py."
    home.summary(tips=[memory])
    finding = found(home, "dead-path")[memory]
    assert (finding.confidence, finding.harm) == (Confidence.HIGH, 1)
    assert memory[slice(*finding.spans[0])] == f"{project}/scripts/fill.py"


def test_the_finding_goes_when_the_file_comes_back(home, project):
    (finding,) = knows(home, project, "`scripts/fill.py:12` fills the database.")
    assert (finding.confidence, finding.harm) == (Confidence.LOW, 0)
    (project / "scripts" / "fill.py").touch()
    assert not found(home, "dead-path")


@pytest.mark.parametrize(
    "line",
    [
        "`ROOT/scripts/seed.py` fills the database.",
        "See ROOT/scripts/seed.py:40, then run it.",
        "Run `ROOT/scripts/seed.py small` first.",
        "Write reports to `ROOT/reports/latest.md`.",
        "The bundle is `ROOT/dist/app.js`.",
        "`ROOT/scripts/old.py` was removed.",
        "On the server the config is `ROOT/live.toml`.",
        "Each job has `ROOT/jobs/<name>.toml`.",
        "The endpoint is `/api/orders`.",
        "The config is `/etc/orchard/app.toml`.",
        "The theme comes from `acme/theme.js`.",
        "Docs are at https://example.com/docs/start.html",
    ],
)
def test_paths_that_are_there_or_need_not_be(home, project, line):
    assert not knows(home, project, line)


def test_a_project_that_is_gone_is_not_reported_file_by_file(home, project):
    shutil.rmtree(project)
    assert not knows(home, project, "`ROOT/scripts/seed.py` fills the database.")


def test_nothing_is_looked_up_for_a_store_from_another_machine(home, scratch_user):
    (scratch_user / "bin").mkdir()
    home.summary(tips=["Deploy with `~/bin/deploy.sh`."])
    home.write(
        "rollout_summaries/a.md",
        "thread_id: t\nrollout_path: /Users/ada/.codex/x.jsonl\ncwd: /Users/ada/kiln\n\n# Kiln",
    )
    assert not found(home, "dead-path")
    home.thread(signals=[])
    assert found(home, "dead-path")


@pytest.mark.parametrize("line", ["Read docs/SETUP.md first.", "Start it with `./serve.sh`.", "See `config/app.yaml`."])
def test_a_usual_place_that_is_gone_with_its_folder(home, project, line):
    assert knows(home, project, line)


def test_a_path_may_start_at_a_package_inside_the_project(home, project):
    (project / "packages/web/src").mkdir(parents=True)
    (project / "packages/web/src/app.ts").touch()
    assert not knows(home, project, "The entry point is `src/app.ts`.")


def test_a_home_with_only_a_summary_knows_a_project_by_its_checkout(home, tmp_path):
    (tmp_path / "kiln/.git").mkdir(parents=True)
    home.summary(f"Fire with {tmp_path}/kiln/scripts/fire.py.")
    assert found(home, "dead-path")
