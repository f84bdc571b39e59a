"""The API for plug-ins, which docs/plugins.md explains.

The names in `__all__`, and `secondbrain.testing.Conversation`, keep working in later releases. All else is private.
"""

from secondbrain._context import CommandContext, Context
from secondbrain._plugin import Detector, Plugin, Setting
from secondbrain._values import Button, Days, Finding, PastDays, PluginError, Reply, Response, UnavailableError

__all__ = [
    "Button",
    "CommandContext",
    "Context",
    "Days",
    "Detector",
    "Finding",
    "PastDays",
    "Plugin",
    "PluginError",
    "Reply",
    "Response",
    "Setting",
    "UnavailableError",
]
