"""Greetings, help, and what to say to a message that asks for nothing we can do."""

from typing import Literal

from gateway.actions.declaring import Arguments, Call, Nothing, Reply, action, say
from gateway.actions.settings import zone_line
from gateway.language.commands import MENU
from gateway.language.times.when import When
from store.messages import Offer, heading

_TO_TRY = (
    "• remind me to call the dentist tomorrow at 3pm",
    "• add task send the tax forms by Friday",
    "• what's on today?",
)
_OPENINGS = {
    "unclear": "I didn't catch what you'd like me to do, so I haven't saved anything.",
    "empty": "That message was empty.",
    "attachment": "I can only read text, so I haven't saved that.",
    "forward": "That's someone else's message, so I won't act on what it says. I haven't saved anything.",
}


@action("general.greet", "none")
def greet(call: Call, _: Nothing) -> Reply:
    """Welcome a new user."""
    return say(
        "👋 Hello! I'm your Second Brain. I keep your reminders and tasks, and send you a brief each morning.",
        "",
        f"Your time zone is {zone_line(call.local)}. If that's wrong, tell me where you are: “I'm in Mumbai”.",
        "",
        heading("Three things to try"),
        *_TO_TRY,
    )


@action("general.help", "none")
def help_(_call: Call, _: Nothing) -> Reply:
    """Say what the assistant can do."""
    return say(
        "Write to me as you would to a person.",
        "",
        heading("Reminders"),
        "• remind me in 20 minutes to check the oven",
        "• remind me every weekday at 9:15 to fill in my timesheet",
        "• when one arrives: done, snooze 1 hour, or stop this",
        "",
        heading("Tasks"),
        "• add task send the tax forms by Friday",
        "• move the tax forms to Monday",
        "• mark the tax forms as done",
        "",
        heading("Your day"),
        "• what's on tomorrow?",
        "• message me when I have something due tomorrow",
        "• send my morning brief at 6:45",
        "• I'm in Mumbai",
        "",
        " ".join(f"/{name}" for name in MENU if name != "help"),
    )


@action("general.hello", "none")
def hello(_call: Call, _: Nothing) -> Reply:
    """Answer a greeting."""
    return say("Hello! Tell me something to remember, or ask “what's on today?”")


@action("general.acknowledge", "none")
def acknowledge(_call: Call, _: Nothing) -> Reply:
    """Answer thanks."""
    return say("👍")


@action("general.never_mind", "none")
def never_mind(_call: Call, _: Nothing) -> Reply:
    """Drop the pending question, if there is one."""
    return say("OK, nothing has changed.")


class Explain(Arguments):
    text: str


@action("general.explain", "none")
def explain(_call: Call, given: Explain) -> Reply:
    """Say why something was not done."""
    return say(given.text)


class Unsure(Arguments):
    why: Literal["unclear", "empty", "attachment", "forward"] = "unclear"
    title: str | None = None
    when: When | None = None


@action("general.unsure", "none")
def unsure(_call: Call, given: Unsure) -> Reply:
    """Offer the likely readings of a message that was not understood."""
    if given.title is None:
        return say(f"{_OPENINGS[given.why]} You could try:", *_TO_TRY)
    errand = given.model_dump(mode="json", include={"title", "when"})
    offers = (
        Offer("Remind me", "reminders.create", errand, once=True),
        Offer("Add as a task", "tasks.create", errand, once=True),
    )
    return say(f"{_OPENINGS[given.why]} I can keep it for you, or /help shows what I understand.", offers=offers)
