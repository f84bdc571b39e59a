import json
from unittest.mock import ANY

import pytest

from bot import demo_data
from bot.subjects import registry
from bot.web import special_forms
from store.accounts import accounts, tokens, users
from tests.support.web import API, filled_form

EDITORS = special_forms.editors(registry())

MADE = {
    "tasks": {"title": "Tax", "due": "2027-03-12", "priority": "high", "list": "home", "details": "a\nb"},
    "reminders": {"title": "Call", "due": "2027-03-11T15:00:00+00:00", "rrule": "FREQ=WEEKLY;BYDAY=TH"},
    "calendar": {"title": "Trip", "start": "2027-05-14", "end": "2027-05-16", "location": "Porto"},
    "notes": {"title": "Key", "content": "Under the pot", "tags": ["house"], "pinned": True},
    "people": {"name": "Ana", "title": "Vet", "phone": "0123", "email": "a@example.com", "birthday": "--05-14"},
    "links": {"url": "https://example.com/a?b=c", "title": "A", "summary": "About a", "tags": ["x"]},
}


@pytest.fixture
def post(api):
    return lambda path, **body: api.post(f"{API}/{path}", json=body).json()


@pytest.fixture
def get(api):
    return lambda path, **asked: api.get(f"{API}/{path}", params=asked).json()


def titles(page):
    return [one.get("name") or one["title"] for one in page["items"]]


@pytest.mark.parametrize("kind", MADE)
def test_a_record_is_made_changed_deleted_and_brought_back(post, get, kind):
    made = post(f"{kind}/upsert", **MADE[kind])
    assert MADE[kind].items() <= made.items()
    assert post(f"{kind}/upsert", **made) == made
    changed = post(f"{kind}/upsert", id=made["id"], title="Other")
    assert get(kind)["items"] == [changed] == [{**made, "title": "Other"}]
    token = post(f"{kind}/delete", id=made["id"])["undo_token"]
    assert (get(kind)["items"], post(f"{kind}/delete", id=made["id"])) == (
        [],
        {"detail": "id: there is no such record."},
    )
    post("press", token=token)
    assert get(kind)["items"] == [changed]


def test_bad_input_names_its_field_and_changes_nothing(user, api):
    before = user.records()
    for path, body, field in [
        ("tasks/upsert", {}, "title"),
        ("tasks/upsert", {"title": " "}, "title"),
        ("tasks/upsert", {"title": "a", "due": "2027-02-30"}, "due"),
        ("tasks/upsert", {"title": "a", "due": "whenever"}, "due"),
        ("tasks/upsert", {"title": "a", "staus": "done"}, "staus"),
        ("tasks/upsert", {"title": "a", "due": "2027-03-12", "rrule": "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=31"}, "rrule"),
        ("reminders/upsert", {"title": "a", "due": "2020-01-01T09:00"}, "due"),
        ("calendar/upsert", {"title": "a"}, "start"),
        ("calendar/upsert", {"title": "a", "start": "2027-03-12T10:00", "end": "2027-03-12T09:00"}, "end"),
        ("people/upsert", {"name": "a", "birthday": "soon"}, "birthday"),
        ("routines/create", {"capability": "topic-watch"}, "topic"),
        ("briefs/generate", {"kind": "pre_meeting"}, "event_id"),
    ]:
        answer = api.post(f"{API}/{path}", json=body)
        assert (answer.status_code, answer.json()["detail"].partition(":")[0]) == (422, field)
    assert user.records() == before


def test_lists_are_filtered_before_they_are_paged(post, get):
    for number in range(7):
        post(
            "notes/upsert",
            content=f"Note {number} {'café' if number % 2 else 'tea'}",
            tags=["a%"] if number < 2 else ["ab"],
        )
    first = get("notes", q="cafe", limit=2)
    rest = get("notes", q="cafe", limit=2, cursor=first["next"])
    assert (titles(first) + titles(rest), rest["next"]) == (["Note 5 café", "Note 3 café", "Note 1 café"], None)
    assert titles(get("notes", tag="a%")) == ["Note 1 café", "Note 0 tea"]
    assert [hit["kind"] for hit in get("search", q="tea")["items"]] == ["notes"] * 4


def test_a_series_is_one_record_and_a_stretch_lists_its_occurrences(post, get):
    def starts():
        return [one["start"][5:] for one in get("calendar", **{"from": "2027-03-20", "to": "2027-04-05"})["items"]]

    series = post("calendar/upsert", title="Yoga", start="2027-03-15T18:00", rrule="FREQ=WEEKLY")
    assert (series["rrule"], len(get("calendar")["items"])) == ("FREQ=WEEKLY;BYDAY=MO", 1)
    assert starts() == ["03-22T18:00:00+00:00", "03-29T18:00:00+01:00", "04-05T18:00:00+01:00"]
    post("calendar/delete", id=series["id"], occurrence="2027-03-22T18:00:00+00:00")
    post("calendar/upsert", id=series["id"], occurrence="2027-03-29T18:00:00+01:00", start="2027-03-30T07:00")
    post("calendar/upsert", id=series["id"], start="2027-03-15T19:00")
    assert starts() == ["03-30T07:00:00+01:00", "04-05T19:00:00+01:00"]


def test_what_is_made_here_goes_off_and_a_repeating_task_moves_on(user, post):
    post("reminders/upsert", title="Call", due="in 20 minutes")
    task = post("tasks/upsert", title="Bins", due="2027-03-10", rrule="every week")
    user.until("2027-03-10T12:30")
    assert user.pushed() == ["2027-03-10T12:20"]
    assert {"status": "todo", "due": "2027-03-17"}.items() <= post("tasks/upsert", id=task["id"], status="done").items()


def test_routines_and_briefs(post, get):
    review = post(
        "routines/create", capability="scheduled-review", topic="Board", cadence="FREQ=WEEKLY;BYDAY=FR", at="16:00"
    )
    assert review["next_run"] == "2027-03-12T16:00:00+00:00"
    assert post("routines/update", **review) == review
    assert post("routines/update", id=review["id"], cadence="daily")["next_run"] == "2027-03-10T16:00:00+00:00"
    assert post("routines/update", id=review["id"], enabled=False)["next_run"] is None
    assert (
        post("routines/create", capability="morning-brief")["id"] == get("routines/catalog")["items"][0]["routine_id"]
    )
    event = post("calendar/upsert", title="Board meeting", start="2027-03-11T10:00")
    assert "Board meeting" in post("briefs/generate", routine_id=review["id"])["content"]
    for kind in ("morning", "weekly_review", "pre_meeting", "follow_up"):
        brief = post(
            "briefs/generate", kind=kind, **({"event_id": event["id"]} if "_" in kind and kind[0] != "w" else {})
        )
        assert get("briefs", kind=kind)["items"] == [brief]
    assert post("briefs/update", id=brief["id"], content="Mine")["content"] == "Mine"
    assert post("sync") == {"accounts": []}


def test_a_change_that_guests_would_hear_of_goes_to_the_user_for_a_tap(user, api, post):
    event = post("calendar/upsert", title="Review", start="2027-03-11T10:00", attendees=["ana@example.com"])
    with user.app.writing(user.app.owner_id) as scope:
        account = accounts.connect(
            scope, accounts.Account(provider="dav", name="a", uses=("calendar",), secret="", connected_at=user.now)
        )
        accounts.set_default_calendar(
            scope,
            accounts.save_collection(
                scope, account, accounts.Collection(use="calendar", key="k", name="Work", writable=True)
            ),
        )
    assert api.post(f"{API}/calendar/delete", json={"id": event["id"]}).status_code == 202
    user.run_until(user.now)
    assert user.kept("events") == ["Review"]
    user.press("Approve")
    assert user.kept("events") == []


def test_one_user_reaches_nothing_of_anothers_by_any_route(user, stranger):
    demo_data.fill(user.app)
    user.app.direct.run(1, "captures.create", {"text": "Notes of the Harbor launch call"})
    user.send(b"Harbor launch", "a.bin", "Harbor launch plan")
    user.run_until(user.now)
    before, token = user.records(), user.shown[-1].buttons[0].token
    with user.app.database.write() as connection:
        stranger.cookies["second_brain"] = tokens.issue(users.create(connection, "UTC", user.now), "session")
    its = {"id": 1, "event_id": 1, "routine_id": 1, "token": token, "ids": [1], "text": "delete the tax forms"}
    by_id = {f"{API}/files/content": {"id": 1}}
    document, answers = stranger.get("/openapi.json").json(), []
    for path, methods in document["paths"].items():
        if "get" in methods:
            answers.append(stranger.get(path, params={"q": "Harbor"} if "search" in path else by_id.get(path, {})))
            continue
        schema = str(methods["post"].get("requestBody", "")).partition("schemas/")[2].partition("'")[0]
        known = document["components"]["schemas"].get(schema, {}).get("properties", {})
        answers.append(stranger.post(path, json={name: its[name] for name in its if name in known}))
        assert answers[-1].status_code == (
            404
            if path.endswith(("upsert", "update", "delete", "generate"))
            else 422
            if path.endswith(("create", "upload"))
            else 200
        ), path
    for path, editor in EDITORS.items():
        tries = (stranger.get(f"/{path}?id=1"), stranger.post("/do", data={"do": f"{editor.kind}.remove", "id": 1}))
        assert [one.status_code for one in tries] == [404, 404]
        answers += [stranger.get(f"/{editor.tab}?done=1"), stranger.post(f"/{path}", data={"id": 1, "title": "Mine"})]
    answers += [stranger.get(path) for path in ("/", "/inbox", "/system", "/search?q=Harbor", "/capture?id=1")]
    assert not [
        one.url for one in answers if any(word in one.text for word in ("Harbor launch", "Nair", "plants", "blue pot<"))
    ]
    assert user.records() == before


def test_an_editor_saved_untouched_changes_nothing(user, browser):
    demo_data.fill(user.app)
    user.send(b"1", "a.bin", "note: the warranty")
    before = json.loads(user.app.delivery.export(1))
    for path, editor in EDITORS.items():
        for record in before[editor.kind]:
            form = filled_form(browser.get(f"/{path}", params={"id": record["id"], "edit": 1}).text)
            assert browser.post(f"/{path}", data=form, follow_redirects=False).status_code == 303
    assert json.loads(user.app.delivery.export(1)) == before


def test_a_refused_form_keeps_what_was_typed(browser):
    typed = {
        **filled_form(browser.get("/event").text),
        "title": 'A "b" <c>',
        "rrule": "now and then",
        "description": "\nx",
    }
    page = browser.post("/event", data=typed)
    assert (page.status_code, "Try words such as" in page.text) == (422, True)
    assert filled_form(page.text) == typed | {"once": ANY}


def test_text_stays_text_on_every_tab_and_only_plain_links_are_clickable(browser, post):
    evil = '"><b id=evil>'
    for kind, fields in MADE.items():
        post(
            f"{kind}/upsert",
            **{
                **fields,
                **dict.fromkeys({"title", "name", "content", "list", "location", "summary"} & fields.keys(), evil),
            },
        )
    browser.post("/upload", files={"file": (f"{evil}.png", b"1")}, data={"caption": evil})
    post("activities/upsert", title=evil, details=evil)
    post("links/upsert", url="javascript:alert(1)", tags=[evil])
    post("briefs/generate", kind="weekly_review")
    paths = [
        "",
        "search?q=evil",
        "calendar?day=2027-05-14",
        *(f"{path}?id=1&back=//evil" for path in EDITORS),
        *(one.tab for one in EDITORS.values()),
    ]
    pages = "".join(browser.get(f"/{path}").raise_for_status().text for path in paths)
    assert ("&lt;b id=evil&gt;" in pages, "<b id=evil>" in pages, 'href="javascript' in pages, 'href="//' in pages) == (
        True,
        False,
        False,
        False,
    )
