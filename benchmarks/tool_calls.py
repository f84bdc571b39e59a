"""Thirty requests, each handed to the chat model that the settings name, even if it could be settled without one."""

import json
import sys
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from benchmarks.verdicts import judge
from bot import settings
from gateway.turn.gateway import Gateway
from store.db.engine import Database
from tests.support.user import User

_REQUESTS = Path(__file__).with_name("data") / "model-requests.jsonl"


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
        verdict = "failed" if has_failed else judge(request, reply, before, user.records())
        verdicts[verdict] += 1
        print(f"{verdict:6} {time.monotonic() - began:3.0f} s, {turn.model_calls} calls: {request['say']} -> {reply!r}")
    print(dict(verdicts))
