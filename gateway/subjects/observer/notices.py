"""Questions about what the assistant sent by itself, and asking for less of it."""

from gateway.base import Arguments, Call, Reply, say
from gateway.references.choices import describe_hit
from gateway.references.resolve import RecordHit
from gateway.registry import action
from gateway.subjects.observer import actions
from routines import kinds
from store.changelog import changes, history
from store.errors import ActionError
from store.messages import notices
from store.messages.model import Offer
from store.messages.notices import Notice
from store.records import routines
from store.records.events import Event
from store.records.routines import Routine, RoutinePatch
from store.spaces import invitations

_MAX_SHOWN = 8


class NoticeKey(Arguments):
    key: str | None = None
    """Left out, the notice that was replied to, or the last."""


def _notice(call: Call, args: NoticeKey) -> Notice:
    notice = notices.get(call.scope, args.key) if args.key else call.last_notice()
    if notice is None:
        raise ActionError("I can't tell which message you mean. Reply to it, or see /routines for all that I send.")
    return notice


def _records_behind(call: Call, notice: Notice) -> list[RecordHit]:
    refs = [proof.ref for proof in notice.grounds.proofs] if notice.grounds else []
    loaded = ((changes.get_by_ref(call.scope, ref), ref) for ref in (refs or notice.message.about)[:_MAX_SHOWN])
    return [RecordHit(record, ref.occurrence) for record, ref in loaded if record]


@action("notices.why", "read")
def why(call: Call, args: NoticeKey) -> Reply:
    """Say why a notice was sent, and show the records that it rested on as they are now."""
    notice = _notice(call, args)
    hits, grounds = _records_behind(call, notice), notice.grounds
    created_at = next((entry.at for hit in hits[:1] for entry in history.for_record(call.scope, hit.ref)), None)
    if grounds:
        routine = changes.get(call.scope, Routine, grounds.routine_id) if grounds.routine_id else None
        reason = f"{routine.name}: {grounds.why}" if routine and routine.name not in grounds.why else grounds.why
    elif created_at:
        reason = f"Its time had come. You set it {call.local.when(created_at)}."
    elif notice.source == "system":
        reason = "It was about how I am running."
    else:
        reason = "You had set it, and its time had come."
    can_mute = grounds and (grounds.detector or grounds.routine_id)
    offers = (mute.offer("Less of this", key=notice.message.notice),) if can_mute else ()
    lines = (reason, *(describe_hit(hit, call.local) for hit in hits))
    return Reply(lines, offers, tuple(hit.ref for hit in hits))


@action("notices.mute", "write")
def mute(call: Call, args: NoticeKey) -> Reply:
    """Stop notices like this one: switch off its detector, or pause its routine."""
    notice = _notice(call, args)
    grounds = notice.grounds
    if grounds and notice.source == invitations.SOURCE:
        return call.actions["spaces.digest"](call, on=False)
    if grounds and grounds.detector:
        return actions.switch(call, detector=grounds.detector, on=False)
    if (notice.message.notice or "").startswith("plugin:"):
        off = Offer("Turn it off", "plugins.switch", {"plugin": notice.source, "on": False}, once=True, typed=("yes",))
        return say(f"That came from the {notice.source} plug-in. Nothing has changed yet.", offers=(off,))
    if grounds and grounds.routine_id:
        sender = call.record(Routine, grounds.routine_id)
        capability = kinds.get(sender.capability)
        # A plain routine for meetings would take over from a scoped one.
        running = changes.find(call.scope, Routine, capability=sender.capability, enabled=True)
        unscoped = [routine for routine in running if routine.topic is None and routine != sender]
        to_pause = [sender, *unscoped] if capability.timing == "meetings" else [sender]
        paused = [routines.update(call.scope, routine, RoutinePatch(enabled=False), capability) for routine in to_pause]
        lines = (routine.describe(call.local) for routine in paused)
        return say("🔕 No more of those. /routines brings them back.", *lines, about=(paused[0],))
    for record in (hit.record for hit in _records_behind(call, notice)[:1]):
        if isinstance(record, Event):
            no_alert = {"alert_minutes": -1}
            for_this = Offer("No alert for this event", "events.update", {"id": record.id, "which": "all", **no_alert})
            offers = (for_this, Offer("None for new events", "settings.set_events", no_alert))
            return say("That was an event's alert. Nothing has changed yet:", offers=offers, about=(record,))
        stop = Offer("Stop it", f"{record.KIND}.delete", {"id": record.id}, once=True, typed=("yes", "stop"))
        line = record.describe(call.local)
        return say("You set that yourself, so I've left it.", line, offers=(stop,), about=(record,))
    return say("That one comes only once, so there is nothing to mute.")
