"""Compares an interface with a released one, and lists the changes that would break its callers.

An interface has `operations` by name, and the `definitions` that their schemas refer to. An operation has an `input`
schema, and may have `outputs` and `hints`. Additions are allowed, and the names of definitions do not count.
"""

_LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_EXACT_RULES = ("pattern", "format", "multipleOf", "uniqueItems", "allOf", "not")


def breaking_changes(old, new):
    """Return a line for each break. An empty list means that `new` can replace `old`."""
    problems = []
    for name, operation in old["operations"].items():
        if name not in new["operations"]:
            problems.append(f"{name}: removed")
            continue
        current = new["operations"][name]
        definitions = old.get("definitions", {}), new.get("definitions", {})
        problems += _Comparison(*definitions, is_input=True).schemas(operation["input"], current["input"], name)
        for label, schema in operation.get("outputs", {}).items():
            if label in current.get("outputs", {}):
                comparison = _Comparison(*definitions, is_input=False)
                problems += comparison.schemas(schema, current["outputs"][label], f"{name} -> {label}")
            else:
                problems.append(f"{name} -> {label}: removed")
        for hint, value in operation.get("hints", {}).items():
            if current.get("hints", {}).get(hint) != value:
                problems.append(f"{name}: {hint} is no longer {value}")
    return problems


def _alternatives(schema, definitions):
    """Flatten references, unions and lists of types into schemas of one type each."""
    if isinstance(schema, bool):
        return [{}] if schema else []
    rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf", "oneOf")}
    if "$ref" in schema:
        return _alternatives({**definitions[schema["$ref"]], **rest}, definitions)
    if union := schema.get("anyOf") or schema.get("oneOf"):
        return [option for member in union for option in _alternatives({**rest, **member}, definitions)]
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": name} for name in schema["type"]]
    return [{**schema, "enum": [schema["const"]]} if "const" in schema else schema]


def _has_type_of(wide, narrow):
    return wide.get("type") in (None, narrow.get("type")) or (wide["type"], narrow.get("type")) == ("number", "integer")


class _Comparison:
    """An input has to accept all that it did. An output has to give all that it did, with the same types."""

    def __init__(self, old_definitions, new_definitions, *, is_input):
        self._old, self._new, self._is_input = old_definitions, new_definitions, is_input
        self._open = []

    def schemas(self, old, new, path):
        if (old, new) in self._open:  # A recursive definition.
            return []
        self._open.append((old, new))
        before, after = _alternatives(old, self._old), _alternatives(new, self._new)
        problems = []
        for option in before:
            attempts = [self._option(option, other, path) for other in after if _has_type_of(other, option)]
            if attempts:
                problems += min(attempts, key=len)
            elif self._is_input:
                problems.append(f"{path}: no longer takes {option.get('type', 'every type')}")
        for option in () if self._is_input else after:
            if not any(_has_type_of(other, option) for other in before):
                problems.append(f"{path}: may now be {option.get('type', 'of any type')}")
        self._open.pop()
        return problems

    def _option(self, old, new, path):
        problems = [f"{path}: {problem}" for problem in (_stricter if self._is_input else _less_certain)(old, new)]
        for name, schema in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                problems += self.schemas(schema, new["properties"][name], f"{path}.{name}")
            else:
                problems.append(f"{path}.{name}: removed")
        for key in ("items", "additionalProperties", "propertyNames"):
            if (key in old or key in new) and old.get(key) is not False and (self._is_input or key in old):
                problems += self.schemas(old.get(key, True), new.get(key, True), f"{path}[{key}]")
        for index, schema in enumerate(old.get("prefixItems", ())):
            others = new.get("prefixItems", ())
            other = others[index] if index < len(others) else new.get("items", True)
            problems += self.schemas(schema, other, f"{path}[{index}]")
        return problems


def _stricter(old, new):
    for name in sorted({*new.get("required", ())} - {*old.get("required", ())}):
        yield f"{name} is now required"
    if "enum" in new and ("enum" not in old or any(value not in new["enum"] for value in old["enum"])):
        yield f"now takes only {new['enum']}"
    for key in _LOWER_LIMITS:
        if key in new and (key not in old or new[key] > old[key]):
            yield f"{key} is now {new[key]}"
    for key in _UPPER_LIMITS:
        if key in new and (key not in old or new[key] < old[key]):
            yield f"{key} is now {new[key]}"
    for key in _EXACT_RULES:
        if key in new and new[key] != old.get(key):
            yield f"{key} is now {new[key]}"
    # A stored button leaves out the arguments that had their defaults, so another default changes what it does.
    default = new.get("default")
    if isinstance(default, dict) and isinstance(old.get("default"), dict):  # A field added to it has its own default.
        default = {name: value for name, value in default.items() if name in old["default"]}
    if old.get("default") != default and "default" in old:
        yield f"the default is now {new.get('default')!r}"


def _less_certain(old, new):
    for name in sorted({*old.get("required", ())} - {*new.get("required", ())}):
        yield f"{name} may now be missing"
    if "enum" in old and "enum" in new and (lost := [value for value in old["enum"] if value not in new["enum"]]):
        yield f"no longer gives {lost}"
