"""The JSON form of the settings that apply to a task."""

from __future__ import annotations

from inspector.codex.in_force import InForce
from inspector.present.serialise import Json, problem_json


def in_force_json(found: InForce) -> Json:
    return {
        "store": found.store,
        "developer_instructions": "\n\n".join(file.instructions for file in found.files if file.instructions),
        "layers": [{"origin": file.origin, "path": str(file.path), "settings": file.settings} for file in found.files],
        "problems": [problem_json(problem) for problem in found.problems],
        "note": found.note,
    }
