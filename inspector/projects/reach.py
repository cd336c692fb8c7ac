"""Whether a task that ran in some folder worked on a project, however that folder is spelled."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from inspector.projects.catalogue import StoreProjects
from inspector.projects.checkouts import is_inside
from inspector.text.paths import is_below, same_project


class Reach:
    """It also knows a worktree or clone that is gone. `projects` is called only where the spelling does not tell."""

    def __init__(self, projects: Callable[[], StoreProjects]) -> None:
        self._projects = projects
        self.covers = cache(self._covers)

    def main_folder(self, folder: str) -> str:
        return folder and self._projects().of(folder).folder

    def _covers(self, project: str, folder: str) -> bool:
        if not folder:
            return False
        if is_below(folder, project) or is_inside(folder, project):
            return True
        whole = self.main_folder(project)
        is_part = is_below(project, whole) and not same_project(project, whole)
        return not is_part and is_below(self.main_folder(folder), whole)
