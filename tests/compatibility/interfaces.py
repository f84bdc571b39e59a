"""Reads the public interfaces from the running product, and converts each to the form that the checker compares."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.compatibility.harness import API

_EDITORS = ("task", "reminder", "event", "note", "contact", "link")
_DOCS = Path(__file__).parents[2] / "docs"
_SETTING = r"\b(?:(?:SECONDBRAIN|TELEGRAM|GOOGLE|MICROSOFT|OPENAI|ANTHROPIC|DATABASE)_[A-Z_]*[A-Z]|(?<=`)PORT(?=`))\b"


def without_prose(schema):
    """Drop a schema's titles and descriptions, but not the properties that have those names."""
    if isinstance(schema, list):
        return [without_prose(member) for member in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: without_prose(member) for name, member in value.items()}
        if key in ("properties", "$defs")
        else value
        if key in ("default", "enum", "const")
        else without_prose(value)
        for key, value in schema.items()
        if key not in ("title", "description")
    }


def _object(properties, required=()):
    return {"type": "object", "properties": properties, "required": list(required)}


def _hoist(schema, owner, definitions):
    """Move a schema's `$defs` into the shared `definitions`, under names that no other schema uses."""
    if isinstance(schema, list):
        return [_hoist(member, owner, definitions) for member in schema]
    if not isinstance(schema, dict):
        return schema
    for name, definition in schema.get("$defs", {}).items():
        definitions[f"{owner}#/$defs/{name}"] = _hoist(definition, owner, definitions)
    return {
        key: owner + value if key == "$ref" else _hoist(value, owner, definitions)
        for key, value in schema.items()
        if key != "$defs"
    }


def from_schemas(schemas):
    """Convert input schemas by name, as actions, commands and forms have."""
    definitions = {}
    operations = {name: {"input": _hoist(schema, name, definitions)} for name, schema in schemas.items()}
    return {"operations": operations, "definitions": definitions}


def from_mcp(tools):
    interface = from_schemas({name: tool["inputSchema"] for name, tool in tools.items()})
    for name, tool in tools.items():
        interface["operations"][name]["hints"] = {"readOnlyHint": tool["annotations"].get("readOnlyHint", False)}
    return interface


def from_openapi(document):
    operations = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            inputs = {f"{item['in']}:{item['name']}": item for item in operation.get("parameters", ())}
            if body := operation.get("requestBody"):
                inputs["body"] = {**body, **next(iter(body["content"].values()))}
            operations[f"{method.upper()} {path}"] = {
                "input": _object(
                    {name: item["schema"] for name, item in inputs.items()},
                    required=[name for name, item in inputs.items() if item.get("required")],
                ),
                "outputs": {
                    status: response.get("content", {}).get("application/json", {}).get("schema", {})
                    for status, response in operation["responses"].items()
                },
            }
    schemas = document.get("components", {}).get("schemas", {})
    definitions = {f"#/components/schemas/{name}": schema for name, schema in schemas.items()}
    return {"operations": operations, "definitions": definitions}


def read_openapi(server):
    with server.web() as web:
        return web.get(f"{API}/openapi.json").raise_for_status().json()


def read_mcp_tools(installation):
    async def list_tools():
        command, *arguments = map(str, installation.command)
        environment = {name: value for name, value in installation.settings.items() if value is not None}
        parameters = StdioServerParameters(
            command=command, args=[*arguments, "mcp"], env=environment, cwd=installation.folder
        )
        async with Client(parameters) as client:
            return (await client.list_tools()).tools

    return {
        tool.name: {
            "inputSchema": without_prose(tool.input_schema),
            "annotations": tool.annotations.model_dump(by_alias=True, exclude_none=True),
        }
        for tool in asyncio.run(list_tools())
    }


class _FormParser(HTMLParser):
    """Collects the fields of the form that posts to `action`, as a schema."""

    def __init__(self, action):
        super().__init__()
        self.schema, self._action, self._is_inside, self._field = _object({}), action, False, None

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag == "form":
            self._is_inside = (attributes.get("action") or "").rpartition("/")[2] == self._action
        elif self._is_inside and tag in ("input", "textarea", "select") and attributes.get("type") != "hidden":
            self._field = {"type": "boolean" if attributes.get("type") == "checkbox" else "string"}
            self._field |= {"enum": []} if tag == "select" else {}
            self.schema["properties"][attributes["name"]] = self._field
            self.schema["required"] += [attributes["name"]] if "required" in attributes else []
        elif self._is_inside and tag == "option" and "enum" in self._field:
            self._field["enum"].append(attributes["value"])

    def handle_endtag(self, tag):
        self._is_inside &= tag != "form"


def read_forms(server):
    """Return the fields of each editor on the page. The server has to hold a brief."""
    forms = {}
    with server.web() as web:
        brief = min(item["id"] for item in web.get(f"{API}/briefs").json()["items"])
        capabilities = sorted({item["capability"] for item in web.get(f"{API}/routines").json()["items"]})
        addresses = {name: name for name in (*_EDITORS, *(f"routine?capability={name}" for name in capabilities))}
        for name, address in {**addresses, "brief": f"brief?id={brief}&edit=1"}.items():
            parser = _FormParser(address.partition("?")[0])
            parser.feed(web.get(f"/{address}").raise_for_status().text)
            forms[name] = parser.schema
    return forms


def _help_entries(text, heading):
    """Return each entry of a section of `--help` as its term and its description."""
    section = text.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    entries = (re.split(r"\s{2,}", entry.strip(), maxsplit=1) for entry in re.split(r"\n(?=  \S)", section) if entry)
    return [(term, " ".join("".join(rest).split())) for term, *rest in entries]


def _value_schema(term, description):
    schema = {"type": "string" if "<" in term else "boolean"}
    if choices := re.search(r"<(\S+\|\S+)>", term):
        schema["enum"] = choices[1].split("|")
    if default := re.search(r"\[default: (.+?)\]", description):
        schema["default"] = default[1]
    return schema


def _command_schema(text):
    """Parse `--help`. Arguments go by their position, since a caller never types their names."""
    inputs = {}
    for position, (term, description) in enumerate(_help_entries(text, "Arguments"), 1):
        count = {} if "..." in term else {"maxItems": 1}
        inputs[f"argument {position}"] = {**_value_schema(term, description), "type": "string", **count}, description
    for term, description in _help_entries(text, "Options"):
        for flag in re.findall(r"(?<![\w-])--?[\w-]+", term):
            inputs[flag] = _value_schema(term, description), description
    return _object(
        {name: schema for name, (schema, _) in inputs.items()},
        required=[name for name, (_, description) in inputs.items() if "[required]" in description],
    )


def read_commands(installation):
    overview = installation.run("--help").stdout
    names = [term for term, _ in _help_entries(overview, "Commands")]
    with ThreadPoolExecutor(2) as pool:
        texts = pool.map(lambda name: installation.run(name, "--help").stdout, names)
    commands = {f"secondbrain {name}": _command_schema(text) for name, text in zip(names, texts, strict=True)}
    return {"secondbrain": _command_schema(overview), **commands}


def documented_settings():
    text = "".join(page.read_text(encoding="utf-8") for page in _DOCS.rglob("*.md"))
    return sorted(set(re.findall(_SETTING, text)))


def validated_settings(installation, names):
    """Return the settings for which a bad value is refused by name, which shows that they are read."""

    def is_refused(name):
        result = installation.run("accounts", **{name: "not a value"})
        return result.returncode != 0 and name in result.stderr

    with ThreadPoolExecutor(2) as pool:
        return [name for name, refused in zip(names, pool.map(is_refused, names), strict=True) if refused]
