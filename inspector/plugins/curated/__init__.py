"""Curated memory: lessons that need evidence and a reviewer. Every audit imports this file, so it stays light."""

from inspector.extension.plugin import Plugin

plugin = Plugin("curated", "Lessons that need evidence and a reviewer.")
