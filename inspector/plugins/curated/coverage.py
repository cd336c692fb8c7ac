"""Curated lessons as entries, for search and the audit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from inspector.model import Entry, InspectorError, Kind, Layer, Problem
from inspector.plugins.curated.lessons import Lesson, Promotions, lesson_files, lessons_in
from inspector.plugins.curated.roots import Root, Roots
from inspector.text.tokens import tokens

if TYPE_CHECKING:
    from inspector.workspace import Workspace


def entries(workspace: Workspace) -> Iterator[Entry | Problem]:
    """A file that cannot be read is reported, and the others are still covered."""
    roots = Roots(workspace)
    for root in roots.all():
        try:
            log, paths = Promotions(roots.files, root), lesson_files(root)
        except InspectorError as error:
            yield Problem(str(root.folder), str(error))
            continue
        for path in paths:
            try:
                lessons = {each.entry_id: each for each in lessons_in(path, roots.files.read(path), root)}
            except InspectorError as error:
                yield Problem(str(path), str(error))
            else:
                yield from (_entry(root, lesson, log.standing(lesson)) for lesson in lessons.values())


def _entry(root: Root, lesson: Lesson, standing: str) -> Entry:
    says_more = lesson.record is not None and not tokens(lesson.title) <= tokens(lesson.text)
    return Entry(
        lesson.entry_id,
        Layer.INDEX,
        Kind.KNOWLEDGE,
        str(lesson.path),
        lesson.line,
        f"{lesson.title}: {lesson.text}" if says_more else lesson.text,
        (standing, root.name),
        lesson.start,
        lesson.end,
        thread_id=lesson.record.thread_id if lesson.record else None,
        projects=(str(root.project),) if root.project else (),
    )
