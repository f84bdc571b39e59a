"""Follows RSS and Atom feeds. Their items can be searched, and topic watches report the new ones."""

import re
from datetime import datetime, timedelta
from hashlib import sha256
from html import unescape
from io import BytesIO
from typing import Annotated, Any
from urllib.parse import urljoin

from pydantic import AfterValidator, Field

from secondbrain import Button, Context, Plugin, PluginError, Reply, Response

plugin = Plugin("Feeds", "It follows the RSS and Atom feeds that you name, so that your topic watches have news.")

Address = Annotated[str, Field(pattern=r"^(?i:https?://\S+|[\w-]+(\.[\w-]+)*\.[a-z]{2,}(/\S*)?)$", max_length=2000)]
Feed = dict[str, Any]

# Some sites write an emoji as references to its two surrogates.
_HALF_A_CHARACTER = re.compile(rb"(?i)&#(?:55[3-9]\d\d|56\d{3}|57[0-2]\d\d|573[0-3]\d|xd[89a-f][0-9a-f]{2});")
_EVERY, _KEPT, _DEAD_AFTER = timedelta(minutes=30), timedelta(days=30), timedelta(days=3)
_MOST_FEEDS, _FEEDS_PER_RUN, _MOST_NEW, _MOST_AT_FIRST, _MOST_SEEN, _MOST_DELETED = 100, 3, 50, 10, 2000, 300


def _hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:12]


def _plain(html: str, limit: int) -> str:
    return " ".join(unescape(re.sub(r"<[^<>]*>", " ", html)).split())[:limit]


def _feeds(context: Context) -> dict[str, Feed]:
    return dict(context.storage.items())


def _parse(response: Response) -> Any:
    import feedparser  # Slow to import.

    if response.status != 200:
        raise PluginError(f"That address answers HTTP {response.status}.")
    stream = BytesIO(_HALF_A_CHARACTER.sub(b"", response.content))  # It would take bytes for the name of a file.
    try:
        return feedparser.parse(stream, response_headers={**response.headers, "content-location": response.url})
    except Exception:  # It is meant to take anything, and does not quite.
        raise PluginError("Its feed cannot be read.") from None


def _take_items(context: Context, key: str, feed: Feed, parsed: Any, *, is_news: bool) -> Feed:
    """Save the items that have not been seen, and return the feed with those added."""
    entries = {_hash(one.get("id") or one.get("link") or one.get("title", "")): one for one in parsed.entries}
    unseen = [(name, entry) for name, entry in entries.items() if name not in feed["seen"]]
    unseen.sort(key=lambda pair: tuple(pair[1].get("published_parsed") or ()), reverse=True)
    for name, entry in unseen[: _MOST_NEW if is_news else _MOST_AT_FIRST]:
        text, link = _plain(entry.get("summary", ""), 2000), entry.get("link", "")
        if title := _plain(entry.get("title", ""), 300) or text[:100].strip():
            url = link[:2000] if link.lower().startswith(("http://", "https://")) else ""
            fields = {"source": feed["title"], "title": title, "url": url, "text": text, "is_news": is_news}
            context.save("web_pages", fields, key=f"{context.now.date()} {key} {name}")
    older = [name for name in feed["seen"] if name not in entries][:_MOST_SEEN]
    return feed | {"seen": [*entries, *older]}


def _checked(context: Context, feed: Feed, response: Response) -> Feed:
    validators = {
        "If-None-Match": response.headers.get("etag"),
        "If-Modified-Since": response.headers.get("last-modified"),
    }
    kept = (
        feed.get("validators", {})
        if response.status == 304
        else {name: value for name, value in validators.items() if value}
    )
    return feed | {"validators": kept, "checked": context.now, "failing_since": None}


@plugin.action(
    command="follow",
    tool=True,
    sentences=[
        "(follow|subscribe [me] to) [the|this] [rss|atom] [feed|blog] [at|of] {url}",
        "add [the|this|a] [rss|atom] feed {url}",
        "add {url} to my feeds",
    ],
)
def follow(context: Context, url: Address) -> str:
    """Follow an RSS or Atom feed, by its own address or its site's."""
    response = context.request("GET", url if "://" in url else f"https://{url}")
    parsed = _parse(response)
    if not parsed.get("version"):
        links = (one for one in parsed.feed.get("links", []) if re.search("rss|atom", one.get("type", "")))
        if link := next((one.get("href") for one in links if one.get("rel") == "alternate"), None):
            parsed = _parse(response := context.request("GET", urljoin(response.url, link)))
    if not parsed.get("version"):
        raise PluginError("I find no RSS or Atom feed at that address.")
    key, title = _hash(response.url), _plain(parsed.feed.get("title", ""), 80) or response.url[:80]
    if key in context.storage:
        return f"📰 You follow {title} already."
    if len(context.storage) >= _MOST_FEEDS:
        raise PluginError(f"You follow {_MOST_FEEDS} feeds, which is the most. /feeds can drop one.")
    feed = _take_items(context, key, {"url": response.url, "title": title, "seen": []}, parsed, is_news=False)
    context.storage[key] = _checked(context, feed, response)
    return f"📰 Following {title}. To hear of a subject in it, say: keep an eye on …"


def _address_to_follow(text: str) -> str:
    """Find the one address in a message whose other words ask to follow it."""
    addresses, rest = re.findall(r"https?://\S*[^\s.,;:!?)]", text), re.sub(r"https?://\S+", "", text)
    is_asked = re.search(
        r"(?i)\b(?:follow(?!.?up)|sub(?:s?cri\w+)?|rss|feeds?|new (?:posts?|articles?)|keep up with)\b", rest
    )
    if (
        len(addresses) != 1
        or not is_asked
        or re.search(r"(?i)\b(?:remind|task|todo|note|save|bookmark|stop|later)\b", rest)
    ):
        raise ValueError("it asks to follow nothing")
    return str(addresses[0])


@plugin.action(sentences=["{text}"])
def follow_in_words(
    context: Context, text: Annotated[str, AfterValidator(lambda text: _address_to_follow(text) and text)]
) -> str:
    return follow(context, _address_to_follow(text))


@plugin.action(
    command="unfollow", tool=True, sentences=["(unfollow|stop following|unsubscribe [me] from) [the] {name} [feed]"]
)
def unfollow(context: Context, name: str) -> Reply | None:
    """Stop following a feed, by its name or address."""
    feeds, said = _feeds(context), name.casefold()
    named = {key: feed for key, feed in feeds.items() if said in (key, feed["title"].casefold())}
    whole_words = re.compile(rf"(?<!\w){re.escape(said)}(?!\w)")
    named = named or {
        key: feed for key, feed in feeds.items() if whole_words.search(f"{feed['title']} {feed['url']}".casefold())
    }
    if len(named) > 1:
        return Reply("Which one?", [Button(feed["title"], unfollow, name=key) for key, feed in named.items()])
    for key, feed in named.items():
        del context.storage[key]
        return Reply(f"📰 No longer following {feed['title']}.")
    return None


@plugin.action(
    command="feeds",
    read_only=True,
    tool=True,
    sentences=["[show [me]|list|what are] my [rss] feeds", "(what|which) feeds (do i follow|am i following)"],
)
def list_feeds(context: Context) -> Reply:
    """List the feeds that the user follows."""
    feeds, lines = _feeds(context), []
    for feed in feeds.values():
        since = feed["failing_since"] and context.format_time(datetime.fromisoformat(feed["failing_since"]))
        lines.append(f"📰 {feed['title']} · {feed['url']}" + (f" · failing since {since}" if since else ""))
    buttons = [Button(f"Unfollow {feed['title']}", unfollow, name=key) for key, feed in feeds.items()]
    return Reply("\n".join(lines) or "You follow no feeds. Say: follow https://example.com/feed", buttons)


def _refresh(context: Context, key: str, feed: Feed) -> Feed:
    try:
        response = context.request("GET", feed["url"], headers=feed["validators"])
        if response.status == 304:
            return _checked(context, feed, response)
        if not (parsed := _parse(response)).get("version"):
            raise PluginError("Its address no longer gives a feed.")
        return _checked(context, _take_items(context, key, feed, parsed, is_news=True), response)
    except PluginError as error:
        since = datetime.fromisoformat(feed["failing_since"]) if feed["failing_since"] else context.now
        if context.now - since >= _DEAD_AFTER:
            text = f"📰 {feed['title']} has not worked for {_DEAD_AFTER.days} days. {error}"
            context.notify(text, key=f"dead:{key}:{since.date()}", buttons=[Button("Unfollow", unfollow, name=key)])
        return feed | {"checked": context.now, "failing_since": since}


@plugin.tick(every=_EVERY)
def refresh(context: Context) -> None:
    """Read a few of the feeds that are due, so that a slow one costs the others little, and drop old items."""
    feeds = _feeds(context).items()
    due = [(key, feed) for key, feed in feeds if context.now - datetime.fromisoformat(feed["checked"]) > _EVERY / 2]
    for key, feed in due[:_FEEDS_PER_RUN]:
        context.storage[key] = _refresh(context, key, feed)
    if due[_FEEDS_PER_RUN:]:
        context.wake_in(timedelta(seconds=1))
    oldest = str((context.now - _KEPT).date())
    for key in [key for key in context.saved_keys() if key < oldest][:_MOST_DELETED]:
        context.delete(key)
