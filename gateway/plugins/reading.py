"""Reads a message as a plug-in's command or sentence. What we read exactly by ourselves is never offered to one."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain

from gateway.language import commands, keywords
from gateway.language.intents import Intent, explanation
from gateway.language.reading import Reading
from gateway.language.text import Text
from gateway.plugins.arguments import ArgumentError, Signature
from gateway.plugins.catalog import Loaded
from gateway.plugins.host import PluginHost
from store.messages.wording import Local

_WAIT_SECONDS = 2.0
"""How long after a plug-in began to load a message still waits for it."""
_LAST_RESORTS = ("search.answer", "search.find", "general.unsure")


def with_plugins(host: PluginHost, user_id: int, raw: str, ours: Reading, local: Local) -> Reading:
    first, command = ours.intents[0], commands.split(raw)
    is_exact = not (first.loose or first.fallback or first.doubts or first.action == "general.unsure")
    is_exact &= first.action != "reminders.create" or bool({"when", "anchor"} & first.arguments.keys())  # "Ping me if…"
    if command and any(known.name == command[0] for known, _ in host.registry.phrasebook.commands):
        return ours
    if command:
        intent = _read_command(host, user_id, *command, local=local)
        return replace(ours, intents=(intent,), when=None) if intent else ours
    if is_exact:
        return ours
    text, active = Text(raw, local), host.active(user_id, _WAIT_SECONDS)
    for loaded in active:
        if intent := _read_sentence(loaded, text):
            fallback, several = (
                (None, ours.intents) if ours.intents[1:] else (replace(first, otherwise=()), first.otherwise)
            )
            return replace(ours, intents=(replace(intent, fallback=fallback, otherwise=several, tentative=True),))
    if ours.intents[1:] or _ahead_of_last_resort(first, first) is None:
        return ours
    guess = next(filter(None, (_read_sentence(loaded, text, with_guesses=True) for loaded in active)), None)
    for loaded in () if guess else _built_in_but_off(host, active):
        if guess is None and (intent := _read_sentence(loaded, text, with_guesses=True)):
            guess = _offering(intent)
    return (
        replace(ours, intents=(_ahead_of_last_resort(first, replace(guess, loose=True, tentative=True)) or first,))
        if guess
        else ours
    )


def _built_in_but_off(host: PluginHost, active: list[Loaded]) -> list[Loaded]:
    """Load those that are offered to someone who asks for what they do."""
    on = {loaded.name for loaded in active}
    names = (name for name, source in host.catalog.sources().items() if source.origin == "built in" and name not in on)
    return [loaded for loaded in host.catalog.load_all(names) if not loaded.declared.owner_only]


def _intent(loaded: Loaded, action: str, arguments: dict[str, str]) -> Intent:
    name = "plugins.ask" if loaded.declared.actions[action].read_only else "plugins.run"
    return Intent(name, {"plugin": loaded.name, "action": action, "arguments": arguments})


def _offering(intent: Intent) -> Intent:
    return Intent("plugins.offer", intent.arguments, "general", guessed_as=("general", "none"))


def _ahead_of_last_resort(reading: Intent, guess: Intent) -> Intent | None:
    """Put a guess ahead of a reading's last resorts, if it has any."""
    if reading.action in _LAST_RESORTS:
        return replace(guess, fallback=reading)
    fallback = reading.fallback and _ahead_of_last_resort(reading.fallback, guess)
    return replace(reading, fallback=fallback) if fallback else None


def _read_sentence(loaded: Loaded, text: Text, *, with_guesses: bool = False) -> Intent | None:
    for action, slots in chain(loaded.templates.matches(text), loaded.guesses.matches(text) if with_guesses else ()):
        signature = loaded.signatures[action]
        with suppress(ArgumentError):
            signature.read(slots, text.local)
            for name in (name for name in signature.coming_days if name not in slots):
                with suppress(ArgumentError):
                    slots = _with_days_named(signature, slots, name, text=text)
            return _intent(loaded, action, slots)
    return None


def _with_days_named(signature: Signature, slots: dict[str, str], name: str, *, text: Text) -> dict[str, str]:
    """Give an argument that the sentence leaves out the time that the message names anywhere."""
    filled = slots | {name: " ".join(map(text.as_typed, keywords.time_in(text, spans=True)[1]))}
    signature.read(filled, text.local)
    return filled


def _read_command(host: PluginHost, user_id: int, name: str, rest: str, *, local: Local) -> Intent | None:
    """Read a command as one of the plug-in's sentences, as "/weather in Rome tomorrow" is, or else as its argument."""
    active = host.active(user_id, _WAIT_SECONDS)
    namesakes = [host.catalog.load(name)] if name in host.catalog.sources() else []
    setting, _, value = rest.partition(" ")
    if value and any(setting.lower() in loaded.declared.settings for loaded in namesakes):  # "/github token …"
        return Intent("plugins.set", {"plugin": name, "setting": setting, "value": value})
    for loaded in (*namesakes, *active, *_built_in_but_off(host, active)):
        for action in (action for action, declared in loaded.declared.actions.items() if declared.command == name):
            sentence = _read_sentence(loaded, Text(f"{name} {rest}", local)) if rest else None
            first_argument = dict.fromkeys(loaded.signatures[action].names[:1] if rest else (), rest)
            return sentence or _intent(loaded, action, first_argument)
    for loaded in namesakes:
        broken = explanation(f"The {name} plug-in is not working. {loaded.problem}")
        return broken if loaded.problem else Intent("plugins.show", {"plugin": name})
    return None
