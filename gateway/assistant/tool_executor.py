"""Runs a model's tool calls, or holds them for a tap, and logs what really happened."""

from dataclasses import dataclass, field, replace
from typing import Any

from connectors.models.messages import Json, ToolCall, wrap_as_data
from gateway import execute
from gateway.assistant import prompt, tools
from gateway.assistant.tools import ToolCallError
from gateway.base import Call, NoMatchError, Reply
from gateway.references.choices import describe_hit
from gateway.references.resolve import RecordHit
from gateway.registry import Action
from gateway.subjects.history import approvals
from store import time_limit
from store.changelog import changes, history, outside
from store.errors import ActionError, TimeLimitError
from store.messages.model import Offer
from store.records.base import Ref
from store.records.briefs import Brief
from store.records.notes import Note

_WAITING = "Not done. The user will be shown this change with a button to approve it. Don't call it again."
_FREE_DELETIONS = 3
_MOST_PROPOSALS = 20
_LONGEST_RESULT = 4000
_MOST_IN_FULL = 3


@dataclass(frozen=True)
class Proposal:
    lines: tuple[str, ...]
    """Exactly what it would do."""
    offer: Offer
    is_outside: bool


@dataclass
class ToolLog:
    has_read_outside: bool = False
    receipts: list[Reply] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    failed_writes: list[tuple[str, int]] = field(default_factory=list)
    """Each write that failed, with its round. Only a call of that tool in a later round clears it."""
    round: int = 0
    results: dict[str, str] = field(default_factory=dict)
    """The writes that a model which repeats itself must not get twice, with their results."""
    deletions: int = 0


def run(call: Call, log: ToolLog, tool_call: ToolCall) -> str:
    """Run a tool call and return its result for the model, or raise ToolCallError having changed nothing."""
    action = tools.actions_by_tool(call.actions).get(tool_call.name)
    if action is None:
        raise ToolCallError(f"There is no tool called {tool_call.name[:64]}. Use find_tools.")
    if action.effect == "read":
        return _read(call, log, action, arguments=tools.validate(call, action, tools.parse_arguments(tool_call)))
    try:
        arguments = tools.validate(call, action, tools.parse_arguments(tool_call))
        key = f"{action.name} {sorted(arguments.items())}"
        result = log.results.get(key) or _write(call, log, action, arguments=arguments)
    except ToolCallError:
        log.failed_writes.append((action.name, log.round))
        raise
    # A change may rightly be made again once another has come between: on, off, on.
    lasting = {write: text for write, text in log.results.items() if ".create " in write or text == _WAITING}
    log.results = {**lasting, key: result}
    if retried := [(name, number) for name, number in log.failed_writes if name == action.name and number < log.round]:
        log.failed_writes.remove(retried[0])
    return result


def _needs_approval(log: ToolLog, action: Action[Any]) -> bool:
    is_over_limit = action.name.endswith(".delete") and log.deletions >= _FREE_DELETIONS
    return log.has_read_outside or action.effect == "outbound" or action.name == "items.delete_many" or is_over_limit


def _attempt(call: Call, action: Action[Any], arguments: Json) -> Reply:
    try:
        with call.scope.connection.begin_nested(), time_limit.limited():
            reply = execute.perform(call, action, arguments)
    except ActionError as error:
        raise ToolCallError(_safe_error(call, str(error), arguments, action=action)) from None
    except NoMatchError as missing:
        return missing.reply
    except TimeLimitError as error:
        raise ToolCallError(str(error)) from None
    except (ArithmeticError, LookupError, ValueError):
        raise ToolCallError("Those arguments are out of range.") from None
    finally:
        call.scope.refresh()
    return reply


def _safe_error(call: Call, text: str, arguments: Json, action: Action[Any]) -> str:
    """Hide an error about a record of outside text: it may quote the record, which would bring that in unmarked."""
    ref = Ref(kind=action.topic, id=arguments.get("id") or arguments.get("reply_to") or 0)
    return "That can't be done to this record." if outside.among(call.scope, [ref]) else text


def _read(call: Call, log: ToolLog, action: Action[Any], arguments: Json) -> str:
    reply = _attempt(call, action, arguments)
    if action.schema and (approval := next((offer for offer in reply.offers if offer.lasts), None)):
        return _propose(log, Proposal(tuple(reply.text.split("\n")), approval, reply.outside))
    if action.schema and reply.did_write and (receipt := Reply(reply.lines[:1], outside=True)) not in log.receipts:
        log.receipts.append(receipt)
    refs = [ref for ref in reply.about if changes.get_by_ref(call.scope, ref)]
    listed = [_describe(call, ref, in_full=len(refs) <= _MOST_IN_FULL) for ref in refs]
    # A list's own lines say no more than its records do. Any other answer is worth having as it stands.
    is_list = len(refs) > 1 and action.accepts("offset")
    more = ["There are more: give an offset."] if any(offer.arguments.get("offset") for offer in reply.offers) else []
    text = "\n".join([reply.text.partition("\n")[0] if is_list else reply.text, *listed, *more])
    return _as_result(call, log, text, about=reply.about, is_outside=reply.outside or reply.brief is not None)


def _describe(call: Call, ref: Ref, *, in_full: bool) -> str:
    record = changes.get_by_ref(call.scope, ref)
    assert record is not None
    if ref.occurrence or not (in_full or isinstance(record, Note)) or isinstance(record, Brief):
        text = describe_hit(RecordHit(record, ref.occurrence), call.local)
    else:
        text = " / ".join(record.describe_fully(call.scope))[: _LONGEST_RESULT if in_full else 300]
    return f"{prompt.ref_tag(call, ref)} {text}"


def _as_result(call: Call, log: ToolLog, text: str, about: tuple[Ref, ...], *, is_outside: bool) -> str:
    text = text if len(text) <= _LONGEST_RESULT else f"{text[:_LONGEST_RESULT]}… (cut short)"
    if is_outside or outside.among(call.scope, about):
        log.has_read_outside = True
        return wrap_as_data(text)
    return text


def _write(call: Call, log: ToolLog, action: Action[Any], arguments: Json) -> str:
    """Run a write. One that needs a tap is tried and rolled back, so that the user is shown what the tap will do."""
    with call.scope.connection.begin_nested() as savepoint:
        before = changes.last_sequence(call.scope)
        reply = _attempt(call, action, arguments)
        written = [entry for entry in history.entries_after(call.scope, before) if entry.origin == "user"]
        approval = next((offer for offer in reply.offers if offer.lasts), None)
        if not (written or reply.did_write or approval or (action.effect == "outbound" and not reply.asking)):
            if reply.asking or reply.offers or not reply.about:
                reason = _safe_error(call, reply.text.partition("\n")[0], arguments, action=action)
                raise ToolCallError(f"Nothing was changed. {reason}")
            return "It was like that already, so nothing has changed."
        if not (approval or _needs_approval(log, action)):
            about = reply.about or tuple(entry.ref for entry in written[:1])
            return _log_receipt(call, log, action, reply=replace(reply, about=about))
        preview = approvals.preview(call, written, reply) if written else reply.text.split("\n")
        if written and approval is None:
            approval = approvals.offer("Approve", written, reply)
        approval = approval or action.approval("Approve", **arguments)
        savepoint.rollback()
    call.scope.refresh()
    return _propose(log, Proposal(tuple(preview), approval, reply.outside))


def _propose(log: ToolLog, proposal: Proposal) -> str:
    if len(log.proposals) >= _MOST_PROPOSALS:
        raise ToolCallError("Too many changes are waiting for the user. Stop here.")
    if (proposal := replace(proposal, offer=replace(proposal.offer, once=False, alone=True))) not in log.proposals:
        log.proposals.append(proposal)
    return _WAITING


def _log_receipt(call: Call, log: ToolLog, action: Action[Any], reply: Reply) -> str:
    log.deletions += action.name.endswith(".delete")
    log.receipts.append(reply)
    refs = [ref for ref in reply.about if changes.get_by_ref(call.scope, ref)]
    external = outside.among(call.scope, refs)
    listed = (prompt.ref_tag(call, ref) if ref in external else _describe(call, ref, in_full=False) for ref in refs)
    return "\n".join(("Done.", *listed))
