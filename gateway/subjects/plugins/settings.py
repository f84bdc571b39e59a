"""/plugins: what there is, the switches and the settings."""

import re
from dataclasses import replace

from gateway.base import Arguments, Call, NoArguments, NoMatchError, Reply, say
from gateway.language.commands import Command
from gateway.plugins import actions, preferences
from gateway.plugins.actions import Request
from gateway.plugins.catalog import Loaded
from gateway.registry import action, query
from store.db import tables
from store.errors import ActionError
from store.messages.model import Incoming, heading
from store.messages.wording import join_dotted
from store.queues import inbox
from store.records import plugin_entries
from store.records.base import Shape

_NAME = r"(?P<plugin>\S+)"


def _commands(*patterns: str) -> tuple[Command, ...]:
    """Take /plugin too, or a secret that follows it would be read, and kept, as a sentence."""
    return tuple(Command(name, pattern=pattern) for name in ("plugins", "plugin") for pattern in patterns)


def _describe(call: Call, loaded: Loaded) -> Shape:
    host, scope = call.site.plugins, call.scope
    assert host is not None
    values, is_on = preferences.values(scope, host.keyring, loaded), loaded.name in host.switched_on(scope)
    faults = plugin_entries.values(scope, loaded.name, "problem").values() if is_on else ()
    missing = preferences.missing(loaded, values) if is_on else None
    source = host.catalog.sources().get(loaded.name)
    return {
        "name": loaded.name,
        "title": loaded.title,
        "about": loaded.declared.about,
        "origin": source.origin if source else "",
        "on": is_on,
        "is_broken": loaded.problem is not None,
        "problems": list(dict.fromkeys(filter(None, (loaded.problem, missing, *map(str, faults))))),
        "commands": [f"/{one.command}" for one in loaded.declared.actions.values() if one.command],
        "settings": [
            {"name": name, "about": one.about, "choices": list(one.choices), "secret": one.secret}
            | {"value": "" if one.secret else values[name], "is_set": bool(values[name])}
            for name, one in loaded.declared.settings.items()
        ],
    }


@query("plugins.get")
def get(call: Call, _: NoArguments) -> Shape:
    """Describe each plug-in that the user may use. Only the owner is shown those that are broken."""
    every = actions.outside_transaction(call, ("all",), lambda host: host.catalog.load_all(host.catalog.sources()))
    is_owner = preferences.is_owner(call.scope)
    return {
        "items": [_describe(call, one) for one in every if is_owner or not (one.problem or one.declared.owner_only)]
    }


def _line(plugin: Shape) -> str:
    state = "broken" if plugin["is_broken"] else "on" if plugin["on"] else "off"
    icon = "⚠️" if plugin["problems"] else "✅" if plugin["on"] else "▫️"
    return join_dotted(f"{icon} {plugin['title']}", state, " ".join(plugin["commands"]) if plugin["on"] else None)


@action(
    "plugins.list",
    "read",
    commands=(Command("plugins", (12, "Weather, feeds and more"), pattern=""), Command("plugin", pattern="")),
)
def list_(call: Call, _: NoArguments) -> Reply:
    """List the plug-ins, each with a switch."""
    plugins = get(call).data["items"]
    lines = (line for one in plugins for line in (_line(one), *(one["problems"] or [one["about"]])))
    offers = (
        switch.offer(f"Turn {'off' if one['on'] else 'on'} {one['title']}", plugin=one["name"], on=not one["on"])
        for one in plugins
        if one["on"] or not one["is_broken"]
    )
    hint = "For one's settings: /plugins weather"
    return replace(say(heading("Plug-ins"), *lines, "", hint, offers=tuple(offers)), outside=True)


class Named(Arguments):
    plugin: str


def _name(call: Call, said: str) -> str:
    assert call.site.plugins is not None
    if (name := re.sub(r"\W+", "_", said.lower())) not in call.site.plugins.catalog.sources():
        raise ActionError("There is no plug-in by that name. /plugins lists them.")
    return name


class Switch(Named):
    on: bool
    then: Request | None = None
    """What the user had asked for while it was off."""


@action(
    "plugins.switch",
    "write",
    on_page=True,
    commands=_commands(rf"{_NAME}\s+(?P<on>(?i:on|off))", rf"(?P<on>(?i:on|off))\s+{_NAME}"),
)
def switch(call: Call, args: Switch) -> Reply:
    """Switch a plug-in on or off for this user. Its records and settings stay."""
    name = _name(call, args.plugin)
    if not args.on:
        preferences.switch(call.scope, name, on=False)
        return say(f"🔌 The {name} plug-in is off. What it saved stays.")
    loaded = actions.load(call, name)
    preferences.switch(call.scope, name, on=True)
    plugin = _describe(call, loaded)
    if args.then is None or plugin["problems"]:
        return say(f"🔌 {loaded.title} is on. {plugin['about']}", *plugin["problems"])
    try:
        answer = actions.run(call, loaded, args.then)
    except NoMatchError as declined:
        answer = declined.reply
    return replace(answer, lines=(f"🔌 {loaded.title} is on.", *answer.lines))


@action("plugins.show", "read", commands=_commands(_NAME))
def show(call: Call, args: Named) -> Reply:
    """Show a plug-in's settings."""
    plugin = _describe(call, actions.load(call, _name(call, args.plugin)))
    name, lines = plugin["name"], [plugin["about"], *plugin["problems"]]
    for setting in plugin["settings"]:
        value = (setting["value"] or "set") if setting["is_set"] else "not set"
        lines.append(f"• {setting['name']}: {value}. {setting['about']}")
    lines += [
        f"To change one: /plugins {name} {one['name']} VALUE. With no value it is reset."
        for one in plugin["settings"][:1]
    ]
    button = switch.offer("Turn off" if plugin["on"] else "Turn on", plugin=name, on=not plugin["on"])
    return replace(say(heading(_line(plugin)), *lines, offers=(button,)), outside=True)


class Set(Named):
    setting: str
    value: str = ""


@action(
    "plugins.set",
    "write",
    on_page=True,
    commands=_commands(rf"{_NAME}\s+(?P<setting>[^\s=:]+)[\s=:]*(?P<value>.*)"),
)
def set_(call: Call, args: Set) -> Reply:
    """Change one of a plug-in's settings. A message that holds a secret, or may, is not kept."""
    assert call.site.plugins is not None
    if call.scope.speaker_id and _blank_message(call):
        return say("That is for our private chat. If it holds a secret, delete your message and get a new one.")
    name = args.setting.lower()
    try:
        loaded = actions.load(call, _name(call, args.plugin))
        preferences.set_value(call.scope, call.site.plugins.keyring, loaded, name=name, value=args.value.strip())
    except ActionError as error:
        if not _blank_message(call):
            raise
        return say(str(error))
    is_secret = loaded.declared.settings[name].secret
    if is_secret:
        _blank_message(call)
    value = "reset" if not args.value else "set, and kept encrypted" if is_secret else args.value.strip()
    advice = "You can delete your message now." if is_secret and args.value and call.channel == "telegram" else None
    is_on = loaded.name in call.site.plugins.switched_on(call.scope)
    offers = (
        () if is_on else (switch.offer(f"Turn on {loaded.title}", once=True, typed="yes", plugin=loaded.name, on=True),)
    )
    receipt = f"🔌 {loaded.title} · {name}: {value}"
    return replace(say(receipt, advice, offers=offers), did_write=True, data={"receipt": receipt})


def _blank_message(call: Call) -> bool:
    """Take the words out of the message under way. Return False if it has none, as a form's has not."""
    asked = inbox.original_message(call.scope, call.scope.turn or 0)
    if asked is None or asked.kind == "press":
        return False
    blank = Incoming(text="/plugins (a setting, not kept)", sent_at=asked.sent_at, message_id=asked.message_id)
    call.scope.update_rows(tables.inbox, {"id": call.scope.turn}, incoming=blank)
    return True
