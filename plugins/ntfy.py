"""Sends through ntfy the notices that Telegram is not taking."""

from secondbrain import Context, Plugin, PluginError, Setting

plugin = Plugin(
    "ntfy",
    "While Telegram is down, your reminders and notices also go to the ntfy app. Its server can read them.",
    settings=[
        Setting("topic", "Anyone who knows it can read it, so make it long and random.", required=True, secret=True),
        Setting("token", "An access token, if the topic is protected.", secret=True),
        Setting("url", "For a server of your own.", default="https://ntfy.sh"),
    ],
)

_MOST_BYTES = 3900
"""Past 4,096 bytes, ntfy turns a message into an attachment."""


@plugin.channel
def send(context: Context, title: str, text: str) -> None:
    token, content = context.settings["token"], text.encode()
    message = text if len(content) <= _MOST_BYTES else f"{content[:_MOST_BYTES].decode(errors='ignore')}…"
    response = context.request(
        "POST",
        context.settings["url"].rstrip("/") + "/",
        headers={"Authorization": f"Bearer {token}"} if token else None,
        json={"topic": context.settings["topic"], "title": title[:200], "message": message},
    )
    if response.status in (401, 403):
        raise PluginError("The server refuses that topic. Set its access token: /plugins ntfy token …")
    if response.status != 200:
        raise PluginError(f"The server answers HTTP {response.status}. A topic is up to 64 letters, digits, - and _.")


@plugin.action(command="ntfy", read_only=True)
def try_it(context: Context) -> str:
    """Send a test."""
    send(context, "Second Brain", "This is how I will reach you while Telegram is down.")
    return "ntfy has taken a test message. It should be on your phone."
