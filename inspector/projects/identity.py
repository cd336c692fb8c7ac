"""Sorts folders into projects. A worktree, a renamed folder and a second clone are one if they share a repository."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from inspector.codex.home import Home
from inspector.text.paths import is_project, is_worktree, project_key


def worktree_roots(home: Home) -> list[str]:
    """The folders below which Codex makes its worktrees, as `ID/NAME`."""
    chosen = home.setting("desktop", "git-worktree-root")
    return [str(home.path / "worktrees"), *([chosen] if isinstance(chosen, str) and chosen.strip() else [])]


def worktree_name(folder: str, roots: Sequence[str]) -> str | None:
    """The name of the checkout of which Codex made this worktree, in lower case."""
    key = project_key(folder)
    if key.startswith("worktree:"):
        return key.removeprefix("worktree:")
    for root in (f"{project_key(root)}/" for root in roots):
        if key.startswith(root) and len(parts := key.removeprefix(root).split("/")) > 1:
            return parts[1]
    return None


def group_folders(repositories: Mapping[str, Iterable[str]], roots: Sequence[str]) -> list[list[str]]:
    """`repositories` holds what is known of each folder's repository. A worktree of none goes by its name."""
    # A repository of the user's whole folder holds their settings, and does not make one project of all below it.
    shared = {each for folder, found in repositories.items() if not is_project(folder) for each in found}
    marks = {folder: set(found) - shared for folder, found in repositories.items() if is_project(folder)}
    names = {folder: worktree_name(folder, roots) for folder in marks}
    checkouts = {project_key(folder).rpartition("/")[2]: folder for folder in marks if not names[folder]}
    groups: dict[str, list[str]] = {}  # by mark; the members of one project share one list
    for folder, own in marks.items():
        ties = {project_key(folder), *own}
        if name := names[folder]:
            namesake = checkouts.get(name)
            if not own or (namesake and not marks[namesake]):
                ties.add(project_key(namesake) if namesake else f"worktree:{name}")
        met = list({id(groups[tie]): groups[tie] for tie in ties if tie in groups}.values())
        group = met[0] if met else []
        for other in met[1:]:
            group += other
            groups.update({tie: group for tie, members in groups.items() if members is other})
        group.append(folder)
        groups.update(dict.fromkeys(ties, group))
    return list({id(group): group for group in groups.values()}.values())


def is_side_checkout(folder: str, group: Sequence[str], roots: Sequence[str]) -> bool:
    """Whether a folder is a worktree, or lies inside another of its project's."""
    is_inner = any(project_key(folder).startswith(f"{project_key(other)}/") for other in group if other != folder)
    return is_worktree(folder) or worktree_name(folder, roots) is not None or is_inner
