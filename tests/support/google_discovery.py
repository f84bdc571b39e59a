"""Holds a request to the discovery documents that ship in google-api-python-client."""

import json
import re
from functools import cache
from importlib.resources import files

_DOCUMENTS = {"/calendar/": "calendar.v3", "/v1/people/": "people.v1", "/gmail/": "gmail.v1", "/drive/": "drive.v3"}
_TYPES = {"string": str, "boolean": bool, "integer": int, "number": int | float, "array": list, "object": dict}
_SPELLINGS = {"boolean": "true|false", "integer": r"\d+"}
_FORMATS = {"date": r"\d{4}-\d\d-\d\d", "date-time": r"\d{4}-\d\d-\d\dT[\d:.]{8,}(Z|[+-]\d\d:\d\d)?"}


def _methods(resource):
    yield from resource.get("methods", {}).values()
    for inner in resource.get("resources", {}).values():
        yield from _methods(inner)


@cache
def _document(name):
    document = json.loads((files("googleapiclient") / "discovery_cache" / "documents" / f"{name}.json").read_bytes())
    paths = ((f"/{document['servicePath']}{one.get('flatPath', one['path'])}", one) for one in _methods(document))
    return document, [(re.compile(re.sub(r"\{.*?\}", "[^/]+", path)), one) for path, one in paths]


def _faults_in(value, schema, schemas, where):
    schema = schemas[schema["$ref"]] if "$ref" in schema else schema
    if value is None:  # It clears a field.
        return
    if not isinstance(value, _TYPES[schema["type"]]):
        yield f"{where} is not of the type {schema['type']}"
    elif isinstance(value, list):
        for one in value:
            yield from _faults_in(one, schema["items"], schemas, where)
    elif isinstance(value, dict):
        for name, one in value.items():
            if inner := schema.get("properties", {}).get(name, schema.get("additionalProperties")):
                yield from _faults_in(one, inner, schemas, f"{where}.{name}")
            else:
                yield f"{where} has no field {name}"
    elif not re.fullmatch(_FORMATS.get(schema.get("format"), "(?s).*"), str(value)):
        yield f"{where} is not a {schema['format']}"


def faults(request, scopes):
    document, methods = _document(next(name for start, name in _DOCUMENTS.items() if request.path.startswith(start)))
    fitting = (one for path, one in methods if one["httpMethod"] == request.method and path.fullmatch(request.path))
    if (method := next(fitting, None)) is None:
        yield f"no method is {request.method} {request.path}"
        return
    known = {**document["parameters"], **method.get("parameters", {})}
    known = {name: one for name, one in known.items() if one["location"] == "query"}
    if not scopes & set(method["scopes"]):
        yield f"{method['id']} is outside the scopes"
    yield from (
        f"{name} is missing" for name, one in known.items() if one.get("required") and name not in request.lists
    )
    for name, values in request.lists.items():
        if name not in known or (values[1:] and not known[name].get("repeated")):
            yield f"{method['id']} does not take {name}={values}"
            continue
        one = known[name]
        spelling = "|".join(one.get("enum", ())) or _SPELLINGS.get(one["type"]) or _FORMATS.get(one.get("format"), ".*")
        for value in values:
            if not re.fullmatch(spelling, value) or ("maximum" in one and int(value) > int(one["maximum"])):
                yield f"{method['id']} does not take {name}={value}"
    if request.content and "request" not in method:
        yield f"{method['id']} takes no body"
    elif request.content:
        yield from _faults_in(request.json, method["request"], document["schemas"], method["id"])
