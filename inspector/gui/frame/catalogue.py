"""Finds the pages: ours, then the plugins'. A broken one is reported and skipped."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from importlib import import_module
from pkgutil import iter_modules

from inspector.extension.loader import Plugins
from inspector.gui import pages
from inspector.gui.entries.page import ENTRY_COMMANDS, as_command
from inspector.gui.kit import Host, Page, PageSpec, StateView, vbox
from inspector.model import Problem

PLUGIN_ORDER = 100


def find_pages() -> tuple[list[PageSpec], list[Problem]]:
    specs, problems = _our_pages()
    plugins = Plugins()
    absent = [
        PageSpec(name, name.capitalize(), partial(message_page, "This plugin is not installed", advice))
        for name, advice in plugins.missing.items()
    ]
    for spec in (*plugins.pages(PageSpec), *absent):
        if any(spec.name == other.name for other in specs):
            problems.append(Problem(spec.name, "A plugin's page was skipped: another page has its name."))
        else:
            specs.append(replace(spec, order=max(spec.order, PLUGIN_ORDER)))
    specs.sort(key=lambda spec: spec.order)
    added = tuple(as_command(command) for spec in specs for command in spec.entry_commands)
    specs = [
        replace(spec, commands=ENTRY_COMMANDS + added) if spec.commands is ENTRY_COMMANDS else spec for spec in specs
    ]
    return specs, [*problems, *plugins.problems]


def message_page(title: str, advice: str, host: Host) -> Page:
    page = Page(host)
    state = StateView(Page(host))
    state.show_empty(title, advice, icon="plugin")
    page.setLayout(vbox(state))
    return page


def _our_pages() -> tuple[list[PageSpec], list[Problem]]:
    specs, problems = [], []
    for module in iter_modules(pages.__path__, f"{pages.__name__}."):
        try:
            spec = getattr(import_module(module.name), "PAGE", None)
        except Exception as error:
            problems.append(Problem(module.name, f"This page was skipped: {type(error).__name__}: {error}"))
        else:
            if isinstance(spec, PageSpec) and spec not in specs:
                specs.append(spec)
    return specs, problems
