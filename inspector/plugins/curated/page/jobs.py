"""What the page asks of the worker."""

from __future__ import annotations

from dataclasses import dataclass, field

from inspector.model import InspectorError
from inspector.model.plan import Plan
from inspector.plugins.curated import overview, templates
from inspector.plugins.curated.files import GLOBAL
from inspector.plugins.curated.inbox import Candidate, review
from inspector.plugins.curated.lessons import Reviewed, reviewed_lessons
from inspector.plugins.curated.roots import Roots
from inspector.plugins.curated.rounds import plan_round
from inspector.text.paths import same_project
from inspector.workspace import Workspace

_WEEKS = 6


@dataclass
class RootView:
    """One root, with all that the page shows of it."""

    listing: overview.Listing
    weekly: overview.Weekly
    candidates: list[Candidate] = field(default_factory=list)
    lessons: list[Reviewed] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    problem: str = ""

    @property
    def name(self) -> str:
        return self.listing.project

    @property
    def place(self) -> str:
        return self.listing.folder


def views(workspace: Workspace) -> list[RootView]:
    roots, found = Roots(workspace), []
    for root, listing in zip(roots.all(), overview.listings(roots), strict=True):
        view = RootView(listing, overview.weekly(roots, root, _WEEKS))
        try:
            present = [path.relative_to(root.folder).as_posix() for path in root.topics()]
            view.topics = list(dict.fromkeys([*templates.first_topics(root), *present]))
            view.candidates = review(roots, root)
            view.lessons = reviewed_lessons(roots, root)
        except InspectorError as error:
            view.problem = str(error)
        found.append(view)
    return found


def inboxes(workspace: Workspace, project: str | None) -> list[tuple[str, str, str]]:
    """The place, name and path of each inbox that a memory can be sent to. That of `project` comes first."""
    roots = Roots(workspace)
    usable = [root for root in roots.all() if root.project and root.folder.is_dir()]
    is_own = {root.key: bool(project and same_project(project, root.key)) for root in usable}
    ordered = sorted([roots.at(GLOBAL), *usable], key=lambda root: not is_own.get(root.key))
    return [(root.key, root.name, str(root.inbox)) for root in ordered]


def plan_run(workspace: Workspace, place: str) -> Plan:
    return plan_round(workspace, place).plan
