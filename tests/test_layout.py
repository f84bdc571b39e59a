"""Rules of the layout that import-linter cannot check."""

import ast
from collections import Counter
from pathlib import Path

import pytest

from bot.subjects import PACKAGES, registry
from gateway.subjects import __path__ as subject_folders

ROOT = Path(__file__).parent.parent
SOURCE = [
    path
    for folder in ("bot", "gateway", "routines", "connectors", "store", "secondbrain", "plugins")
    for path in (ROOT / folder).rglob("*.py")
]


def test_no_folder_has_more_than_about_twenty_modules():
    sizes = Counter(path.parent.relative_to(ROOT) for path in SOURCE if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 21} == {}


def test_every_subject_folder_is_registered():
    folders = {path.parent.name for path in Path(subject_folders[0]).glob("*/__init__.py")}
    assert {f"gateway.subjects.{name}" for name in folders} == set(PACKAGES)


def test_every_table_of_records_belongs_to_a_registered_kind():
    """One that did not would be left out of exports without a word."""
    with_tables = {
        path.stem for path in (ROOT / "store/records").glob("*.py") if "\nTABLE = " in path.read_text("utf-8")
    }
    assert with_tables == set(registry().kinds)


@pytest.mark.parametrize("subject", ["tasks", "reminders", "calendar", "notes", "people", "links", "routines"])
def test_a_subject_saves_only_through_its_create_and_update(subject):
    nodes = (
        node
        for path in (ROOT / "gateway/subjects" / subject).glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
    )
    assert [
        node.lineno for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node) == "changes.save"
    ] == []


def test_released_kinds_keep_their_numbers_in_the_search_index_and_the_vector_file():
    kinds, first = registry().kinds, ["tasks", "reminders", "events", "notes", "people", "links"]
    assert [kinds.by_code[code] for code in range(10)] == [*first, "briefs", "mails", "captures", "predictions"]
    assert kinds.searched[:8] == (*first, "captures", "predictions")
