"""How long a search by words and meaning takes among 100,000 records. Embedding them first takes some minutes."""

import random
import time
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

from benchmarks.sample_data import fill
from bot import wiring
from bot.settings import Settings
from bot.wiring import App
from store.changelog import changes
from store.records.notes import Note


def search(app: App) -> None:
    rng, times = random.Random(1), []
    with app.reading(app.owner_id) as scope:
        notes = [changes.get(scope, Note, rng.randint(1, 10_000)) for _ in range(100)]
    for note in filter(None, notes):
        question, began = f"where is the {' '.join(rng.sample(note.content.split(), 3))}?", time.perf_counter()
        app.direct.run(app.owner_id, "search.query", {"q": question, "limit": 10})
        times.append((time.perf_counter() - began) * 1000)
    cuts = quantiles(times, n=20)
    print(f"A search, with the embedding of its question: median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms")


def main() -> None:
    with TemporaryDirectory() as folder, wiring.open_app(Settings(home=Path(folder), local_embeddings=True)) as app:
        assert app.recall is not None
        fill(app, 100_000)
        app.recall.prepare()
        began = time.perf_counter()
        app.recall.catch_up()
        print(f"Embedding them all: {time.perf_counter() - began:.0f} s")
        search(app)
