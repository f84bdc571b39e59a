import hmac
import io
import json
import zipfile
from urllib.parse import urlencode

import pytest
from aiogram.utils.web_app import check_webapp_signature
from fastapi.testclient import TestClient

from routines.scheduler import onboarding
from store.accounts import tokens, users
from store.db.engine import Database
from tests.support.fake_telegram import TOKEN
from tests.support.user import User
from tests.support.web import API, client


def upload(api, name="a.bin", content=b"bytes", **fields):
    return api.post(f"{API}/files/upload", files={"file": (name, content)}, data=fields)


def test_a_file_is_uploaded_attached_listed_downloaded_and_deleted(api):
    task = api.post(f"{API}/tasks/upsert", json={"title": "pay"}).json()
    content = bytes(range(256)) * 8192
    file = upload(api, "rechnung ü.bin", content, caption="gas bill", attach_to=f"tasks:{task['id']}").json()
    assert (file["name"], file["size"], file["tasks"]) == ("rechnung ü.bin", len(content), [task["id"]])
    assert [one["id"] for one in api.get(f"{API}/files", params={"q": "gas"}).json()["items"]] == [file["id"]]
    assert api.get(f"{API}/files/content", params={"id": file["id"]}).content == content
    assert api.post(f"{API}/files/update", json={**file, "tasks": []}).json()["tasks"] == []
    api.post(f"{API}/files/delete", json={"id": file["id"]})
    assert api.get(f"{API}/files/content", params={"id": file["id"]}).status_code == 404


@pytest.mark.parametrize(
    ("size", "fields", "status", "cause"),
    [
        (0, {}, 422, "empty"),
        (20 * 2**20 + 1, {}, 422, "limit of 20 MB"),
        (22 * 2**20, {}, 413, "Too Large"),
        (1, {"attach_to": "tasks:99"}, 422, "no task 99"),
        (1, {"attach_to": "links:1"}, 422, "KIND:ID"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(api, size, fields, status, cause):
    answer = upload(api, content=bytes(size), **fields)
    assert (answer.status_code, cause in answer.text, api.get(f"{API}/files").json()["total"]) == (status, True, 0)


@pytest.mark.parametrize(
    ("name", "served_as", "disposition"),
    [
        ("a.html", "application/octet-stream", "attachment"),
        ("a.svg", "application/octet-stream", "attachment"),
        ("a.pdf", "application/octet-stream", "attachment"),
        ("a.png", "image/png", "inline"),
    ],
)
def test_a_file_is_never_served_as_active_content(api, browser, name, served_as, disposition):
    number = upload(api, name, b"<script>alert(1)</script>", caption="<script>alert(2)</script>").json()["id"]
    headers = browser.get("/download", params={"id": number, "show": 1}).headers
    assert (headers["content-type"], headers["content-disposition"].partition(";")[0]) == (served_as, disposition)
    assert ("sandbox" in headers["content-security-policy"], headers["x-content-type-options"]) == (True, "nosniff")
    assert all("&lt;script&gt;alert(2)" in browser.get(path).text for path in ("/library", f"/file?id={number}"))


def test_only_its_owner_reaches_a_file(user, api, browser, stranger):
    number = upload(api).json()["id"]
    with user.app.database.write() as connection:
        onboarding.create_defaults(scope := users.create(connection, "UTC", user.now))
        member = TestClient(stranger.app, "http://127.0.0.1", cookies={"second_brain": tokens.issue(scope, "session")})
    assert [one.get(f"/download?id={number}").status_code for one in (browser, member, stranger)] == [200, 404, 401]
    assert stranger.post("/upload", files={"file": ("a.bin", b"1")}).status_code == 401
    exports = (zipfile.ZipFile(io.BytesIO(one.get("/export.zip").content)) for one in (browser, member))
    assert [export.namelist()[1:] for export in exports] == [["files/1 a.bin"], []]


def init_data(user, telegram_id=1, age=0, token=TOKEN):
    fields = {"auth_date": int(user.now.timestamp()) - age, "signature": "x", "user": json.dumps({"id": telegram_id})}
    signed = "\n".join(f"{name}={value}" for name, value in fields.items()).encode()
    key = hmac.digest(b"WebAppData", token.encode(), "sha256")
    data = urlencode({**fields, "hash": hmac.digest(key, signed, "sha256").hex()})
    assert check_webapp_signature(token, data)
    return data


@pytest.mark.parametrize(
    ("how", "status"), [({}, 200), ({"age": 3600}, 401), ({"telegram_id": 2}, 401), ({"token": "1:other"}, 401)]
)
def test_the_mini_app_signs_in_only_a_user_whom_telegram_has_just_vouched_for(tmp_path, how, status):
    user = User(database=Database(tmp_path / "brain.db"), bot_token=TOKEN)
    browser = client(user)
    browser.post("/app", data={"init_data": init_data(user, **how)})
    assert browser.get("/tasks").status_code == status
