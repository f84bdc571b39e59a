"""Each user's switches, settings, secrets and tokens for plug-ins."""

from collections.abc import Mapping

from connectors.keyring import Keyring
from connectors.services import ProviderError
from gateway.plugins.catalog import Loaded, Source
from store.accounts import tokens, users
from store.db.scope import Scope
from store.errors import ActionError
from store.messages.wording import join_words
from store.records import plugin_entries
from store.records.plugin_entries import PluginEntry

_TOKEN = "(token)"
_LONGEST_VALUE = 2000


def is_owner(scope: Scope) -> bool:
    return users.get(scope.connection, scope.user_id).is_owner


def switched_on(scope: Scope, sources: Mapping[str, Source]) -> list[str]:
    """List the plug-ins that are on. Those that the owner has installed begin so, for the owner."""
    chosen = plugin_entries.switches(scope)
    return [name for name, one in sources.items() if chosen.get(name, one.origin != "built in" and is_owner(scope))]


def may_use(scope: Scope, loaded: Loaded) -> bool:
    return not loaded.declared.owner_only or is_owner(scope)


def switch(scope: Scope, name: str, *, on: bool) -> None:
    plugin_entries.put(scope, PluginEntry(plugin=name, section="switch", value=on))


def _opened(keyring: Keyring, sealed: object) -> str:
    """Decrypt a secret. One that was saved under another key counts as not set."""
    try:
        return str(keyring.decrypt(str(sealed))["value"]) if sealed else ""
    except (ProviderError, KeyError):
        return ""


def values(scope: Scope, keyring: Keyring, loaded: Loaded) -> dict[str, str]:
    plain, sealed = (plugin_entries.values(scope, loaded.name, section) for section in ("setting", "secret"))
    return {
        name: (_opened(keyring, sealed.get(name)) if setting.secret else str(plain.get(name) or "")) or setting.default
        for name, setting in loaded.declared.settings.items()
    }


def missing(loaded: Loaded, settings: Mapping[str, str]) -> str | None:
    """Say how to give the first required setting that has no value."""
    for name, setting in loaded.declared.settings.items():
        if setting.required and not settings[name]:
            return f"{loaded.title} needs its {name}. {setting.about} Send: /plugins {loaded.name} {name} …"
    return None


def set_value(scope: Scope, keyring: Keyring, loaded: Loaded, *, name: str, value: str) -> None:
    """Set a setting, or with no value put it back to its default."""
    settings = loaded.declared.settings
    if (setting := settings.get(name)) is None:
        raise ActionError(f"{loaded.title} has no such setting. It has {join_words(settings) if settings else 'none'}.")
    value = next((choice for choice in setting.choices if choice.casefold() == value.casefold()), value)
    if value and setting.choices and value not in setting.choices:
        raise ActionError(f"{loaded.title}'s {name} can be {join_words(setting.choices, 'or')}.")
    if len(value) > _LONGEST_VALUE:
        raise ActionError(f"A setting can be {_LONGEST_VALUE:,} characters at most.")
    section: plugin_entries.Section = "secret" if setting.secret else "setting"
    if value:
        stored = keyring.encrypt({"value": value}) if setting.secret else value
        plugin_entries.put(scope, PluginEntry(plugin=loaded.name, section=section, key=name, value=stored))
    else:
        plugin_entries.delete(scope, loaded.name, section, name)
    plugin_entries.wake(scope, loaded.name)


def current_token(scope: Scope, keyring: Keyring, name: str) -> str:
    return _opened(keyring, plugin_entries.values(scope, name, "secret").get(_TOKEN))


def token(scope: Scope, keyring: Keyring, name: str, *, is_renewed: bool = False) -> str:
    """Return the token for a plug-in's routes, making it on first use. Renewing it ends the old one."""
    existing = current_token(scope, keyring, name)
    if not is_renewed and tokens.user_id_for(scope.connection, "plugin", existing, scope.now):  # A restore ends it.
        return existing
    tokens.redeem(scope.connection, "plugin", existing, scope.now)
    new = tokens.issue(scope, "plugin")
    plugin_entries.put(
        scope, PluginEntry(plugin=name, section="secret", key=_TOKEN, value=keyring.encrypt({"value": new}))
    )
    return new
