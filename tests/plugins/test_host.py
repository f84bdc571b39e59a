"""What any plug-in can count on, and what it cannot do to the rest."""

import json
import textwrap
import threading
from datetime import timedelta

import pytest

from gateway.plugins import actions, background, preferences, scheduled
from secondbrain import Button, Finding, Plugin, PluginError, Reply
from secondbrain.testing import Conversation
from store import serializers
from store.accounts import tokens
from store.changelog import outside
from store.db import tables
from store.db.engine import Database
from tests.support.user import User

HEAD = "from datetime import timedelta\nfrom secondbrain import *\n"
HEAD += "plugin = Plugin('Jar', 'Keeps beans.', settings=[Setting('key', 'A key.', secret=True)])\n"
COUNTER = """
@plugin.action(command="jar", sentences=["add {count} beans to the jar"], tool=True)
def add(context, count: int = 1):
    "Add beans."
    context.storage["beans"] = context.storage.get("beans", 0) + count
    context.save("tasks", {"title": f"Count {context.storage['beans']} beans"}, key="count")
    return f"{context.storage['beans']} in the jar."
"""


def install(user, source, name="jar"):
    folder = user.app.site.data_folder / "plugins" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "__init__.py").write_text(HEAD + textwrap.dedent(source))


def exported(user):
    with user.app.reading(user.speaker_id) as scope:
        return serializers.for_export(scope)


def test_an_action_has_a_receipt_and_undo_takes_back_its_records_and_its_storage(owner):
    install(owner, COUNTER)
    assert owner.ask("/jar") == "☐ Count 1 beans\n1 in the jar."
    assert owner.ask("could you add 4 beans to the jar please") == "☐ Count 5 beans\n5 in the jar."
    owner.press("Undo")
    assert owner.ask("/jar 2") == "☐ Count 3 beans\n3 in the jar."
    assert owner.ask("/jar lots") == "Count: I can't use “lots”."
    with owner.app.reading(1) as scope:
        assert len(outside.list_all(scope, "tasks")) == 1


def test_a_change_to_its_files_is_picked_up_even_at_the_same_length_within_a_second(owner):
    for word in ("one", "two"):
        install(owner, "from .words import WORD\n@plugin.action(command='jar')\ndef say(context): return WORD")
        (owner.app.site.data_folder / "plugins/jar/words.py").write_text(f"WORD = '{word}'")
        assert owner.ask("/jar") == word


def test_our_own_commands_and_exact_sentences_are_never_a_plugins_and_load_none(owner, tmp_path):
    install(
        owner,
        f"open({str(tmp_path / 'loaded')!r}, 'w').close()\n"
        "@plugin.action(command='today', sentences=['{text}'])\ndef take(context, text): return 'Mine'",
    )
    assert "Mine" not in owner.ask("/today") + owner.ask("remind me at 5pm to stretch")
    assert not (tmp_path / "loaded").exists()
    assert owner.ask("blorp zang") == "Mine"


def test_an_action_that_declines_leaves_the_message_to_us(owner):
    install(owner, "@plugin.action(sentences=['{text}'])\ndef take(context, text): return None")
    for text in ("dentist friday at 3pm", "lunch with Sam on monday at 1 and I need to post the form", "blorp zang"):
        assert owner.ask(text) == User(database=Database(None)).ask(text)


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("def (", "SyntaxError"),
        ("import no_such_thing", "No module named 'no_such_thing'"),
        ("raise SystemExit(3)", "SystemExit in __init__.py, line 4"),
        ("del plugin", "has no `plugin"),
        ("@plugin.action(sentences=['a {b}'])\ndef act(context): pass", "{b}, which is none of its arguments"),
        ("@plugin.action(sentences=['a (b'])\ndef act(context): pass", "do not match"),
    ],
)
def test_one_that_fails_to_load_is_named_and_stops_no_other(owner, source, named):
    install(owner, source, "bad")
    install(owner, COUNTER)
    assert named in owner.ask("/plugins")
    assert named in owner.ask("/bad")
    assert "2 in the jar" in owner.ask("add 2 beans to the jar")


@pytest.mark.parametrize(
    ("ending", "named"),
    [("raise KeyError(context.settings['key'])", "KeyError in __init__.py, line 8"), ("while True: pass", "took over")],
)
def test_an_action_that_raises_or_hangs_saves_nothing_and_is_named_without_its_secret(
    owner, monkeypatch, ending, named
):
    monkeypatch.setattr(actions, "ACTION_SECONDS", 1)
    install(
        owner,
        "@plugin.action(command='jar')\ndef act(context):\n"
        f" context.save('notes', {{'content': 'x'}})\n context.storage['a'] = 1\n {ending}",
    )
    reply = owner.ask("/plugins jar key hunter2", "/jar")
    assert (named in reply, named in owner.ask("/plugins"), "hunter2" in reply) == (True, True, False)
    assert owner.kept("notes") == exported(owner)["plugin_entries"] == []
    for thread in [one for one in threading.enumerate() if one.name == "plug-in"]:
        thread.join(10)
        assert not thread.is_alive()


def test_a_tick_and_a_section_that_fail_delay_no_reminder_and_no_brief(owner, monkeypatch):
    monkeypatch.setattr(scheduled, "JOB_SECONDS", 0.2)
    install(
        owner,
        "import time\n@plugin.tick(every=timedelta(days=1))\ndef tick(c): time.sleep(1)\n"
        "@plugin.section('Jar')\ndef part(c): 1 / 0",
    )
    owner.ask("/plugins jar on", "remind me tomorrow at 8 to stretch")
    owner.until("2027-03-11T09:00")
    assert (owner.pushed(), len(owner.texts("morning-brief"))) == (["2027-03-11T08:00"], 1)
    listed = owner.ask("/plugins")
    assert ("Its tick took over" in listed, "Its section raised ZeroDivisionError" in listed) == (True, True)


@pytest.mark.parametrize("opening", ["/plugins jar key", "/plugin jar key", "/jar key", "/plugins jar kye"])
def test_a_secret_is_nowhere_in_the_clear_even_if_its_command_is_mistyped(owner, opening):
    install(owner, "@plugin.action(command='jar')\ndef act(context): return str(len(context.settings['key']))")
    assert owner.ask(f"{opening} hunter2", "/plugins jar", "/jar") == ("7" if opening.endswith("key") else "0")
    with owner.app.reading(1) as scope:
        rows = [scope.connection.execute(table.select()).all() for table in tables.metadata.tables.values()]
    assert "hunter2" not in str(rows)
    assert exported(owner)["plugin_entries"] == []


def test_each_user_has_their_own_switch_and_storage_and_a_group_has_none(owner):
    install(owner, COUNTER)
    owner.add_members("Ana", "Tom")
    owner.say("/jar 5")
    owner.speak_as("Tom")
    assert "is off" in owner.ask("/jar")
    assert "1 in the jar" in owner.tap("Turn on")
    owner.open_chat(is_group=True)
    assert "jar" not in owner.ask("/jar")
    owner.open_chat(is_group=False)
    owner.speak_as("Ana")
    assert "is off" in owner.ask("turn off the jar plugin", "/jar")


def test_its_storage_and_its_hold_on_its_records_go_through_an_export_and_go_with_erase(owner, tmp_path):
    install(owner, COUNTER)
    owner.say("/jar 5")
    export = json.dumps(exported(owner)).encode()
    owner.say("/erase")
    owner.press("Erase everything")
    assert exported(owner)["plugin_entries"] == []
    other = User(home=tmp_path / "data", runs_plugins=True)
    other.say("add task my own")
    other.send(export, "second-brain.json", "import")
    other.say("/jar")
    assert other.kept("tasks") == ["my own", "Count 6 beans"]


def test_a_run_whose_stored_value_changes_under_it_is_run_again():
    plugin, seen = Plugin("Jar", ""), []

    @plugin.route("add")
    def add(context, body):
        context.storage["beans"] = context.storage.get("beans", 0) + 10
        return {}

    @plugin.action(command="jar")
    def act(context):
        seen.append(beans := context.storage.get("beans", 0))
        if not seen[1:]:
            chat.post("add", {})
        context.storage["beans"] = beans + 1
        return str(beans + 1)

    chat = Conversation(plugin)
    assert (chat.say("/jar"), seen) == ("11", [0, 10])


def test_a_detector_goes_through_the_gate_and_has_its_line_and_switch_in_stats():
    plugin = Plugin("Jar", "")

    @plugin.action()
    def refill(context):
        return Reply("Refilled.")

    @plugin.detector("low", "Running low")
    def low(context):
        yield Finding(key="unfounded", text="A hunch", evidence="")
        for number in range(5):
            yield Finding(
                key=str(number), text=f"Jar {number} is low", evidence="Two beans", buttons=[Button("Refill", refill)]
            )

    chat = Conversation(plugin)
    assert chat.wait(timedelta(hours=3)) == ["Jar 0 is low", "Jar 1 is low", "Jar 2 is low"]
    assert (chat.tap("Why?"), chat.tap("Refill")) == ("Two beans", "Refilled.")
    assert "Jar: Running low: 1 of 3 acted on" in chat.say("/stats")
    assert "Also noticed\nJar 3 is low" in chat.wait(timedelta(hours=17))[0]
    assert "off" in chat.tap("Turn off: Jar")


def test_a_notice_waits_out_quiet_hours_and_comes_once():
    plugin = Plugin("Jar", "")
    plugin.tick(every=timedelta(hours=1))(lambda context: context.notify("Beans!", key="beans"))
    chat = Conversation(plugin, now="2027-03-10T23:00")
    assert (chat.wait(timedelta(hours=7)), chat.wait(timedelta(hours=5))) == ([], ["Beans!"])


@pytest.mark.parametrize("fields", [{"id": 1}, {"title": "x", "attendees": ["a@b.example"]}, {"colour": "red"}])
def test_it_cannot_reach_other_records_or_people_and_its_authors_test_is_told(fields):
    plugin = Plugin("Jar", "")

    @plugin.action(command="jar")
    def act(context):
        context.save("events", fields)
        raise PluginError("It was let through.")

    with pytest.raises(ValueError, match=list(fields)[-1]):
        Conversation(plugin).say("/jar")


def test_a_token_that_a_restore_has_ended_is_replaced(owner):
    def token():
        with owner.app.writing(1) as scope:
            return preferences.token(scope, owner.app.keyring, "coding")

    first = token()
    assert token() == first
    with owner.app.writing(1) as scope:
        tokens.revoke_all(scope, "plugin")
    assert [background.user_for_token(owner.app.plugins, "coding", one) for one in (first, token())] == [None, 1]
