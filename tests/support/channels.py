"""One user's API, page and MCP server, in this process."""

import asyncio
import html
import re
from functools import cache

from fastapi.testclient import TestClient
from mcp import Client

from bot import mcp_server
from bot.web.app import create_app
from store.changelog import changes
from tests.support.web import API, filled_form, sign_in_code


class _CurrentApp:
    """Stands for the latest test's app, since building the web application costs more than most tests."""

    app = None

    def __getattr__(self, name):
        return getattr(_CurrentApp.app, name)


@cache
def _web_application(_registry):
    """One for each registry, since the routes are made from it."""
    return create_app(_CurrentApp(), "sesame", lambda: None)


class Channels:
    def __init__(self, user):
        _CurrentApp.app = user.app
        self.user, self.browser = user, TestClient(_web_application(user.app.registry), "http://127.0.0.1")
        self.api = TestClient(self.browser.app, str(self.browser.base_url), headers={"Authorization": "Bearer sesame"})
        self.browser.post("/signin", data={"code": sign_in_code(user)})

    def start_afresh(self):
        """Delete the user's records, which is much quicker than making another application."""
        with self.user.app.writing(self.user.app.owner_id) as scope:
            for kind in scope.kinds.searched:
                for record in changes.find(scope, scope.kinds[kind]):
                    changes.delete(scope, record)

    def get(self, path, **query):
        return self.api.get(f"{API}/{path}", params=query).raise_for_status().json()

    def post(self, path, **body):
        response = self.api.post(f"{API}/{path}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def refusal(self, path, **body):
        response = self.api.post(f"{API}/{path}", json=body)
        return response.status_code, response.json().get("detail")

    def mcp(self, tool, **arguments):
        async def call():
            async with Client(mcp_server.create_server(self.user.app)) as connected:
                return await connected.call_tool(f"second_brain_{tool}", arguments)

        result = asyncio.run(call())
        assert not result.is_error, result.content
        return result.structured_content

    def form(self, editor, **query):
        """Open an editor, and return what it would send untouched."""
        return filled_form(self.browser.get(f"/{editor}", params=query).raise_for_status().text)

    def submit(self, editor, query, /, **typed):
        """Open an editor, type into some of its inputs, and save. None clears a checkbox."""
        form = {name: value for name, value in {**self.form(editor, **query), **typed}.items() if value is not None}
        response = self.browser.post(f"/{editor}", data=form, follow_redirects=False)
        assert response.status_code == 303, html.unescape(str(re.findall(r'id="refusal".*', response.text)))
