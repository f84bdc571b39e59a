"""Each tab's main job, in Chromium at the size of a phone."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import add, press
from tests.support.media import picture

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]


def test_today_takes_a_message_and_shows_its_reminder_with_no_reload(page):
    page.goto("")
    page.get_by_label("Message").fill("remind me in 2 seconds to stretch")
    page.keyboard.press("Enter")
    expect(page.locator("#conversation")).to_contain_text("⏰ Stretch")
    page.get_by_label("Message").fill("half typed")
    page.locator("#inbox").get_by_role("button", name="Done").click()
    expect(page.locator("#receipt")).to_contain_text("Done: Stretch")
    expect(page.get_by_label("Message")).to_have_value("half typed")


def test_calendar(page):
    for hour in range(10, 14):
        add(page, "calendar", "event", {"Title": f"Talk {hour}", "Day": "2099-05-14", "Starts": f"{hour}:00"})
    expect(page.get_by_text("+1 more")).to_be_visible()
    page.locator("#agenda").get_by_role("link", name="Talk 13").click()
    page.get_by_label("Day", exact=True).fill("2099-05-15")
    press(page, "Save")
    expect(page.locator("#agenda")).to_contain_text("13:00 Talk 13 until 14:00", use_inner_text=True)
    page.get_by_role("link", name="Year", exact=True).click()
    expect(page.get_by_label("Thu 14 May 2099, 3 events")).to_be_visible()


@pytest.mark.parametrize("has_script", [True, False])
def test_tasks(signed_in, has_script):
    page, title = signed_in(java_script_enabled=has_script), f"Tax {has_script}"
    add(page, "tasks", "task", {"Title": title})
    press(page, f"Start {title}")
    expect(page.locator("#in_progress")).to_contain_text(title)
    press(page, f"Finish {title}")
    expect(page.locator("#done")).to_contain_text(title)
    press(page, "Undo")
    expect(page.locator("#in_progress")).to_contain_text(title)
    page.close()


def test_notes(page):
    add(page, "notes", "note", {"Note": "The key is under the pot", "Tags": "house"})
    press(page, "Pin")
    expect(page.get_by_role("button", name="Unpin")).to_be_focused()
    press(page, "Archive")
    expect(page.locator(".cards")).not_to_contain_text("The key")
    page.get_by_role("link", name="Archived").click()
    expect(page.locator(".cards")).to_contain_text("#house")


def test_contacts(page):
    add(page, "contacts", "contact", {"Name": "Ana Ruiz", "Relationship": "friend"})
    add(page, "contacts", "contact", {"Name": "Tom Lee", "Birthday": "soon"})
    expect(page.get_by_label("Birthday")).to_be_focused()
    page.get_by_label("Birthday").fill("--05-14")
    press(page, "Save")
    page.get_by_role("link", name="friend").click()
    expect(page.locator(".row .name")).to_have_text(["Ana Ruiz"])


def test_library(page):
    add(page, "library", "link", {"Address or file path": f"example.com/{'x' * 200}", "Title": "Plan"})
    expect(page.get_by_role("link", name="Plan", exact=True)).to_have_attribute(
        "href", f"https://example.com/{'x' * 200}"
    )


def test_briefs(page):
    add(page, "tasks", "task", {"Title": "Order toner", "Due": "2020-01-01"})
    page.goto("briefs")
    press(page, "Generate")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text").fill("My own words")
    press(page, "Save")
    expect(page.locator("article")).to_contain_text("My own words")
    press(page, "Regenerate")
    expect(page.locator("article")).to_contain_text("Order toner")
    press(page, "Delete")
    expect(page.locator("#receipt")).to_contain_text("Deleted")


def test_routines(page):
    page.goto("routines")
    page.get_by_role("link", name="Add Review").click()
    page.get_by_label("Subject or person").fill("Board prep")
    page.get_by_label("On", exact=True).select_option("Friday")
    page.get_by_label("At", exact=True).fill("16:00")
    expect(page.locator("#preview")).to_contain_text("Every Friday at 16:00")
    press(page, "Save")
    expect(page.locator(".row").last).to_contain_text("Review: Board prep every Friday at 16:00")


def test_system(page):
    page.goto("system")
    press(page, "Turn off Clashes")
    expect(page.get_by_role("button", name="Turn on Clashes")).to_be_visible()


@pytest.mark.parametrize("has_script", [True, False])
def test_an_event_that_is_moved_past_its_end_keeps_its_length(signed_in, has_script):
    page, title = signed_in(java_script_enabled=has_script), f"Rehearsal {has_script}"
    add(page, "calendar", "event", {"Title": title, "Day": "2098-05-14", "Starts": "14:00", "Ends": "15:30"})
    page.locator("#agenda").get_by_role("link", name=title).click()
    page.get_by_label("Starts").fill("16:00")
    expect(page.get_by_label("Ends")).to_have_value("17:30" if has_script else "15:30")
    press(page, "Save")
    expect(page.locator("#agenda")).to_contain_text(f"16:00 {title} until 17:30", use_inner_text=True)
    page.close()


def test_a_note_that_is_edited_in_two_tabs_loses_neither_text(page, signed_in):
    add(page, "notes", "note", {"Note": "Camping: tent"})
    page.get_by_role("link", name="Camping: tent").click()
    other = signed_in()
    other.goto(page.url)
    for tab, text in ((other, "Camping: tent, stove"), (page, "Camping: tent, maps")):
        tab.get_by_label("Note", exact=True).fill(text)
        press(tab, "Save")
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
    expect(page.locator(".elsewhere")).to_have_text("Note: Camping: tent, stove")
    expect(page.get_by_label("Note", exact=True)).to_have_value("Camping: tent, maps")
    press(page, "Save")
    expect(page.locator(".cards")).to_contain_text("tent, maps")
    other.close()


def test_a_picture_is_attached_to_a_task_shown_and_downloaded(page):
    add(page, "tasks", "task", {"Title": "Return the lamp"})
    page.get_by_role("link", name="Return the lamp").click()
    photo = {"name": "lamp receipt.jpg", "mimeType": "image/jpeg", "buffer": picture("Lamp")}
    page.get_by_label("A file of up to 20 MB").set_input_files(photo)
    page.get_by_role("button", name="Attach").click()
    page.get_by_role("link", name="lamp receipt.jpg", exact=True).click()
    expect(page.get_by_role("img", name="lamp receipt.jpg")).to_have_js_property("naturalWidth", 1000)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == photo["buffer"]
