"""The page on a slow link, offline and with double taps: nothing is lost or doubled."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import listed, press, save, say

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page faults")]


def slow_down(page):
    conditions = {"offline": False, "latency": 400, "downloadThroughput": -1, "uploadThroughput": -1}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions)


def tap_twice(page, button, gap=200):
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(gap)


@pytest.mark.parametrize(
    ("noun", "kind", "label", "has_script"), [("task", "tasks", "Title", True), ("contact", "people", "Name", False)]
)
def test_save_tapped_twice_makes_one_record(signed_in, noun, kind, label, has_script):
    page = signed_in(java_script_enabled=has_script)
    page.goto(noun)
    page.get_by_label(label, exact=True).fill("Doubleton")
    slow_down(page)
    tap_twice(page, page.get_by_role("button", name="Save"))
    expect(page.locator("#receipt")).to_contain_text("Doubleton")
    assert len(listed(page, kind, "Doubleton")) == 1
    page.close()


def test_sign_in_tapped_twice_signs_in_and_the_link_still_works_only_once(signed_in):
    link = re.search(r"http\S+", signed_in.installation.run("chat", "/web").stdout)[0]
    first, second = (signed_in(storage_state=None) for _ in range(2))
    for page in (first, second):
        page.goto(link)
    slow_down(first)
    tap_twice(first, first.get_by_role("button", name="Sign in"))
    expect(first.get_by_role("heading", name="Today")).to_be_visible()
    press(second, "Sign in")
    expect(second.locator("main")).to_contain_text("has been used")
    first.close()
    second.close()


@pytest.mark.parametrize("gap", [100, 500])
def test_a_tick_tapped_twice_finishes_that_task_once_and_a_quick_tick_of_another_counts(page, gap):
    name = f"chores{gap}"
    save(page, "tasks", title="Bins", list=name, due="2099-01-05", rrule="FREQ=WEEKLY;BYDAY=MO")
    for day, title in ((6, "Mow"), (7, "Rake"), (8, "Weed")):
        save(page, "tasks", title=title, list=name, due=f"2099-01-0{day}")
    page.goto(f"tasks?list={name}")
    tap_twice(page, page.get_by_role("button", name="Finish Bins"), gap)
    expect(page.locator("#receipt")).to_contain_text("Done: Bins")
    slow_down(page)
    press(page, "Finish Mow")
    press(page, "Finish Weed")
    expect(page.locator("#done .name")).to_have_text(["Weed", "Mow"])
    assert {(task["title"], task["due"]) for task in listed(page, "tasks", name) if task["status"] == "todo"} == {
        ("Bins", "2099-01-12"),
        ("Rake", "2099-01-07"),
    }


@pytest.mark.parametrize(("noun", "label"), [("event", "Title"), ("contact", "Name")])
def test_typing_outlasts_a_save_while_offline_and_the_warning_goes(page, noun, label):
    page.goto(noun)
    page.get_by_label(label, exact=True).fill("Offline Olga")
    page.context.set_offline(True)
    press(page, "Save")
    expect(page.locator("#receipt")).to_contain_text("can't reach")
    page.context.set_offline(False)
    expect(page.locator("#receipt")).not_to_contain_text("can't reach", timeout=10_000)
    expect(page.get_by_label(label, exact=True)).to_have_value("Offline Olga")
    press(page, "Save")
    expect(page.locator("#receipt")).to_contain_text("Offline Olga")


def test_the_message_box_empties_at_once_and_gives_back_a_message_that_could_not_be_sent(page):
    page.goto("")
    slow_down(page)
    for text in ("note: first quince", "note: second quince"):
        say(page, text)
    page.keyboard.type("typing on")
    expect(page.locator("#latest")).to_contain_text("Second quince")
    expect(page.get_by_label("Message", exact=True)).to_have_value("typing on")
    assert len(listed(page, "notes", "quince")) == 2
    page.route("**/say", lambda route: (route.fetch(), route.abort()), times=1)  # It arrives, and its answer is lost.
    say(page, "note: third quince")
    expect(page.get_by_label("Message", exact=True)).to_have_value("note: third quince")
    page.keyboard.press("Enter")
    expect(page.locator("#receipt")).to_be_empty()
    assert page.locator(".mine", has_text="third quince").count() == 1


def test_a_message_that_fails_while_the_next_is_typed_is_kept_apart(page):
    page.goto("")
    held = []
    page.route("**/say", lambda route: held.append(route), times=1)
    with page.expect_request("**/say"):
        say(page, "add task wax the sledge")
    page.keyboard.type("add task wax the skis")
    held[0].abort()
    press(page, "Send again")
    expect(page.locator(".unsent")).to_have_count(0)
    expect(page.get_by_label("Message", exact=True)).to_have_value("add task wax the skis")
    assert [task["title"] for task in listed(page, "tasks", "wax")] == ["wax the sledge"]


def test_a_message_keeps_its_lines(page):
    page.goto("")
    page.get_by_label("Message", exact=True).fill("note: Medlar jelly\nfruit")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("sugar\n")
    expect(page.locator("#latest")).to_contain_text("Medlar")
    assert [note["content"] for note in listed(page, "notes", "medlar")] == ["Medlar jelly\nfruit\nsugar"]


@pytest.mark.parametrize("more", ["", " and more"])
def test_a_save_whose_answer_was_lost_makes_no_second_record(page, more):
    title = f"Damson{len(more)}"
    page.goto("task")
    page.get_by_label("Title").fill(title)
    page.route("**/task", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Save")
    expect(page.locator("#receipt")).to_contain_text("may not have been saved")
    page.get_by_label("Title").fill(title + more)
    press(page, "Save")
    expect(page.locator(".receipt")).to_contain_text(title + more)
    assert [task["title"] for task in listed(page, "tasks", title)] == [title + more]


def test_typing_outlasts_attaching_a_file_and_is_not_left_without_a_question(page):
    page.goto(f"task?id={save(page, 'tasks', title='Claim')['id']}")
    page.get_by_label("Title").press_sequentially("My ")
    typed, asked = page.get_by_label("Title").input_value(), []
    page.locator("[type=file]").set_input_files({"name": "slip.txt", "mimeType": "text/plain", "buffer": b"paid"})
    press(page, "Attach")
    expect(page.locator("#files .name")).to_have_text("slip.txt")
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_role("link", name="Notes").click(no_wait_after=True)
    press(page, "Save")
    expect(page.locator("#todo")).to_contain_text(typed)
    assert asked == ["beforeunload"]


def test_delete_tapped_twice_leaves_its_undo_in_view(page):
    page.goto(f"note?id={save(page, 'notes', content='Ephemeral')['id']}")
    tap_twice(page, page.get_by_role("button", name="Delete"), 250)
    expect(page.locator("#receipt")).to_contain_text("Undo")
