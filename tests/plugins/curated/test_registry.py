import shutil
from datetime import UTC, datetime, timedelta

import pytest

from tests.homes import user
from tests.plugins.curated.projects import Project, another, candidate

REGISTRIES = {
    "table": """# Curators

| Project | Memory root | Inbox | Curator automation | Status | Cadence | Last run | Allowed forwarding targets |
| --- | --- | --- | --- | --- | --- | --- | --- |
| orchard | `{root}` | `{root}/inbox.md` | orchard-curator | ACTIVE | daily | never | global, billing |
| <project> | <path> | | | | | | |

Keep this sorted.
""",
    "other words and order": """\ufeffState | Owner | **Forwards to** | Repo | Schedule | Path\r
:--|--|--|--|--|--:\r
enabled | ana | `billing` | **orchard** | daily | {folder}\r
""",
    "two paths": """| Name | Project path | Memory path | Curator status | Frequency | Forward targets |
|-|-|-|-|-|-|
| orchard | {folder} | [root]({root}) | active | daily | billing |""",
    "short row": """| Project | Root | Targets | Cadence | Status | Notes | Last run |
|---|---|---|---|---|---|---|
| orchard | {root}/ | billing | daily | active |
""",
    "sections": """# Registry

```
## name
- Root: path
```

## orchard

- **Project root:** `{folder}`
- **Memory root:** `.codex/memory`
- **Status:** active
- **Cadence**：daily
- Last run:
- Allowed forwarding targets:
  - global
  - billing

Some prose.
""",
    "labelled lines": """Project: orchard
Root: {root}
Status: active
Cadence: daily
Forward to: billing""",
    "nested list": """- orchard
  - inbox: {root}/inbox.md
  - status: active
  - cadence: daily
  - forwarding: billing
""",
}


def rows(project):
    return {row["project"]: row for row in project.cli("curated", "registry", "--json").json["projects"]}


@pytest.fixture(params=REGISTRIES)
def registry(request, bare):
    bare.write("inbox.md", candidate(scope="possible-forward:billing"))
    path = bare.home / "memory" / "registry.md"
    path.parent.mkdir()
    path.write_bytes(REGISTRIES[request.param].format(root=bare.root, folder=bare.folder).encode())
    return path


def test_a_hand_made_registry_opens(bare, registry):
    found = rows(bare)
    assert list(found) == ["orchard", "global"]
    row = found["orchard"]
    assert (row["root"], row["status"], row["cadence"]) == (str(bare.root), "active", "daily")
    assert (row["targets"], row["waiting"], row["last_run"]) == (["global", "billing"], 1, "never")


def test_pausing_changes_one_word(bare, registry):
    before = registry.read_bytes()
    bare.do("pause")
    assert registry.read_bytes() in [before.replace(word, b"paused") for word in (b"active", b"ACTIVE", b"enabled")]
    assert rows(bare)["orchard"]["status"] == "paused"


def test_rows_and_the_last_run_are_added_in_its_own_style(bare, registry):
    before = rows(bare)["orchard"]
    billing = Project(bare.folder.with_name("billing"), bare.home).init()
    bare.do("run")
    found = rows(bare)
    assert found["orchard"] == before | {"last_run": found["orchard"]["last_run"]}
    assert found["orchard"]["last_run"].endswith("UTC") and list(billing.inbox()) == ["mem-ids"]
    assert (found["billing"]["status"], found["billing"]["root"]) == ("paused", str(billing.root))
    assert billing.do("init")["changes"] == []


def test_idle_and_gone_projects(home, tmp_path):
    projects = {name: Project(tmp_path / name, home.path).init() for name in ("new", "idle", "revived", "gone")}
    for name in ("idle", "revived"):
        home.thread(user("Hello."), cwd=str(projects[name].folder / "src"), day=-400)
    projects["revived"].propose(candidate(day=f"{datetime.now(UTC):%Y-%m-%d}"))
    shutil.rmtree(projects["gone"].folder)
    states = {name: row["state"] for name, row in rows(projects["new"]).items()}
    assert states == {"new": "ok", "idle": "idle", "revived": "ok", "gone": "gone", "global": "ok"}
    assert "gone is gone" in projects["new"].cli("curated", "registry").out


def test_the_weekly_view_counts_what_has_left_the_inbox_too(project):
    today, earlier = (f"{datetime.now(UTC) - timedelta(days):%Y-%m-%d}" for days in (0, 7))
    project.propose(
        candidate(day=earlier),
        candidate("bare", day=earlier, evidence=None, lesson="Clear the cache before a release."),
        another(day=today),
        candidate("status", day=today, lesson="Finished the importer."),
    )
    project.do("promote", "mem-ids")
    project.do("archive", "bare")
    (report,) = project.do("weekly", "--weeks", 3)["inboxes"]
    assert (report["lessons"], report["junk"]) == (1, 1)
    assert [(week["lessons"], week["kinds"]) for week in report["weeks"]] == [
        (1, {"task-status": 1}),
        (1, {"no-evidence": 1}),
        (0, {}),
    ]
    assert "1 (50%)" in project.cli("curated", "weekly").out
