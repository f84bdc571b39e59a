"""The web door in this process."""

import html
import re

from fastapi.testclient import TestClient

from bot.web.app import create_app

API = "/api/second-brain"


def client(user, problem=None):
    return TestClient(create_app(user.app, "sesame", lambda: problem), "http://127.0.0.1")


def sign_in_code(user):
    return re.search(r"code=(\S+)", user.ask("/web"))[1]


def filled_form(page):
    """What an editor would send if it were saved untouched."""
    form = page.partition('class="card sheet editor">')[2].partition("</form>")[0]
    inputs = [dict(re.findall(r'(\w+)(?:="([^"]*)")?', tag)) for tag in re.findall(r"<input([^>]*)>", form)]
    found = {one["name"]: one.get("value", "on") for one in inputs if "value" in one or "checked" in one}
    found |= dict(re.findall(r'(?s)<textarea id="(\w+)"[^>]*>\n(.*?)</textarea>', form))
    for name, options in re.findall(r'(?s)<select id="(\w+)"(.*?)</select>', form):
        found[name] = (re.search(r'value="(\w*)" selected', options) or re.search(r'value="(\w*)"', options))[1]
    return {name: html.unescape(value) for name, value in found.items()}
