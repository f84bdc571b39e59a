"""Greetings, help, and what to say to a message that asks for nothing we can do."""

from dataclasses import replace
from typing import Literal
from zoneinfo import ZoneInfo

from gateway.base import Arguments, Call, NoArguments, Reply, say
from gateway.language import places
from gateway.language.commands import Command
from gateway.language.reading import read_as
from gateway.language.times.when import When
from gateway.registry import action
from gateway.subjects.settings.actions import describe_zone
from store.messages.model import Line, Offer, heading
from store.messages.wording import capitalize

_EXAMPLES = (
    "• remind me to call the dentist tomorrow at 3pm",
    "• add task send the tax forms by Friday",
    "• what's on today?",
)
_OPENINGS = {
    "unclear": "I didn't catch what you'd like me to do, so I haven't saved anything.",
    "question": "I have nothing saved that answers that, and I know only what you've told me.",
    "chat": "I see nothing there to save or change.",
    "foreign": "I read only English, so I haven't saved that; a model (SECONDBRAIN_MODEL) adds other languages.",
    "empty": "That message was empty.",
    "attachment": "I can't read that kind of message, so I haven't saved it.",
    "file": "I can't look inside that, and I haven't saved it.",
}


@action("general.greet", "none", commands=(Command("start"),))
def greet(call: Call, _: NoArguments) -> Reply:
    """Welcome a new user."""
    if call.scope.is_group:
        return call.actions["spaces.welcome"](call)
    reply = say(
        "👋 Hello! I'm your Second Brain. I keep your reminders, tasks, calendar and notes, and brief you daily.",
        "",
        f"Your time zone is {describe_zone(call.local)}. If that's wrong, tell me where you are: “I'm in Mumbai”.",
        "",
        heading("Three things to try"),
        *_EXAMPLES,
    )
    return replace(reply, asks_location=True)


class More(Arguments):
    lines: tuple[Line, ...]


@action("general.more", "none")
def more(_: Call, args: More) -> Reply:
    """Show the rest of a reply that was too long."""
    return Reply(args.lines, outside=True)


@action("general.help", "none", commands=(Command("help", (8, "What I can do")),))
def help_(call: Call, _: NoArguments) -> Reply:
    """Say what the assistant can do."""
    if call.scope.is_group:
        return call.actions["spaces.welcome"](call)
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
        "• add milk, eggs and bread to my shopping list",
        "",
        heading("Habits"),
        "• did I take my pill today?",
        "• ran 5k",
        "",
        heading("Calendar"),
        "• lunch with Priya on Thursday 1-2pm at Cafe Verde",
        "• remind me 30 minutes before lunch",
        "• when am I free tomorrow?",
        "",
        heading("Notes, people and links"),
        "• note: the spare key is under the blue pot #house",
        "• add contact Ana Ruiz 07700 900123",
        "• search spare key",
        "• where did I put the spare key?",
        "• what do I know about Ana?",
        "• or send me a voice note, a photo, a file or a link, or forward a message",
        "• send me the boiler receipt",
        "",
        heading("With others"),
        "• share my shopping list with Tom",
        "• remind Tom at 6 to move the car",
        "• put swimming on the family calendar, Tuesday at 4",
        "",
        heading("Plug-ins"),
        "• will it rain tomorrow?",
        "• follow https://example.com/feed",
        "• 100 dollars in euros",
        "",
        heading("Your day"),
        "• what's on tomorrow?",
        "• what should I do now? or, plan my day",
        "• I'll be in New York from Sunday to Thursday",
        "• message me when I have something due tomorrow",
        "• message me when anything mentions Harbor launch",
        "• create a review for Board prep every Friday at 4pm",
        "• brief me on my 2pm",
        "• send my morning brief at 6:45",
        "• after any message of mine: why did you send this? or, less of this",
        "• what did I do last tuesday?",
        "• when I say EOD I mean 6pm",
        "• I'm in Mumbai",
        "",
        " ".join(f"/{name}" for name in call.registry.phrasebook.menu if name != "help"),
        "/files /shared /skills /accounts /export /erase, and for the owner /invite /users",
    )


@action("general.hello", "none")
def hello(_call: Call, _: NoArguments) -> Reply:
    """Answer a greeting."""
    return say("Hello! Tell me something to remember, or ask “what's on today?”")


@action("general.acknowledge", "none")
def acknowledge(_call: Call, _: NoArguments) -> Reply:
    """Answer thanks."""
    return say("👍")


@action("general.never_mind", "none", commands=(Command("cancel"),))
def never_mind(_call: Call, _: NoArguments) -> Reply:
    """Drop the pending question, if there is one."""
    return say("OK, nothing has changed.")


class Explain(Arguments):
    text: str


@action("general.explain", "none")
def explain(_call: Call, args: Explain) -> Reply:
    """Say why something was not done."""
    return say(args.text)


class TellTime(Arguments):
    place: str | None = None


@action("general.time", "none")
def tell_time(call: Call, args: TellTime) -> Reply:
    """Say the time and date, here or in another place."""
    if args.place:
        zones = [place.zone for place in places.find(args.place)]
        if not (zones and zones[0]):
            return say(
                f"{capitalize(args.place)} has several times. Name a city."
                if zones
                else f"I don't know where “{args.place}” is."
            )
        there = replace(call.local, zone=ZoneInfo(zones[0]))
        return say(f"In {capitalize(args.place)} it is {there.clock(there.now)} on {there.date(there.today)}.")
    return say(f"Your time zone is {describe_zone(call.local)}.")


class Unsure(Arguments):
    why: Literal["unclear", "empty", "attachment", "file", "question", "chat", "foreign"] = "unclear"
    text: str | None = None
    title: str | None = None
    when: When | None = None
    likely: str | None = None
    """Unused. Stored buttons may hold it."""


@action("general.unsure", "none")
def unsure(call: Call, args: Unsure) -> Reply:
    """Offer to keep a message that asked for nothing, or was not understood."""
    shared = call.shared if call.shared and call.shared.file and not call.shared.text else None
    if args.text is None and shared is None:
        return say(f"{_OPENINGS[args.why]} You could try:", *_EXAMPLES)
    draft = args.model_dump(mode="json", include={"title", "when"})
    reminder, task = {**draft, "shared": shared}, {**draft, "title": args.title or (shared and shared.name)}
    note = {"text": args.text, "shared": shared}
    offers = {
        "reminders": Offer("Remind me", "reminders.create", reminder, once=True, typed=("remind", "reminder", "me")),
        "tasks": Offer("Add as a task", "tasks.create", task, once=True, typed=("task", "todo", "add")),
        "events": Offer("Add to calendar", "events.create", draft, once=True, typed=("event", "calendar", "add", "to")),
        "notes": Offer("Save as a note", "notes.create", note, once=True, typed=("note", "save")),
    }
    if len(lines := [line.strip(" -•*") for line in (args.text or "").split("\n") if line.strip(" -•*")]) > 1:
        titles = {"title": lines[0], "more": lines[1:]}
        offers["tasks"] = Offer(f"Add as {len(lines)} tasks", "tasks.create", titles, once=True)
    if args.why == "question":
        return say(f"{_OPENINGS[args.why]} /help shows what you can ask.", offers=(offers["notes"],))
    done = read_as("activity", args.text, call.as_sent) if args.text and args.why != "foreign" else {}
    log = {"name": done.get("name"), "text": done.get("text"), "at": done.get("at") and done["at"].isoformat()}
    logging = (Offer("Log it", "habits.log", log, once=True, typed=("log",)),) if done.get("name") else ()
    if args.why in ("chat", "foreign"):
        return say(_OPENINGS[args.why], offers=(offers["notes"], *logging))
    if args.when is None:
        del offers["events"]
    line = f"{_OPENINGS[args.why]} I can keep it for you, or /help shows what I understand."
    return say(line, offers=(*offers.values(), *logging))


@action("general.unchanged", "none")
def unchanged(_call: Call, _: NoArguments) -> Reply:
    """Answer a change that could not be made out."""
    line = "I'm not sure what you'd like changed, so nothing has. Try “move the dentist to Friday at 3”."
    return Reply((line,), is_guess=True)
