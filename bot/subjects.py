"""The subjects and plug-ins that this program has."""

from functools import cache

from gateway.registry import Registry

PACKAGES = (
    "gateway.subjects.general",
    "gateway.subjects.plugins",
    "gateway.subjects.skills",
    "gateway.subjects.mcp_servers",
    "gateway.subjects.spaces",
    "gateway.subjects.habits",
    "gateway.subjects.trips",
    "gateway.subjects.planning",
    "gateway.subjects.memory",
    "gateway.subjects.settings",
    "gateway.subjects.observer",
    "gateway.subjects.briefs",
    "gateway.subjects.routines",
    "gateway.subjects.mail",
    "gateway.subjects.reminders",
    "gateway.subjects.files",
    "gateway.subjects.links",
    "gateway.subjects.notes",
    "gateway.subjects.people",
    "gateway.subjects.tasks",
    "gateway.subjects.accounts",
    "gateway.subjects.calendar",
    "gateway.subjects.agenda",
    "gateway.subjects.items",
    "gateway.subjects.search",
    "gateway.subjects.history",
    "gateway.subjects.members",
)
"""Where two sentences fit a message equally well, the earlier subject's wins."""


PLUGINS = {
    "weather": "plugins.weather",
    "feeds": "plugins.feeds",
    "quotes": "plugins.quotes",
    "github": "plugins.github",
    "linear": "plugins.linear",
    "ntfy": "plugins.ntfy",
    "browser": "plugins.browser",
    "coding": "plugins.coding.plugin",
}
"""The modules of the built-in plug-ins, which are imported on need."""


@cache
def registry() -> Registry:
    return Registry(PACKAGES)
