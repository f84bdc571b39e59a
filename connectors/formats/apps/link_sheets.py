"""Reads saved links as Pocket, Raindrop and Instapaper write them in CSV."""

import re

from connectors.formats.batch import Batch, ImportItem
from connectors.formats.markdown_notes import as_tags
from connectors.formats.sheets import Row
from store.records.links import Link
from store.text import clean_text, join_lines

_DEFAULT_FOLDERS = ("unsorted", "unread", "archive")


def is_header(names: set[str]) -> bool:
    return {"url", "title"} <= names and names.isdisjoint(("due", "duedate", "start", "startdate"))


def read(rows: list[Row]) -> Batch:
    batch, by_url = Batch(), dict[str, Link]()
    for row in rows:
        url = clean_text(row.first("url"))
        if row.problem or not re.match(r"(?i)(?:https?|ftp|file)://", url):
            batch.problems.append(f"Line {row.line}: {row.problem or 'it has no web or file address'}.")
            continue
        folders = [name for name in row.first("folder").split("/") if name.strip().lower() not in _DEFAULT_FOLDERS]
        summary = clean_text(join_lines(row.first("note"), row.first("excerpt", "selection"))) or None
        link = by_url.get(url) or Link(url=url, title=clean_text(row.first("title")) or url, summary=summary)
        by_url[url] = link.but(tags=as_tags((*link.tags, *folders, *re.split(r"[|,]", row.first("tags")))))
    batch.items = [ImportItem(link) for link in by_url.values()]
    return batch
