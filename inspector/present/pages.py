"""The report as one self-contained HTML page, and as the simpler HTML from which the PDF is set."""

from __future__ import annotations

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from inspector.bundled import resource
from inspector.extension.terminal import clean
from inspector.present.outline import Outline


def render_page(outline: Outline, template: str = "report.html") -> str:
    environment = Environment(
        loader=FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else clean(str(value)),
    )
    return environment.get_template(template).render(report=outline)
