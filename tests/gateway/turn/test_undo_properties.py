"""Whatever the user does, in whatever order, undo walks back through exactly the states that they saw."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from store.changelog import changes
from store.records.base import Ref
from store.search import index
from tests.support.user import User

pytestmark = pytest.mark.slow

_KINDS = ("tasks", "reminders", "events", "notes", "people", "links", "routines")
_NAMES = st.sampled_from(("walnut", "saffron", "quince"))
_DAYS = st.sampled_from(("tomorrow at 9am", "friday at 3pm", "every monday at 8am"))
_MAKING = (
    "add task buy {name} by friday",
    "add task water the {name} {when}",
    "add {name} and bread to my shopping list",
    "remind me to fetch {name} {when}",
    "schedule {name} tasting {when}",
    "remind me 30 minutes before the {name} tasting",
    "note: {name} keeps well #food",
    "add contact Ann {name} 07700 900123",
    "save https://example.com/{name}",
    "create a review for {name} every friday at 4pm",
    "todo: sort {name}\nnote: {name} is sorted",
)
_CHANGING = (
    "mark buy {name} as done",
    "mark water the {name} as done",
    "reopen buy {name}",
    "move the {name} tasting to {when}",
    "cancel the {name} tasting",
    "delete the {name} reminder",
    "delete the {name} note",
    "pause the {name} review",
    "clear my shopping list",
    "delete all my tasks",
    "actually make it 4pm",
    "rename it to {name} jam",
    "delete it",
    "no, that was a task",
    "I'm in Tokyo",
    "I'm in London",
)


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.user = User()
        self.states = [self.state()]

    def state(self):
        records = self.user.records()
        return {kind: sorted(records[kind], key=lambda one: one["id"]) for kind in _KINDS}

    def last_change(self):
        with self.user.app.reading(1) as scope:
            return changes.last_undoable_turn(scope)

    def step(self, do):
        before = self.last_change()
        turn = do()
        assert "went wrong" not in (turn.message.text if turn.message else "")
        if self.last_change() == before:
            assert self.state() == self.states[-1]
        else:
            self.states.append(self.state())

    @rule(text=st.sampled_from(_MAKING), name=_NAMES, when=_DAYS)
    def make(self, text, name, when):
        self.step(lambda: self.user.say(text.format(name=name, when=when)))

    @rule(text=st.sampled_from(_CHANGING), name=_NAMES, when=_DAYS)
    def change(self, text, name, when):
        self.step(lambda: self.user.say(text.format(name=name, when=when)))
        if labels := [label for label in self.user.buttons if label not in ("Undo", "Never mind")]:
            self.step(lambda: self.user.press(labels[0]))

    @rule()
    def undo(self):
        self.user.say("/undo")
        self.states = self.states[:-1] or self.states
        assert self.state() == self.states[-1]

    @rule()
    def restart(self):
        self.user.restart_at(self.user.now)
        assert self.state() == self.states[-1]

    @invariant()
    def search_finds_exactly_what_is_kept(self):
        with self.user.app.reading(1) as scope:
            found = index.matching(scope, ["walnut"], ["tasks", "events", "notes"], 1000, every=True)
        kept = [(kind, one) for kind in ("tasks", "events", "notes") for one in self.states[-1][kind]]
        assert set(found) == {Ref(kind=kind, id=one["id"]) for kind, one in kept if "walnut" in str(one).lower()}

    def teardown(self):
        while self.states[1:]:
            self.undo()


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=25, stateful_step_count=25)
