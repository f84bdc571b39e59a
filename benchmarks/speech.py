"""Thirty requests as voice notes, in three synthetic voices by turns, heard by the default local Whisper model."""

import json
import statistics
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

from benchmarks.verdicts import judge
from bot import settings
from connectors.media.reader import MediaReader
from store.db.engine import Database
from tests.support.media import VOICES, spoken
from tests.support.user import User

_REQUESTS = Path(__file__).with_name("data") / "spoken-requests.jsonl"
_CONTACTS = (
    *("Siobhan Walsh", "Priya Nair", "Niamh Doyle", "Kwame Mensah"),
    *("Joaquin Ortega", "Aoife Byrne", "Mateusz Kowal", "Yusuf Demir"),
)


def main() -> None:
    models, media, seconds = settings.from_values({}).models, MediaReader(), list[float]()
    verdicts = {"spoken": Counter[str](), "typed": Counter[str]()}
    requests = map(json.loads, _REQUESTS.read_text(encoding="utf-8").splitlines())
    for request, voice in zip(requests, cycle(VOICES)):
        for how, counts in verdicts.items():
            user = User(database=Database(None), models=models)
            user.app.models.media = media
            for name in _CONTACTS:
                user.app.direct.run(user.app.owner_id, "people.upsert", {"name": name})
            before, audio = user.records(), spoken(request["say"], voice) if how == "spoken" else None
            began = time.monotonic()
            reply = user.send(audio, kind="voice") if audio else user.ask(request["say"])
            seconds += [time.monotonic() - began] if audio else []
            counts[verdict := judge(request, reply, before, user.records())] += 1
            if verdict != "right":
                print(f"{how}, {verdict}: {request['say']} -> {reply!r}")
    media.stop()
    print({how: dict(counts) for how, counts in verdicts.items()})
    print(f"Median {statistics.median(seconds):.1f} s; the first, which loads the model, {seconds[0]:.1f} s.")
