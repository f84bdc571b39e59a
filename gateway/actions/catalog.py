"""Every action, by name."""

from collections.abc import Mapping
from typing import Any

from gateway.actions import (
    accounts,
    agenda,
    approvals,
    briefs,
    bulk,
    captures,
    endings,
    entities,
    events,
    general,
    history,
    items,
    journal,
    lessons,
    links,
    lists,
    mails,
    members,
    notes,
    notices,
    observer,
    occurrences,
    people,
    predictions,
    reminders,
    rewording,
    routines,
    search,
    sending,
    settings,
    tasks,
    usage,
)
from gateway.actions.declaring import Action

_SUBJECTS = (
    *(reminders, occurrences, tasks, lists, events, agenda, notes, people, links, settings),
    *(routines, briefs, notices, observer, usage, approvals, mails, sending),
    *(captures, entities, journal, lessons, predictions, members),
    *(items, rewording, endings, bulk, search, history, accounts, general),
)

ACTIONS: Mapping[str, Action[Any]] = {
    declared.name: declared
    for subject in _SUBJECTS
    for declared in vars(subject).values()
    if isinstance(declared, Action)
}
