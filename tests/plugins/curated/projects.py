"""Writes candidates, and drives the curated commands on a scratch project."""

from tests.commandline import cli

EVIDENCE = "POST /issue returned 400 for Story Points; with customfield_10016 it returned 201."
LESSON = "Send Jira custom fields by id, never by display name."
SECRET = "ghp_" + "a1B2c3D4e5" * 3


def candidate(id="mem-ids", title="Field ids", day="2026-03-04", **changes):
    """A sound candidate, with some fields changed. None leaves one out."""
    usual = {"source": "task ORC-12", "evidence": EVIDENCE, "lesson": LESSON, "scope": "project", "confidence": "high"}
    fields = {"ID": id, **{key.capitalize(): value for key, value in (usual | changes).items()}}
    return f"### {day} - {title}\n" + "".join(
        f"- {key}: {value}\n" for key, value in fields.items() if value is not None
    )


def another(id="mem-npm", **changes):
    usual = {
        "evidence": "npm install rewrote package-lock.json in CI, and the build failed.",
        "lesson": "Run npm ci on the build server so that the lockfile stays as committed.",
    }
    return candidate(id, changes.pop("title", "Clean installs"), **(usual | changes))


def snapshot(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


class Project:
    def __init__(self, folder, home):
        self.folder, self.home, self.root = folder, home, folder / ".codex" / "memory"
        folder.mkdir(parents=True, exist_ok=True)

    def cli(self, *arguments):
        return cli("--home", self.home, *arguments)

    def attempt(self, command, *arguments):
        return self.cli("curated", command, self.folder, *arguments, "--yes", "--json")

    def do(self, command, *arguments):
        result = self.attempt(command, *arguments)
        assert result.code == 0, result.err
        return result.json

    def refusal(self, command, *arguments):
        """The message, once it is certain that nothing was written."""
        before = snapshot(self.folder), snapshot(self.home)
        result = self.attempt(command, *arguments)
        assert result.code == 2
        assert (snapshot(self.folder), snapshot(self.home)) == before
        return result.json["error"]

    def init(self):
        self.do("init")
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def append(self, name, text):
        self.write(name, self.read(name) + text)

    def propose(self, *candidates):
        self.append("inbox.md", "".join(f"\n{each}" for each in candidates))

    def inbox(self):
        return {each["id"]: each for each in self.do("inbox")["candidates"]}

    def global_inbox(self):
        return {each["id"]: each for each in self.cli("curated", "inbox", "global", "--json").json["candidates"]}

    def unpromoted(self):
        findings = self.cli("audit", "--json").json["findings"]
        return [finding for finding in findings if finding["rule"] == "unpromoted"]
