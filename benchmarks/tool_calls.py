"""Thirty requests, each handed to the chat model that the settings name, even if it could be settled without one."""

import json
import re
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from bot import settings
from gateway.turn.gateway import Gateway
from store.db.engine import Database
from tests.support.user import User

_REQUESTS = Path(__file__).with_name("data") / "model-requests.jsonl"


def _verdict(request: dict[str, Any], reply: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    """A miss is wrong if it changed a record."""
    changed = [(kind, record) for kind, records in after.items() for record in records if record not in before[kind]]
    if "kind" in request:
        kind, record = changed[0] if len(changed) == 1 else (None, {})
        has_fields = all(part.lower() in str(record.get(name)).lower() for name, part in request["has"].items())
        is_right = kind == request["kind"] and has_fields
    else:
        is_right = before == after and bool(re.search(request["reply"], reply, re.IGNORECASE))
    return "right" if is_right else "missed" if before == after else "wrong"


def main() -> None:
    models, verdicts = settings.load().models, Counter[str]()
    if not models.roles.get("chat"):
        sys.exit("Set SECONDBRAIN_MODEL. docs/model.md says how to serve one.")
    for request in map(json.loads, _REQUESTS.read_text(encoding="utf-8").splitlines()):
        user = User(database=Database(None), models=models)
        for text in request.get("before", ()):
            user.say(text)
        before, began = user.records(), time.monotonic()
        # If the model fails, the reply is the local one, which must not count.
        with patch.object(Gateway, "_needs_model", return_value=True):
            turn = user.say(request["say"])
        reply = turn.message.text
        has_failed = "model" in reply.partition("\n")[0].lower() and turn.model_calls
        verdict = "failed" if has_failed else _verdict(request, reply, before, user.records())
        verdicts[verdict] += 1
        print(f"{verdict:6} {time.monotonic() - began:3.0f} s, {turn.model_calls} calls: {request['say']} -> {reply!r}")
    print(dict(verdicts))
