"""Chromium at the size of a phone, signed in to a real server."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.installation import Installation

API = "api/second-brain"

_IS_CI, _CHROMIUM = os.environ.get("CI"), shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def signed_in(tmp_path_factory):
    """Opens a window, with or without scripts."""
    if _CHROMIUM is None:
        (pytest.fail if _IS_CI else pytest.skip)("Chromium is not installed.")
    installation = Installation(tmp_path_factory.mktemp("page")).start()
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=_CHROMIUM, args=_QUIET)
            first = browser.new_page()
            first.goto(installation.sign_in_link)
            first.get_by_role("button", name="Sign in").click()
            expect(first.get_by_role("heading", name="Today")).to_be_visible()
            usual = {
                "storage_state": first.context.storage_state(),
                "viewport": {"width": 375, "height": 700},
                "base_url": first.url,
            }
            first.close()

            def window(**options):
                return browser.new_page(**usual | options)

            window.installation = installation
            yield window
    finally:
        installation.close()


@pytest.fixture
def page(signed_in):
    made, faults = signed_in(), []
    made.on("pageerror", lambda error: faults.append(error))
    made.on("console", lambda line: faults.extend([line.text] if "Content Security Policy" in line.text else []))
    yield made
    assert (faults, made.evaluate("document.documentElement.scrollWidth")) == ([], 375)
    made.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def add(page, tab, noun, fields):
    page.goto(tab)
    page.get_by_role("link", name=f"New {noun}").click()
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    press(page, "Save")
    expect(page.locator("#receipt > *, [aria-invalid]").first).to_be_visible()  # It has been saved, or refused.


def listed(page, kind, q):
    return page.request.get(f"{API}/{kind}", params={"q": q}).json()["items"]


def save(page, kind, **fields):
    return page.request.post(f"{API}/{kind}/upsert", data=fields).json()


def say(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")
