"""The page on a phone and by keyboard: it takes what people type, and nothing in it misleads."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import API, add, listed, press, save, say

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page usability")]


def test_long_words_wrap_and_short_ones_do_not(page):
    save(page, "notes", content="Tagged", tags=["x" * 60])
    save(page, "activities", title="Hydroxychloroquine" * 3)
    for tab in ("notes", "habits"):
        page.goto(tab)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.get_by_role("link", name="Done").first.bounding_box()["height"] < 25


def test_a_contact_has_every_phone_and_email_with_its_label_and_a_birthday_in_words(page):
    fields = {"Name": "Émile Roux", "Phone": "+44 7700 900123", "Phone 2": "020 7946 0001", "Phone 2 label": "work"}
    add(page, "contacts", "contact", fields | {"Email": "not one", "Birthday": "May 14", "Last contact": "2099-01-01"})
    for label, mended in (("Email", "e@example.com"), ("Last contact", "2020-01-01")):
        expect(page.get_by_label(label, exact=True)).to_be_focused()
        page.get_by_label(label, exact=True).fill(mended)
        press(page, "Save")
    expect(page.locator(".row", has_text="Émile")).to_contain_text(
        "+44 7700 900123 · 020 7946 0001 (work) · e@example.com Birthday 14 May"
    )
    page.get_by_role("link", name="Émile Roux").click()
    page.get_by_label("Phone 3", exact=True).fill("555 0100")
    page.get_by_label("Phone 2", exact=True).fill("")
    press(page, "Save")
    expect(page.locator(".row", has_text="Émile")).to_contain_text("+44 7700 900123 · 555 0100 · e@example.com")
    for name in ("Zed", "Łukasz"):
        save(page, "people", name=name)
    page.goto("contacts")
    expect(page.locator(".row .name").last).to_have_text("Zed")
    for address in ("contacts", "contacts?q=07700+900123", "search?q=07700900123", "search?q=Rou", "contacts?q=emi"):
        page.goto(address)
        names = page.locator(".row .name").all_inner_texts()
        assert names.index("Émile Roux") < [*names, "Zed"].index("Zed")
    page.goto("calendar?day=2099-05-14")
    expect(page.locator("#agenda")).to_contain_text("Birthday Émile Roux", use_inner_text=True)


@pytest.mark.parametrize("is_new", [True, False])
def test_a_last_day_ends_a_repeat_unless_it_is_a_length_that_fits(page, is_new):
    title = f"Choir{is_new}"
    fields = {"Title": title, "Day": "2027-06-01", "Starts": "18:00", "Ends": "19:00", "Repeats": "every week"}
    add(page, "calendar", "event", fields | ({"Last day": "2027-07-20"} if is_new else {}))
    expect(page.locator("#receipt")).to_contain_text(title)
    if not is_new:
        page.goto(f"event?id={listed(page, 'calendar', title)[0]['id']}")
        page.get_by_label("Last day").fill("2027-07-20")
        press(page, "Save")
    expect(page.locator("#receipt")).to_contain_text("every Tuesday until Tue 20 Jul")
    assert listed(page, "calendar", title)[0]["end"].startswith("2027-06-01T19:00")
    add(page, "calendar", "event", fields | {"Title": "Away", "Last day": "2027-06-03"})
    expect(page.locator("#receipt")).not_to_contain_text("until")


def test_a_long_event_that_is_moved_past_its_own_last_day_keeps_its_length(page):
    page.goto(f"event?id={save(page, 'calendar', title='Regatta', start='2095-05-02', end='2095-05-04')['id']}")
    page.get_by_label("Day", exact=True).fill("2095-06-06")
    press(page, "Save")
    expect(page.locator("#receipt")).to_contain_text("Regatta")
    assert listed(page, "calendar", "Regatta")[0]["end"] == "2095-06-08"


def test_a_last_day_on_one_time_of_a_series_does_not_stretch_it_over_the_next(page):
    save(page, "calendar", title="Piano", start="2096-01-05T18:00", rrule="FREQ=WEEKLY;COUNT=20")
    page.goto("calendar?day=2096-01-05")
    page.locator("#agenda").get_by_role("link", name="Piano").click()
    page.get_by_label("Last day").fill("2096-03-01")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("To end the series, choose “Edit the whole series”")
    assert listed(page, "calendar", "Piano")[0]["exceptions"] == []


@pytest.mark.parametrize(
    ("noun", "fields", "refusal"),
    [
        ("contact", {"Name": "Al", "Phone": "555 0100", "Phone 2": "abc"}, "Phone 2: “abc” is not a phone number."),
        ("event", {"Title": "Fair", "Day": "2099-02-03", "Last day": "2099-02-01"}, "Last day: it is before the first"),
        ("link", {"Address or file path": "htps://example.com"}, "Address or file path: that is neither"),
        ("task", {"Title": "Dust", "Takes, in minutes": "0"}, "Takes, in minutes: it should be at least 1"),
    ],
)
def test_a_refusal_names_the_input_that_is_wrong(page, noun, fields, refusal):
    page.goto(noun)
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text(refusal)
    expect(page.get_by_label(refusal.partition(":")[0], exact=True)).to_be_focused()


def test_an_open_today_keeps_up_and_a_finished_notice_has_no_buttons(page):
    page.goto("")
    say(page, "remind me in 1 second to feed the newt")
    expect(page.locator("#inbox .new")).to_contain_text("Feed the newt", timeout=10_000)
    signed_in_elsewhere = page.request
    for text in ("mark feed the newt as done", "note: made elsewhere"):
        signed_in_elsewhere.post(f"{API}/chat", data={"text": text})
    expect(page.locator("#overview")).to_contain_text("Made elsewhere", timeout=10_000)
    expect(page.locator("#inbox .finished")).to_contain_text("Feed the newt")
    assert page.locator("#inbox button", has_text="Snooze").count() == 0


def test_chat_shows_a_sign_in_link_and_a_long_reply_from_its_start(page):
    page.goto("")
    say(page, "/web")
    expect(page.locator("#secret a")).to_have_attribute("href", re.compile("/signin"))
    say(page, "/help")
    expect(page.get_by_text("Write to me as you would")).to_be_in_viewport()
    assert page.locator("#latest").bounding_box()["y"] >= -1


def test_regenerate_leaves_the_brief_in_view(page):
    save(page, "tasks", title="Order toner", due="2020-01-01")
    page.goto("briefs")
    press(page, "Generate")
    save(page, "tasks", title="Order paper", due="2020-01-01")
    press(page, "Regenerate")
    expect(page.locator("#receipt")).to_have_text("Written afresh. Undo Close")


def test_search_finds_a_word_as_it_is_typed_and_says_what_a_hit_is(page):
    save(page, "notes", content="Vacation plans", archived=True)
    save(page, "tasks", title="Vacation fund", due="2099-01-05", rrule="FREQ=WEEKLY;BYDAY=MO")
    save(page, "links", url="https://example.com/v", title="Vacation rentals")
    save(page, "links", url="/home/me/My Vacation.pdf")
    for typed in ("vac", "vacati", "vacatio"):
        page.goto(f"search?q={typed}")
        expect(page.locator(".row")).to_have_count(4)
    for text in ("archived", "every Monday"):
        expect(page.locator("main")).to_contain_text(text)
    expect(page.get_by_role("link", name="Visit Vacation rentals")).to_have_attribute("href", "https://example.com/v")
    page.goto("library")
    expect(page.locator(".path")).to_have_text("/home/me/My Vacation.pdf")
    press(page, "Copy")
    assert (page.evaluate("getSelection().toString()"), page.locator('a[href^="file:"]').count()) == (
        "/home/me/My Vacation.pdf",
        0,
    )


def test_on_a_phone_a_day_shows_its_events_and_an_event_in_the_grid_opens(page):
    save(page, "calendar", title="Retreat", start="2097-03-05T15:00", end="2097-03-07T10:00")
    for day, hour in (("Wed 6 Mar", "All day"), ("Thu 7 Mar", "To 10:00")):
        page.goto("calendar?day=2097-03-01")
        page.get_by_role("link", name=day).click()
        expect(page.locator("#agenda .row", has_text="Retreat").locator(".hour")).to_have_text(hour)
        expect(page.locator("#agenda")).to_be_in_viewport()
    page.locator(".entry", has_text="Retreat").first.click()
    expect(page.get_by_label("Title")).to_have_value("Retreat")


def test_lists_that_differ_by_case_are_one_chip_and_a_new_task_joins_the_one_that_is_chosen(page):
    for name in ("Studio", "studio"):
        save(page, "tasks", title="Sweep", list=name)
    add(page, "tasks?list=studio", "task", {"Title": "Prime the canvas"})
    expect(page.locator("#todo")).to_contain_text("Prime the canvas")
    expect(page.locator(".chip", has_text="studio")).to_have_count(1)


def test_errors_are_in_words(page):
    for address in ("nothing/here", "say", "calendar?day=soon", "task?id=x"):
        page.goto(address)
        expect(page.locator("#refusal")).to_have_text(re.compile("^(There is no such page|Something in that address)"))
    add(page, "tasks", "task", {"Title": "Odd", "Due": "2099-01-01", "Repeats": "now and then"})
    expect(page.get_by_role("alert")).to_contain_text("Repeats: I can't follow that")
    add(page, "library", "link", {"Address or file path": "not an address"})
    expect(page.get_by_role("alert")).to_contain_text("neither a web address")
    page.goto("briefs")
    page.get_by_label("Kind of brief").select_option("follow_up")
    page.get_by_label("Subject or person").fill("Nobody")
    press(page, "Generate")
    expect(page.locator("#receipt")).to_have_text("There is no meeting to write that for.")
    page.goto("routines")
    expect(page.locator("main")).not_to_contain_text("Telegram")


def test_a_task_is_made_finished_and_taken_back_by_keyboard(page):
    def tab_to(name):
        for _ in range(200):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reaches {name}")

    page.goto("tasks?list=keys")
    tab_to("New task")
    expect(page.get_by_label("Title")).to_be_focused()
    page.keyboard.type("Oil the hinge\n")
    expect(page.locator("#todo")).to_contain_text("Oil the hinge")
    tab_to("Finish Oil the hinge")
    expect(page.locator("#done")).to_contain_text("Oil the hinge")
    tab_to("Undo")
    expect(page.locator("#todo")).to_contain_text("Oil the hinge")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_an_accessibility_checker_passes_on_each_tab_and_editor(signed_in, scheme):
    page, faults = signed_in(color_scheme=scheme), {}
    for text in (
        "/plugins linear on",
        "ran 5k",
        "lunch with Priya today at 11:59pm",
        "add task sweep by today",
        "note: a key #house",
    ):
        page.request.post(f"{API}/chat", data={"text": text})
    tabs = "calendar calendar?view=week calendar?view=year tasks habits notes contacts library briefs routines system"
    for address in ("", *tabs.split(), "search?q=key", "event", "contact", "routine", "accounts", "nothing"):
        page.goto(address)
        for violation in Axe().run(page).response["violations"]:
            faults[address, violation["id"]] = violation["nodes"][0]["html"][:150]
        assert page.evaluate("document.documentElement.scrollWidth") == 375, address
    page.close()
    assert faults == {}
