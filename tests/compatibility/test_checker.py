"""The comparisons allow additions, and fail on each kind of break."""

from datetime import timedelta

import pytest

from tests.compatibility.checker import breaking_changes
from tests.compatibility.effects import differences, outcome_differences
from tests.compatibility.interfaces import from_mcp, from_openapi, from_schemas, without_prose

TEXT, NUMBER, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def referring(name, definition):
    return {**record(field={"$ref": f"#/$defs/{name}"}), "$defs": {name: definition}}


def input_breaks(old, new):
    return breaking_changes(from_schemas({"save": old}), from_schemas({"save": new}))


def api(output, parameters=()):
    responses = {"200": {"content": {"application/json": {"schema": output}}}}
    return from_openapi({"paths": {"/tasks": {"get": {"parameters": parameters, "responses": responses}}}})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (record(title=TEXT), record(title=TEXT, list=TEXT)),
        (record(["title"], title=TEXT), record(title=TEXT)),
        (TEXT, {"anyOf": [TEXT, NULL]}),
        ({"anyOf": [TEXT, NULL]}, {"type": ["null", "string"]}),
        (NUMBER, {"type": "number"}),
        ({**TEXT, "const": "low"}, {**TEXT, "enum": ["low", "high"]}),
        ({**TEXT, "minLength": 1, "maxLength": 9}, {**TEXT, "maxLength": 10, "description": "Reworded."}),
        (referring("When", record(day=TEXT)), referring("TimeSpec", record(day=TEXT))),
        (referring("A", record(next={"$ref": "#/$defs/A"})), referring("B", record(next={"$ref": "#/$defs/B"}))),
    ],
)
def test_an_input_may_take_more(old, new):
    assert input_breaks(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (record(title=TEXT), record(name=TEXT), "save.title: removed"),
        (record(title=TEXT), record(["title"], title=TEXT), "save: title is now required"),
        (record(), record(["list"], list=TEXT), "save: list is now required"),
        ({"anyOf": [TEXT, NULL]}, TEXT, "save: no longer takes null"),
        ({"type": "number"}, NUMBER, "save: no longer takes number"),
        ({}, TEXT, "save: no longer takes every type"),
        ({"enum": ["low", "high"]}, {"enum": ["low"]}, "save: now takes only ['low']"),
        (TEXT, {**TEXT, "enum": ["low"]}, "save: now takes only ['low']"),
        ({"maxLength": 9}, {"maxLength": 8}, "save: maxLength is now 8"),
        (NUMBER, {**NUMBER, "minimum": 1}, "save: minimum is now 1"),
        (TEXT, {**TEXT, "format": "date"}, "save: format is now date"),
        ({"default": False}, {"default": True}, "save: the default is now True"),
        ({"default": {"all": 0}}, {"default": {"all": 1, "new": 0}}, "save: the default is now {'all': 1, 'new': 0}"),
        ({"items": TEXT}, {"items": NUMBER}, "save[items]: no longer takes string"),
        ({}, {"additionalProperties": False}, "save[additionalProperties]: no longer takes every type"),
        (referring("When", record(day=TEXT)), referring("When", record()), "save.field.day: removed"),
    ],
)
def test_an_input_may_not_take_less(old, new, problem):
    assert input_breaks(old, new) == [problem]


def test_an_operation_may_be_added_but_not_removed():
    one, two = from_schemas({"save": {}}), from_schemas({"save": {}, "delete": {}})
    assert (breaking_changes(one, two), breaking_changes(two, one)) == ([], ["delete: removed"])


@pytest.mark.parametrize(
    ("new", "problems"),
    [
        (record(["id", "list"], id=NUMBER, list=TEXT), []),
        (record(id=NUMBER), ["GET /tasks -> 200: id may now be missing"]),
        (record(["id"]), ["GET /tasks -> 200.id: removed"]),
        (record(["id"], id={"anyOf": [NUMBER, NULL]}), ["GET /tasks -> 200.id: may now be null"]),
    ],
)
def test_a_response_may_gain_fields_but_not_lose_or_retype_them(new, problems):
    assert breaking_changes(api(record(["id"], id=NUMBER)), api(new)) == problems


def test_a_query_parameter_may_not_become_required():
    query = {"in": "query", "name": "q", "schema": TEXT}
    problems = breaking_changes(api({}, [query]), api({}, [{**query, "required": True}]))
    assert problems == ["GET /tasks: query:q is now required"]


def test_a_read_only_hint_may_not_change():
    reads, writes = (
        from_mcp({"find": {"inputSchema": {}, "annotations": {"readOnlyHint": on}}}) for on in (True, False)
    )
    assert breaking_changes(reads, writes) == ["find: readOnlyHint is no longer True"]
    assert breaking_changes(writes, reads) == ["find: readOnlyHint is no longer False"]


def test_stripping_prose_keeps_a_property_called_title():
    assert without_prose({"title": "Task", **record(title={**TEXT, "title": "Title"})}) == record(title=TEXT)


def test_a_record_may_gain_fields_but_not_lose_or_change_them():
    frozen = {"tasks": [{"title": "tax", "due": None}]}
    assert differences(frozen, {"tasks": [{"title": "tax", "due": None, "colour": "red"}], "habits": []}) == []
    assert differences(frozen, {"tasks": [{"title": "Tax"}]}) == [
        ".tasks[0].title was 'tax' and is 'Tax'",
        ".tasks[0].due is missing",
    ]
    assert differences(frozen, {"tasks": []})


def test_moments_are_exact_unless_a_tolerance_is_given():
    moment, minute = "2021-03-10T12:00:00Z", timedelta(minutes=1)
    assert differences(moment, "2021-03-10T12:00:02Z")
    assert not differences(moment, "2021-03-10T12:00:02Z", tolerance=minute)
    assert differences(moment, "2021-03-10T12:10:00Z", tolerance=minute)


def test_an_outcome_may_be_reworded_but_not_do_something_else():
    deletion = {"tasks": {"added": [], "removed": ["1"], "changed": {}}}
    frozen = {"reply": "Deleted: Tax", "names": ["tax"], "topic": "tasks", "effect": "write", "changes": deletion}
    kinds = {"tasks", "notes"}
    assert outcome_differences(frozen, {**frozen, "reply": "Tax is gone."}, kinds) == []
    for other in ({"reply": "Expired."}, {"changes": {}}, {"changes": {**deletion, "notes": deletion["tasks"]}}):
        assert outcome_differences(frozen, {**frozen, **other}, kinds)
