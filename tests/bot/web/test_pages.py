import re

import pytest

from tests.support.web import API, client, sign_in_code


def miss_a_reminder(user, title="post the form"):
    user.say(f"remind me in 1 hour to {title}")
    user.set_reachable(False)
    user.until("2027-03-10T13:00")


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Cookie": "second_brain=guess"}])
@pytest.mark.parametrize("path", ["/chat", "/press", "/notices/read", "/notices"])
def test_the_api_needs_the_token(stranger, path, headers):
    method = "GET" if path == "/notices" else "POST"
    assert stranger.request(method, API + path, headers=headers, content="{not json").status_code == 401


def test_the_page_and_its_forms_need_a_session(user, stranger):
    assert "/web" in stranger.get("/").text
    assert stranger.post("/say", data={"text": "todo: intrude"}).status_code == 401
    assert user.kept("tasks") == []


def test_health_is_open_and_fails_with_the_scheduler(user, stranger):
    assert stranger.get("/healthz").status_code == 200
    assert client(user, problem="stopped").get("/healthz").status_code == 503


def test_chat_answers_with_a_turn_whose_buttons_can_be_pressed(user, api):
    turn = api.post(f"{API}/chat", json={"text": "remind me at 3pm to call"}).json()
    (token,) = turn.pop("button_tokens")
    assert turn == {
        "reply": "⏰ Call · today, Wed 10 Mar, 15:00",
        "buttons": ["Undo"],
        "route": "personal_assistant",
        "topic": "reminders",
        "effect": "write",
        "when": "2027-03-10T15:00:00+00:00",
        "rrule": None,
        "model_calls": 0,
    }
    assert "Undone" in api.post(f"{API}/press", json={"token": token}).json()["reply"]
    assert user.kept("reminders") == []
    assert user.shown == []


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/chat", "{}", "text"),
        ("/chat", '{"text": 5}', "text"),
        ("/chat", '{"text": "' + "x" * 20_000 + '"}', "text"),
        ("/chat", "{", "body"),
        ("/press", "{}", "token"),
        ("/notices/read", '{"idz": [1]}', "idz"),
        ("/notices/read", '{"ids": [99999999999999999999]}', "ids.0"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_names_its_field(api, path, body, field):
    answer = api.post(API + path, content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith(f"{field}: ")


def test_a_body_over_the_limit_is_refused(api):
    assert api.post(f"{API}/chat", json={"text": "hi", "padding": "x" * 2**20}).status_code == 413


def test_looking_marks_nothing_and_telegram_still_gets_it(user, api, browser):
    miss_a_reminder(user)
    assert "Post the form" in browser.get("/").text
    assert [notice["read"] for notice in api.get(f"{API}/notices").json()["items"]] == [False]
    user.set_reachable(True)
    assert user.pushed() == ["2027-03-10T13:00"]


@pytest.mark.parametrize("how", ["read", "read all", "press"])
def test_a_notice_dealt_with_on_the_web_is_not_pushed(user, api, how):
    miss_a_reminder(user)
    (notice,) = api.get(f"{API}/notices").json()["items"]
    if how == "press":
        api.post(f"{API}/press", json={"token": notice["button_tokens"][1]})
    else:
        assert api.post(f"{API}/notices/read", json={"ids": [notice["id"]]} if how == "read" else {}).json()["marked"]
    user.set_reachable(True)
    assert user.pushed() == []
    assert api.get(f"{API}/notices").json()["items"][0]["read"]


def test_notices_are_paged_newest_first(user, api):
    user.say("remind me every hour to drink")
    user.until("2027-03-10T15:00")
    first = api.get(f"{API}/notices", params={"limit": 2}).json()
    rest = api.get(f"{API}/notices", params={"limit": 2, "cursor": first["next"]}).json()
    assert [notice["at"][11:16] for notice in first["items"] + rest["items"]] == ["15:00", "14:00", "13:00"]
    assert rest["next"] is None


def test_a_sign_in_link_survives_a_preview_works_once_and_expires(user, stranger):
    code, unused = sign_in_code(user), sign_in_code(user)
    assert stranger.get("/signin", params={"code": code}).status_code == 200
    cookie = stranger.post("/signin", data={"code": code}, follow_redirects=False).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    assert stranger.get(f"{API}/notices").status_code == 200
    assert stranger.post("/signin", data={"code": code}).status_code == 401
    user.until("2027-03-10T13:01")
    assert stranger.post("/signin", data={"code": unused}).status_code == 401


def test_a_sign_in_code_is_not_left_in_the_database(user):
    code = sign_in_code(user)
    with user.app.database.read() as connection:
        assert code not in "".join(connection.connection.driver_connection.iterdump())


def test_signing_out_ends_the_session_itself(browser, stranger):
    session = browser.cookies["second_brain"]
    browser.post("/signout")
    assert stranger.get("/", headers={"Cookie": f"second_brain={session}"}).status_code == 401


@pytest.mark.parametrize("headers", [{"Origin": "http://elsewhere.example"}, {"Sec-Fetch-Site": "same-site"}])
def test_another_site_cannot_use_the_cookie(user, browser, headers):
    assert browser.post("/say", data={"text": "todo: forged"}, headers=headers).status_code == 403
    assert user.kept("tasks") == []


def test_the_page_works_with_no_script_and_keeps_text_as_text(user, browser):
    miss_a_reminder(user, "<img src=x onerror=alert(1)>")
    page = browser.post("/say", data={"text": "todo: <script>alert(1)</script> now"}).text
    assert "&lt;script&gt;alert(1)" in page
    assert "&lt;img src=x" in page
    assert not re.search("<img src=x|<script>", page)
    assert "Undone" in browser.post("/press", data={"token": re.search(r'value="(\S+)">Undo', page)[1]}).text
    assert "Nothing new" in browser.post("/read", data={"ids": re.search(r'name="ids" value="(\d+)', page)[1]}).text


def test_a_refused_message_stays_in_the_box(browser):
    page = browser.post("/say", data={"text": "y" * 20_000})
    assert page.status_code == 422
    assert f">{'y' * 20_000}</textarea>" in page.text


@pytest.mark.parametrize(
    ("host", "status"),
    [("evil.example", 400), ("localhost:8765", 200), ("[::1]:80", 200), ("192.168.1.5", 200), ("[", 400)],
)
def test_only_our_own_names_are_answered(api, host, status):
    assert api.get(f"{API}/tasks", headers={"Host": host}).status_code == status


def test_guessing_at_sign_in_is_stopped_for_a_while(user, stranger):
    assert {stranger.post("/signin", data={"code": f"guess{number}"}).status_code for number in range(10)} == {401}
    code = sign_in_code(user)
    assert stranger.post("/signin", data={"code": code}).status_code == 429
    user.until("2027-03-10T12:15")
    assert stranger.post("/signin", data={"code": code}).status_code == 200


def test_guessing_the_token_is_stopped_but_one_stale_token_is_not(stranger):
    def statuses(tokens):
        return [stranger.get(f"{API}/usage", headers={"Authorization": f"Bearer {one}"}).status_code for one in tokens]

    assert statuses(["stale"] * 101 + ["sesame"])[-2:] == [401, 200]
    assert statuses([*range(100), "sesame"])[-1] == 429


def test_signing_out_everywhere_ends_other_sessions(user, browser):
    other = client(user)
    other.post("/signin", data={"code": sign_in_code(user)})
    browser.post("/signout", data={"everywhere": "1"})
    assert other.get("/").status_code == 401
