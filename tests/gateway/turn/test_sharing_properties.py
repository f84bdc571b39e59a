"""Through any order of sharing, leaving, old buttons and undo, nobody reads or changes what they may not.

Who is in which space, and what is in it, is read from the tables here, past the code that is being tested.
"""

import json
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from sqlalchemy import text

from store.db.engine import Database
from store.messages.model import Incoming
from tests.support import postgres
from tests.support.user import Household

_NAMES = ("Ana", "Tom", "Bea")
_PERSON, _LIST, _PICK = st.sampled_from(_NAMES), st.sampled_from(("shopping", "party")), st.integers(0, 40)
_WORD = re.compile(r"(?i)zq[b-k]{3}")
_MAKING = (
    "add {word} to the {list} list",
    "note: {word}",
    "remind me in 2 hours to fetch {word}",
    "remind {other} in 2 hours to fetch {word}",
    "task for {other}: wash {word}",
    "schedule {word} tasting tomorrow at 3pm",
    "put {word} party on the family calendar tomorrow at 3pm",
)
_SHARING = (
    "share my {list} list with {other}",
    "share my {list} list with {other}",
    "share a family calendar with {other}",
    "stop sharing my {list} list with {other}",
    "stop sharing my {list} list",
    "stop sharing with {other}",
    "leave the {list} list",
    "leave the family calendar",
    "leave the Family group",
)
_CHANGING = (
    "mark {word} as done",
    "delete {word}",
    "rename {word} to {new}",
    "share {word} with {other}",
    "stop sharing {word}",
    "assign {word} to {other}",
    "move {word} to the {list} list",
)
_READING = ("my tasks", "{list} list", "my notes", "/reminders", "what's on tomorrow?", "{other}'s tasks", "/shared")


class Sharing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        postgres.begin_test()
        self.home = Household(*_NAMES)
        self.words, self.numbers = ["zqbbb"], count(1)
        self.ever_allowed = defaultdict(set)
        self.accepted = []

    def new_word(self):
        self.words.append("zq" + "".join("bcdefghijk"[int(digit)] for digit in f"{next(self.numbers):03}"))
        return self.words[-1]

    def state(self):
        """Returns the records by kind and id as (owner, title, status), and the memberships."""
        with self.home.app.database.read() as connection:
            rows = {
                (kind, row.id): (row.user_id, row.title, getattr(row, "status", None))
                for kind in ("tasks", "notes", "reminders", "events")
                for row in connection.execute(text(f"SELECT * FROM {kind}"))
            }
            joined = text(
                "SELECT m.user_id, space_id, is_active, kind FROM memberships m JOIN spaces s ON s.user_id = space_id"
            )
            return rows, {(row[0], row[1]): (bool(row[2]), row[3]) for row in connection.execute(joined)}

    @staticmethod
    def reach(user_id, memberships):
        return {
            user_id,
            *(space for (member, space), (is_active, _) in memberships.items() if member == user_id and is_active),
        }

    def step(self, name, in_group, act, *, keeps_all=False):
        home = self.home.in_group(name) if in_group else self.home[name]
        actor, chat = home.speaker_id, home._group_id or home.speaker_id
        (before, was_in), typed = self.state(), act(home) or ""
        after, is_in = self.state()
        assert home.turns[-1].message is None or "went wrong" not in home.turns[-1].message.text
        for key in (key for key in before if before[key] != after.get(key)):
            is_declined = (actor, before[key][0]) in was_in and (actor, before[key][0]) not in is_in and key in after
            assert before[key][0] in self.reach(chat, was_in) or is_declined, f"{name} changed {before[key]}"
        assert not keeps_all or before.keys() == after.keys()
        for member, space in (pair for pair, (is_active, kind) in is_in.items() if is_active and kind != "group"):
            if member != actor and not was_in.get((member, space), [False])[0]:
                assert {actor, member} in self.accepted
        self.check_reading(after, is_in, {chat: typed})

    def check_reading(self, records, memberships, typed):
        for reader in {*self.home.members.values(), *self.home._chats}:
            reach = self.reach(reader, memberships)
            allowed = {word for owner, title, _ in records.values() if owner in reach for word in _WORD.findall(title)}
            self.ever_allowed[reader] |= allowed | set(_WORD.findall(typed.get(reader, "")))
            said = json.dumps(
                [[message.text, [key.label for key in message.buttons]] for message in self.home._chats[reader]]
            )
            assert set(_WORD.findall(said.lower())) <= self.ever_allowed[reader]
            if reader in self.home.members.values():
                assert (
                    set(_WORD.findall(json.dumps(self.home.records(reader)).lower())) - self.briefed(reader) <= allowed
                )

    def briefed(self, reader):
        return set(_WORD.findall(json.dumps(self.home.records(reader)["briefs"]).lower()))

    def say(self, name, words, in_group=False, **checks):
        self.step(name, in_group, lambda home: home.say(words) and words, **checks)

    @initialize(others=st.sets(st.sampled_from(_NAMES[1:])))
    def some_share_already(self, others):
        for other in sorted(others):
            self.say("Ana", f"share my shopping list with {other}")
            self.answer(other, "Accept")

    @rule(
        name=_PERSON,
        sentence=st.sampled_from(_MAKING),
        other=_PERSON,
        named=_LIST,
        in_group=st.sampled_from([False] * 4 + [True]),
    )
    def make(self, name, sentence, other, named, in_group):
        self.say(name, sentence.format(word=self.new_word(), other=other, list=named), in_group)

    @rule(name=_PERSON, sentence=st.sampled_from(_SHARING), other=_PERSON, named=_LIST)
    def share_or_stop(self, name, sentence, other, named):
        self.say(name, sentence.format(other=other, list=named), keeps_all=True)

    @rule(name=_PERSON, label=st.sampled_from(("Accept", "Accept", "Decline")))
    def answer(self, name, label):
        self.press(name, False, lambda buttons: [button for button in buttons if button.label == label][-1:])

    @rule(name=_PERSON, sentence=st.sampled_from(_CHANGING), other=_PERSON, named=_LIST, pick=_PICK)
    def change(self, name, sentence, other, named, pick):
        word = self.words[-1 - pick % len(self.words)]
        self.say(
            name,
            sentence.format(word=word, new=self.new_word() if "{new}" in sentence else "", other=other, list=named),
        )

    @rule(name=_PERSON, sentence=st.sampled_from(_READING), other=_PERSON, named=_LIST, in_group=st.booleans())
    def read(self, name, sentence, other, named, in_group):
        self.say(name, sentence.format(other=other, list=named), in_group, keeps_all=True)
        records, memberships = self.state()
        reach = self.reach(self.home._group_id or self.home.speaker_id, memberships)
        visible = " ".join(title for owner, title, _ in records.values() if owner in reach)
        assert all(word in visible for word in _WORD.findall(self.home.turns[-1].message.text.lower()))

    @rule(name=_PERSON, in_group=st.sampled_from([False, False, True]))
    def undo(self, name, in_group):
        self.say(name, "/undo", in_group)

    @rule(name=_PERSON, pick=_PICK, in_group=st.sampled_from([False] * 4 + [True]))
    def press_an_old_button(self, name, pick, in_group):
        self.press(name, in_group, lambda buttons: [buttons[-1 - pick % len(buttons)]] if buttons else [])

    @rule(name=_PERSON, pick=_PICK)
    def press_anothers_button(self, name, pick):
        own = self.home.members[name]
        tokens = [
            key.token for chat, shown in self.home._chats.items() if chat != own for one in shown for key in one.buttons
        ]
        if tokens:
            before = self.state()
            self.home[name].take(Incoming(kind="press", text=tokens[pick % len(tokens)], sent_at=self.home.now))
            assert self.state() == before

    def press(self, name, in_group, choose):
        def act(home):
            for button in choose([button for message in home.shown for button in message.buttons]):
                reply = home.take(Incoming(kind="press", text=button.token, sent_at=home.now)).message.text
                if "now share" in reply:
                    self.accepted.append(
                        {number for other, number in home.members.items() if other == name or other in reply}
                    )

        self.home.turns = self.home.turns or [self.home._empty_turn()]
        self.step(name, in_group, act)

    @rule()
    def let_time_pass(self):
        self.home.run_until(self.home.now + timedelta(minutes=50))
        self.check_reading(*self.state(), {})


TestSharing = pytest.mark.slow(Sharing.TestCase)
TestSharing.settings = settings(max_examples=20, stateful_step_count=50)


def test_two_people_ticking_at_once_lose_nothing(tmp_path):
    home = Household("Ana", "Tom", database=None if postgres.IS_THE_STORE else Database(tmp_path / "brain.db"))
    home.connect().ask(*(f"add part {number} to the shopping list" for number in range(12)))
    tokens = {
        name: [button.token for button in home[name].say("shopping list").message.buttons] for name in home.members
    }

    def tick(name, own):
        presses = (Incoming(kind="press", text=token, sent_at=home.now) for token in own)
        return [home.app.gateway.converse(home.members[name], "telegram", press).message.text for press in presses]

    with ThreadPoolExecutor() as pool:
        replies = [reply for done in pool.map(tick, tokens, (tokens["Ana"][:8], tokens["Tom"][2:])) for reply in done]
    assert home.kept("tasks", "status") == ["done"] * 12
    assert sorted(reply.startswith("✅ Done") for reply in replies) == [False] * 6 + [True] * 12
