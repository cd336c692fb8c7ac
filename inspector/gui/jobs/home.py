"""Jobs about the home as a whole."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.model import Layout, Problem

if TYPE_CHECKING:
    from inspector.workspace import Workspace


class Overview(NamedTuple):
    path: Path
    layout: Layout
    active: Layout
    layouts: list[Layout]
    notices: list[str]
    recovered: list[str]
    problems: list[Problem]


def overview(workspace: Workspace) -> Overview:
    home = workspace.home
    problems = [*home.problems, *workspace.store.problems]
    return Overview(
        home.path, home.layout, home.active, home.layouts, workspace.notices(), list(workspace.recovered), problems
    )
