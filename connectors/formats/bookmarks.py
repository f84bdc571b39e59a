"""Reads the bookmarks file that every browser exports. Folders become tags."""

import re
from html.parser import HTMLParser

from connectors.formats.batch import Batch, ImportItem, check_count
from store.records.links import Link
from store.text import clean_text

_DEFAULT_FOLDERS = re.compile(r"(?:other |mobile )?(?:bookmarks|favou?rites)(?: (?:bar|toolbar|menu))?")
_DEEPEST = 20


class _BookmarkParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.bookmarks: list[dict[str, str]] = []
        self._folders: list[str] = []
        self._heading, self._field = "", ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._field = (
            "summary" if tag == "dd" and self._field == "after" else {"a": "title", "h3": "heading"}.get(tag, "")
        )
        if tag == "a":
            attributes = {name: value or "" for name, value in attrs}
            tags = ",".join((*self._folders[:_DEEPEST], attributes.get("tags", "")))
            self.bookmarks.append({"url": attributes.get("href", ""), "tags": tags, "title": "", "summary": ""})
        elif tag == "dl":
            self._folders.append(self._heading)
            self._heading = ""

    def handle_endtag(self, tag: str) -> None:
        self._field = "after" if tag == "a" and self.bookmarks else ""
        if tag == "dl":
            del self._folders[-1:]

    def handle_data(self, data: str) -> None:
        if self._field == "heading":
            self._heading += data
        elif self._field in ("title", "summary"):
            self.bookmarks[-1][self._field] += data


def read(text: str) -> Batch:
    check_count(re.finditer(r"(?i)<a\s", text))
    parser, batch, by_url = _BookmarkParser(), Batch(), dict[str, Link]()
    # Browsers leave an address's & bare, and the parser would make "&region=" into "®ion=".
    parser.feed(re.sub(r"&(?!#?\w+;)", "&amp;", text).replace("<![", "&lt;!["))
    parser.close()
    for number, bookmark in enumerate(parser.bookmarks, 1):
        url, title = clean_text(bookmark["url"]), " ".join(clean_text(bookmark["title"]).split())
        if not re.match(r"(?i)(?:https?|ftp|file)://", url):
            batch.problems.append(f"Bookmark {number} ({title[:40] or 'no title'}): it is not a web or file address.")
            continue
        names = (" ".join(clean_text(tag).lower().split()) for tag in bookmark["tags"].split(","))
        tags = ["-".join(name.split()) for name in names if name and not _DEFAULT_FOLDERS.fullmatch(name)]
        link = by_url.get(url) or Link(url=url, title=title or url, summary=clean_text(bookmark["summary"]) or None)
        by_url[url] = link.but(tags=tuple(dict.fromkeys((*link.tags, *tags))))
    batch.items = [ImportItem(link) for link in by_url.values()]
    return batch
