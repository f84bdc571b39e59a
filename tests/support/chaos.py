"""Drives real servers through the fake Bot API while things go wrong, and then audits what came of each message.

The seed fixes the messages and the faults. Where in its work a kill finds a server is up to the machine.
"""

import json
import random
import re
import resource
import signal
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

from sqlalchemy import select

from bot import settings, wiring
from routines.scheduler import onboarding
from store.accounts import users
from store.db import tables
from store.records.reminders import Reminder
from store.records.tasks import Task
from tests.support.fake_telegram import BAD_GATEWAY, HANG, OWNER, TOKEN, FakeTelegram, too_many
from tests.support.installation import Installation, eventually

_PEOPLE = [OWNER, *range(101, 110)]
_NAME = re.compile(r"\b[Ii]tem(\d+)\b")


def add_people(installation, addresses):
    with wiring.open_app(settings.from_values(installation.settings)) as app, app.database.write() as connection:
        for address in addresses:
            onboarding.create_defaults(scope := users.create(connection, "Europe/London", app.clock()))
            users.attach_telegram(connection, scope.user_id, address)


class Chaos:
    def __init__(self, folder, seed, database_url=None, servers=1):
        self.chance, self.telegram, self.faults = random.Random(seed), FakeTelegram(), Counter()
        self.written, self.kills, self._skew, self._furthest = {}, [], 0, 0
        """By number, each message's kind of record and its writer; and the time of each kill."""
        self._skew_file, self._is_sqlite = folder / "skew", database_url is None
        self._set_skew(0)
        shared = {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": self.telegram.url, "TELEGRAM_OWNER_ID": str(OWNER)}
        shared |= {"SKEW": str(self._skew_file), **({"DATABASE_URL": database_url} if database_url else {})}
        self.servers = []
        for number in range(servers):
            (folder / str(number)).mkdir()
            self.servers.append(server := Installation(folder / str(number), **shared))
            server.command = [sys.executable, Path(__file__).with_name("skewed.py")]
        add_people(self.servers[0], _PEOPLE[1:])
        for server in self.servers:  # One by one, so that the first is the one that polls.
            server.start()

    def close(self):
        for server in self.servers:
            server.close()
        self.telegram.close()

    def write(self, count):
        for _ in range(count):
            number, writer, is_reminder = len(self.written), self.chance.choice(_PEOPLE), self.chance.random() < 0.2
            wording = f"remind me in {self.chance.randint(1, 4)} seconds to fetch" if is_reminder else "todo: fetch"
            self.written[number] = "reminders" if is_reminder else "tasks", writer
            self.telegram.write(f"{wording} item{number}", sender=writer)

    def kill(self, server, *, restart=True):
        self.kills.append(time.time())
        server.stop(signal.SIGKILL)
        if restart:
            server.launch()

    def wait_for_work(self):
        before = len(self.telegram.sent)
        with suppress(AssertionError):  # A back-off or a clock that was set back may keep it quiet.
            eventually(lambda: len(self.telegram.sent) > before, patience=6)

    def round(self, messages, fault=None):
        """Some messages, perhaps a fault, and a kill: one time in ten, before the server has got going."""
        server = self.chance.choice(self.servers)
        self.write(messages // 2)
        if self.chance.random() < 0.9:
            self.wait_for_work()
        self.write(messages - messages // 2)
        if fault:
            self.faults[fault] += 1
            getattr(self, f"_{fault}")(server)
        time.sleep(self.chance.random() * 0.6)
        self.kill(server)

    FAULTS = ("outage", "limited", "hung", "locked", "full_disk", "clock_jump")

    def _outage(self, _server):
        self.telegram.break_down("*", BAD_GATEWAY)
        time.sleep(self.chance.random() * 2)
        del self.telegram.always["*"]

    def _limited(self, _server):
        self.telegram.faults["sendMessage"] += [too_many(1)] * 2

    def _hung(self, _server):
        self.telegram.faults[self.chance.choice(("sendMessage", "getUpdates"))].append(HANG)

    def _locked(self, server):
        seconds = self.chance.choice((0.5, 1, 2, 11))  # The last is longer than a writer waits.
        if self._is_sqlite:
            with closing(sqlite3.connect(server.home / "brain.db", timeout=30)) as rival:
                rival.execute("BEGIN IMMEDIATE")
                time.sleep(seconds)
        else:
            with (
                closing(wiring.open_database(settings.from_values(server.settings))) as database,
                database.write() as rival,
            ):
                rival.exec_driver_sql("LOCK TABLE users")
                time.sleep(seconds)

    def _full_disk(self, server):
        """No file of the server's can be written past its first byte."""
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        time.sleep(0.5 + self.chance.random())
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    def _clock_jump(self, _server):
        self._set_skew(self._skew + self.chance.choice((-3600, -20, 90, 3600)))
        time.sleep(1)
        self._set_skew(self._furthest)

    def _set_skew(self, seconds):
        self._skew, self._furthest = seconds, max(self._furthest, seconds)
        self._skew_file.with_suffix(".new").write_text(str(seconds))
        self._skew_file.with_suffix(".new").replace(self._skew_file)

    def _rows(self, query):
        with (
            closing(wiring.open_database(settings.from_values(self.servers[0].settings))) as database,
            database.read() as connection,
        ):
            return connection.execute(query).all()

    def _is_at_rest(self):
        inbox, outbox, jobs = tables.inbox, tables.outbox, tables.jobs
        waiting = (
            select(inbox.c.id)
            .where(inbox.c.status == "pending")
            .union_all(
                select(outbox.c.id).where(outbox.c.status == "pending", outbox.c.error.is_(None)),
                select(jobs.c.id).where(jobs.c.kind == "reminders"),
            )
        )
        time.sleep(0.5)
        return not self.telegram.queue and not self._rows(waiting)

    def audit(self, patience):
        """Lets the servers finish, and gives the count of each kind of wrong, and of repeats that a kill explains."""
        with suppress(AssertionError):
            eventually(self._is_at_rest, patience)
        addresses = dict(self._rows(select(tables.users.c.id, tables.users.c.telegram_id)))
        kept, order, copies = Counter(), defaultdict(list), defaultdict(list)
        for row in self._rows(
            tables.changes.select().where(tables.changes.c.origin == "user").order_by(tables.changes.c.sequence)
        ):
            order[row.user_id].append(int(_NAME.search(json.dumps(row.after))[1]))
        for table in (Task.TABLE, Reminder.TABLE):
            kept.update(
                (int(_NAME.search(row.title)[1]), table.name, addresses[row.user_id])
                for row in self._rows(table.select())
            )
        recorded = {row.message_id.partition(":")[2] for row in self._rows(tables.outbox.select()) if row.message_id}
        for sent in self.telegram.sent:
            is_receipt, is_reminder = "Undo" in sent.labels, "Done" in sent.labels or "while I was" in sent.text.lower()
            for number in map(int, _NAME.findall(sent.text) if is_receipt or is_reminder else ()):
                copies[number, is_receipt, sent.chat].append(sent)
        repeats = [(one, later) for some in copies.values() for one, later in pairwise(some)]
        unrecorded = [
            one
            for one, later in repeats
            if str(one.id) not in recorded and any(one.at - 1 < at < later.at for at in self.kills)
        ]
        wanted = self.written.items()
        wrongs = {
            "messages lost": sum(not kept[number, *its] for number, its in wanted),
            "records doubled": kept.total() - len(kept),
            "users out of order": sum(some != sorted(some) for some in order.values()),
            "receipts missing": sum(not copies[number, True, writer] for number, (_, writer) in wanted),
            "reminders missing": sum(
                kind == "reminders" and not copies[number, False, writer] for number, (kind, writer) in wanted
            ),
            "repeats unexplained": len(repeats) - len(unrecorded),
        }
        for row in self._rows(tables.inbox.select().where(tables.inbox.c.status == "failed")):
            print(f"{row.incoming['text']!r} got an apology after {row.attempts} attempts: {row.error}")
        return wrongs, len(unrecorded)
