import pytest

from connectors import pages
from connectors.html_text import TitledText
from connectors.services import ProviderError
from store.accounts import accounts
from tests.support.fake_services import FakeService
from tests.support.user import User

PAGES = {
    "https://docs.example/plan": "Hello.\nWe use cookies to make this page far better for you.\n"
    "The pricing moves to three tiers from April onwards.",
    "https://acme.example/": "Acme builds harbour lights for small ports. "
    "The guest wifi password is tulip99 for all pricing visitors.",
}


class Search(FakeService):
    def answer(self, request):
        assert (request.path, request.query["format"]) == ("/search", "json")
        return {
            "results": [
                {"url": "https://news.example/1", "content": "Dana Whitfield was named head of buying at Acme."}
            ]
        }


@pytest.fixture
def fetched(monkeypatch):
    urls = []

    def fetch(url):
        urls.append(url)
        if url not in PAGES:
            raise ProviderError("down", "it cannot be reached")
        return TitledText("", PAGES[url])

    monkeypatch.setattr(pages, "fetch", fetch)
    return urls


def with_meeting(**options):
    user = User(**options)
    links = (
        "https://docs.example/plan, https://gone.example/x https://acme.zoom.us/j/1 https://cal.example/rsvp?token=1"
    )
    guests = ["dana@acme.example", "sam@gmail.com"]
    user.app.direct.run(
        1, "people.upsert", {"name": "Dana Whitfield", "email": guests[0], "company": "Acme", "notes": "owes me money"}
    )
    user.app.direct.run(
        1,
        "events.upsert",
        {"title": "Pricing call", "start": "2027-03-10T14:00", "description": links, "attendees": guests},
    )
    user.say("note: pricing floor is forty")
    return user


def research_in(text):
    return text.partition("Research\n")[2].split("\n")


def test_each_line_has_its_source_and_no_query_holds_anything_private(fetched):
    with Search() as search:
        user = with_meeting(reads_links=True, search_url=search.url)
        assert (research_in(user.ask("brief me on my 2pm")), fetched) == ([""], [])
        assert research_in(user.ask("research my 2pm")) == [
            "• The pricing moves to three tiers from April onwards. — https://docs.example/plan",
            "• Acme builds harbour lights for small ports. — https://acme.example/",
            "• Dana Whitfield was named head of buying at Acme. — https://news.example/1",
            "Could not be read: https://gone.example/x",
        ]
    assert sorted(fetched) == ["https://acme.example/", "https://docs.example/plan", "https://gone.example/x"]
    assert [request.query["q"] for request in search.requests] == ["Dana Whitfield Acme"]


def test_as_a_routines_option_the_brief_comes_once_and_on_time(fetched):
    user = with_meeting(reads_links=True)
    assert "with research" in user.ask("research my meetings from now on")
    user.until("2027-03-10T14:00")
    assert (user.pushed("pre-meeting-brief"), len(fetched)) == (["2027-03-10T13:00"], 3)
    assert "three tiers" in user.texts("pre-meeting-brief")[0]
    assert "with research" not in user.ask("stop researching my meetings")


def test_if_the_research_breaks_the_plain_brief_still_comes(monkeypatch):
    monkeypatch.setattr(pages, "fetch", lambda _: 1 / 0)
    user = with_meeting(reads_links=True)
    user.say("research my meetings")
    user.until("2027-03-10T14:00")
    assert user.pushed("pre-meeting-brief") == ["2027-03-10T13:00"]


def test_a_model_chooses_the_facts_and_one_with_no_source_is_dropped(fetched, model):
    model.script = ["- Three tiers begin in April. [1]\nThey are about to be sold.\nDana is leaving. [9]"]
    user = with_meeting(reads_links=True, models=model.choices("compatible"))
    assert research_in(user.ask("research the pricing call"))[:-1] == [
        "• Three tiers begin in April. — https://docs.example/plan"
    ]
    assert not any(private in model.asked[0].raw for private in ("forty", "owes", "tulip99"))


def test_no_page_is_read_where_that_is_switched_off_and_research_to_be_done_is_no_brief(fetched):
    user = with_meeting()
    assert "no links" in user.ask("research my 2pm")
    assert ("Research\n" in user.ask("research the pricing of boilers"), fetched) == (False, [])


@pytest.mark.parametrize("name", ["me@acme.example", "me@acme.example at dav.example/calendars"])
def test_the_users_own_domain_is_not_looked_up(fetched, name):
    user = with_meeting(reads_links=True)
    with user.app.writing(1) as scope:
        account = accounts.Account(provider="dav", name=name, uses=("calendar",), secret="lost", connected_at=user.now)
        accounts.connect(scope, account)
    user.say("research my 2pm")
    assert sorted(fetched) == ["https://docs.example/plan", "https://gone.example/x"]
