from datetime import timedelta

import pytest

from tests.support.fake_provider import Answer
from tests.support.fake_services import Site


def rss(*titles):
    items = (
        f"<item><title>{one}</title><link>/{hash(one)}</link><guid isPermaLink='false'>{one}</guid></item>"
        for one in titles
    )
    return f"<?xml version='1.0'?><rss version='2.0'><channel><title>Cell News</title>{''.join(items)}</channel></rss>"


ATOM = """<?xml version="1.0" encoding="{}"?><feed xmlns="http://www.w3.org/2005/Atom"><title>Café log</title>
<entry><id>urn:1</id><title type="html">Crème &lt;b&gt;brûlée&lt;/b&gt;</title>
<link href="javascript:alert(1)"/></entry></feed>"""


@pytest.fixture
def site(owner):
    with Site() as fake:
        fake.pages["/feed"] = rss("Old solid state batteries story")
        owner.say("/plugins feeds on")
        yield fake


def test_a_new_item_reaches_a_topic_watch_once_and_older_ones_are_only_searchable(owner, site):
    owner.say("keep an eye on solid state batteries")
    assert "Following Cell News" in owner.ask(f"follow {site.url}/feed?a=1")
    site.pages["/feed"] = rss("Solid state batteries enter production", "Otters", "Old solid state batteries story")
    owner.until("2027-03-11T12:00")
    (notice,) = owner.texts("topic-watch")
    assert ("📰 Solid state batteries enter production · Cell News" in notice, "Old" in notice) == (True, False)
    assert owner.texts("feeds") == []
    assert "📰 Otters" in owner.ask("search otters")
    assert site.requests[-1].headers["If-None-Match"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_atom_is_found_from_its_site_in_any_encoding_and_its_markup_is_dropped(owner, site, encoding):
    site.pages["/"] = (
        '<html><head><link rel="alternate" type="application/atom+xml" href="/atom"></head><body>Hi</body></html>'
    )
    site.pages["/atom"] = ATOM.format(encoding).encode(encoding)
    assert "Following Café log" in owner.ask(f"my mate has a blog, new posts are at {site.url}")
    found = owner.ask("search brûlée")
    assert ("Crème brûlée · Café log" in found, "javascript" in found) == (True, False)


def test_an_answer_that_names_a_file_is_not_opened_as_one(owner, site, tmp_path):
    (tmp_path / "private.xml").write_text(rss("Private"))
    site.pages["/feed"] = str(tmp_path / "private.xml")
    assert owner.ask(f"follow {site.url}/feed") == "I find no RSS or Atom feed at that address."


def test_following_is_undone_whole_and_unfollowing_leaves_other_requests_alone(owner, site):
    owner.ask(f"follow {site.url}/feed", "undo")
    assert "no feeds" in owner.ask("/feeds")
    assert "Old solid" not in owner.ask("search batteries")
    owner.ask(f"follow {site.url}/feed", "message me when anything mentions Harbor launch")
    assert "No longer following" not in owner.ask("stop following Harbor launch")
    assert owner.ask("unfollow cell news") == "📰 No longer following Cell News."


def test_a_dead_feed_is_named_once_and_costs_the_others_nothing_and_old_items_go(owner, site):
    site.pages["/other"] = ATOM.format("utf-8")
    owner.ask(f"follow {site.url}/other", f"follow {site.url}/feed")
    site.pages["/other"], site.pages["/feed"] = Answer(503, b""), rss("Otters &#55357;&#56832;")
    for days in (1, 4, 1):
        owner.restart_at(owner.now + timedelta(days=days))
    assert ["Café log has not worked" in text for text in owner.texts("feeds")] == [True]
    assert "📰 Otters" in owner.ask("search otters")
    owner.restart_at(owner.now + timedelta(days=31))
    assert "📰" not in owner.ask("search otters")


def test_only_the_owner_reaches_a_private_address_and_not_by_a_redirect(owner, site):
    with Site() as other:
        other.pages["/feed"], site.pages["/away"] = rss("Private"), Answer(302, b"", {"Location": f"{other.url}/feed"})
        assert "not a public address" in owner.ask(f"follow {site.url}/away")
        owner.add_members("Ana", "Tom")
        owner.speak_as("Tom")
        assert "not a public address" in owner.ask("/plugins feeds on", f"follow {other.url}/feed")
        assert other.requests == []
