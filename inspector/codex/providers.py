"""Which model provider a home or a thread uses, and whether it is the user's own machine."""

from __future__ import annotations

import ipaddress
import json
from urllib.parse import urlsplit

from inspector.codex.home import Home
from inspector.codex.rollout_files import open_rollout
from inspector.storage.limits import MAX_LINE

_DEFAULT = "openai"
_BUILT_IN = {_DEFAULT: "OpenAI", "amazon-bedrock": "Amazon Bedrock"}
_LOCAL_ENDINGS = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")


def chosen_provider(home: Home) -> str:
    return str(home.config.get("model_provider") or _DEFAULT)


def thread_provider(rollout: str) -> str | None:
    """The provider that a rollout's first line names. None if that line cannot be read."""
    try:
        with open_rollout(rollout) as file:
            head = json.loads(file.readline(MAX_LINE))
        return str(head.get("payload", head).get("model_provider") or _DEFAULT)
    except (OSError, ValueError, AttributeError, RecursionError):
        return None


def provider_name(home: Home, provider: str) -> str:
    """For people: its host if the settings give one."""
    host = _host(home, provider)
    return f"{provider} at {host}" if host else _BUILT_IN.get(provider, provider)


def is_remote(home: Home, provider: str) -> bool:
    """Only if that is certain. A provider that the settings do not describe, such as `ollama`, may be local."""
    host = _host(home, provider)
    if not host:
        return provider in _BUILT_IN and not home.problems  # unread settings may point it elsewhere
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith(_LOCAL_ENDINGS)


def _host(home: Home, provider: str) -> str | None:
    table = home.setting("model_providers", provider)
    address = table.get("base_url") if isinstance(table, dict) else None
    if provider == _DEFAULT:
        address = address or home.config.get("openai_base_url")
    try:
        return urlsplit(str(address or "")).hostname
    except ValueError:
        return None
