"""Every action, by name."""

from collections.abc import Mapping
from typing import Any

from gateway.actions import accounts, agenda, general, history, items, reminders, routines, settings, tasks
from gateway.actions.declaring import Action

ACTIONS: Mapping[str, Action[Any]] = {
    declared.name: declared
    for subject in (accounts, agenda, general, history, items, reminders, routines, settings, tasks)
    for declared in vars(subject).values()
    if isinstance(declared, Action)
}
