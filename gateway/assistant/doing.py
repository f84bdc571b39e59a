"""Carries out a model's tool calls, or holds them for a tap, and keeps account of what really happened."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from connectors.models.talk import Json, ToolCall, as_data
from gateway.actions.declaring import Action, Call, Missing, Refusal, Reply
from gateway.actions.describing import describe_hit, in_full
from gateway.actions.finding import Hit
from gateway.assistant import prompt, tools
from gateway.assistant.tools import Mistake
from routines.lines import describe
from store import changes, history, outside
from store.messages import Offer
from store.records import Brief, Note, Ref

APPROVAL_LASTS = timedelta(hours=1)
_FREE_DELETIONS = 3
_MOST_PROPOSALS = 20
_LONGEST_RESULT = 4000
_FEW = 3


@dataclass(frozen=True)
class Proposal:
    lines: tuple[str, ...]
    """Exactly what it would do."""
    action: str
    arguments: Json

    def offer(self, label: str) -> Offer:
        return Offer(label, self.action, self.arguments, alone=True, lasts=APPROVAL_LASTS)


@dataclass
class Ledger:
    has_read_outside: bool = False
    receipts: list[Reply] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    unmended: set[str] = field(default_factory=set)
    """The writing tools whose last call failed."""
    made: dict[str, str] = field(default_factory=dict)
    """Each write so far with its result, so that a model which repeats itself does not do it twice."""
    deletions: int = 0


def run(call: Call, ledger: Ledger, called: ToolCall) -> str:
    """Gives the result for the model, or raises Mistake having changed nothing."""
    action = tools.offered(call.actions).get(called.name)
    if action is None:
        raise Mistake(f"There is no tool called {called.name[:64]}. Use find_tools.")
    if action.effect == "read":
        return _read(call, ledger, action, tools.exact(call, action, tools.given(called)))
    ledger.unmended.add(action.name)
    arguments = tools.exact(call, action, tools.given(called))
    key = f"{action.name} {sorted(arguments.items())}"
    if key not in ledger.made:
        ledger.made[key] = (_propose if _needs_a_tap(ledger, action) else _write)(call, ledger, action, arguments)
    ledger.unmended.discard(action.name)
    return ledger.made[key]


def _needs_a_tap(ledger: Ledger, action: Action[Any]) -> bool:
    is_sweeping = action.name == "items.delete_many" or (
        action.name.endswith(".delete") and ledger.deletions >= _FREE_DELETIONS
    )
    return ledger.has_read_outside or action.effect == "outbound" or is_sweeping


def _attempt(call: Call, action: Action[Any], arguments: Json) -> Reply:
    try:
        with call.scope.connection.begin_nested():
            reply = action(call, **arguments)
    except Refusal as refusal:
        raise Mistake(_safe(call, str(refusal), arguments, action)) from None
    except Missing as missing:
        return missing.reply
    except (ArithmeticError, LookupError, ValueError):
        raise Mistake("Those arguments are out of range.") from None
    finally:
        call.scope.preferences_changed()
    return reply


def _safe(call: Call, text: str, arguments: Json, action: Action[Any]) -> str:
    """An error may quote its record, and must not be a way for outside text to come in unmarked."""
    ref = Ref(kind=action.topic, id=arguments.get("id") or 0)
    return "That can't be done to this record." if outside.among(call.scope, [ref]) else text


def _read(call: Call, ledger: Ledger, action: Action[Any], arguments: Json) -> str:
    reply = _attempt(call, action, arguments)
    refs = [ref for ref in reply.about if changes.follow(call.scope, ref)]
    listed = [_described(call, ref, in_full_=len(refs) <= _FEW) for ref in refs]
    # A list's own lines say no more than its records do. Any other answer is worth having as it stands.
    is_a_list = len(refs) > 1 and action.accepts("offset")
    more = ["There are more: give an offset."] if any(offer.label == "More" for offer in reply.offers) else []
    text = "\n".join([reply.text.partition("\n")[0] if is_a_list else reply.text, *listed, *more])
    return _marked(call, ledger, text, reply.about, is_outside=reply.brief is not None)


def _described(call: Call, ref: Ref, *, in_full_: bool) -> str:
    record = changes.follow(call.scope, ref)
    assert record is not None
    if ref.occurrence or not (in_full_ or isinstance(record, Note)) or isinstance(record, Brief):
        words = describe_hit(Hit(record, ref.occurrence), call.local)
    else:
        words = " / ".join(in_full(call, record))[: _LONGEST_RESULT if in_full_ else 300]
    return f"{prompt.name_of(call, ref)} {words}"


def _marked(call: Call, ledger: Ledger, text: str, about: tuple[Ref, ...], *, is_outside: bool = False) -> str:
    text = text if len(text) <= _LONGEST_RESULT else f"{text[:_LONGEST_RESULT]}… (cut short)"
    if is_outside or outside.among(call.scope, about):
        ledger.has_read_outside = True
        return as_data(text)
    return text


def _changing(call: Call, action: Action[Any], arguments: Json) -> tuple[Reply, list[history.Entry]]:
    before = changes.sequence(call.scope)
    reply = _attempt(call, action, arguments)
    made = history.since(call.scope, before)
    if not made and (reply.asking or reply.offers or not reply.about) and action.effect != "outbound":
        raise Mistake(f"Nothing was changed. {_safe(call, reply.text.partition(chr(10))[0], arguments, action)}")
    return reply, made


def _write(call: Call, ledger: Ledger, action: Action[Any], arguments: Json) -> str:
    reply, made = _changing(call, action, arguments)
    if not made:
        return "It was like that already, so nothing has changed."
    ledger.deletions += action.name.endswith(".delete")
    ledger.receipts.append(replace(reply, about=reply.about or tuple(entry.ref for entry in made[:1])))
    refs = [ref for ref in reply.about if changes.follow(call.scope, ref)]
    foreign = outside.among(call.scope, refs)
    listed = (prompt.name_of(call, ref) if ref in foreign else _described(call, ref, in_full_=False) for ref in refs)
    return "\n".join(("Done.", *listed))


def _propose(call: Call, ledger: Ledger, action: Action[Any], arguments: Json) -> str:
    """It is tried and taken back, so that what the user is shown is what the tap will do."""
    if len(ledger.proposals) >= _MOST_PROPOSALS:
        raise Mistake("Too many changes are waiting for the user. Stop here.")
    with call.scope.connection.begin_nested() as trial:
        reply, made = _changing(call, action, arguments)
        lines = (
            [reply.text] if action.effect == "outbound" else [line for one in made for line in _would(call, one, reply)]
        )
        trial.rollback()
    call.scope.preferences_changed()
    if not lines:
        return "It is like that already, so there is nothing to change."
    ledger.proposals.append(Proposal(tuple(lines), action.name, arguments))
    return "Not done. The user will be shown this change with a button to approve it. Don't call it again."


def _would(call: Call, entry: history.Entry, reply: Reply) -> list[str]:
    if entry.after is None:
        return [f"Delete {describe(entry.before, call.local)}"] if entry.before else []
    first, *rest = in_full(call, entry.after)
    if entry.before is None:
        return [f"Add {first}", *rest]
    was = in_full(call, entry.before)
    # What one line does not show, such as one occurrence or a setting, the action's own words do.
    now = [first, *rest] if [first, *rest] != was else reply.text.split("\n")
    return [f"Change {was[0]}", f"to {now[0]}", *now[1:]]
