"""Telegram's formatted content as plain text that loses no words and no address."""

from collections.abc import Sequence
from typing import Any

from store.values import Value

_TEXT_FIELDS = ("label", "summary", "text", "alternative_text", "expression", "caption", "credit")


class Entity(Value):
    offset: int
    length: int
    url: str | None = None


def with_addresses(text: str, entities: Sequence[Entity]) -> str:
    """Write out the address behind each piece of linked text. Telegram counts in UTF-16 units."""
    units = text.encode("utf-16-le", "surrogatepass")
    for entity in sorted(entities, key=lambda entity: entity.offset + entity.length, reverse=True):
        if entity.url and entity.url not in text:
            end = 2 * (entity.offset + entity.length)
            units = units[:end] + f" ({entity.url})".encode("utf-16-le", "surrogatepass") + units[end:]
    return units.decode("utf-16-le", "replace")


def of_rich_message(message: dict[str, Any]) -> str:
    return "\n".join(_lines(message))


def _inline(text: Any) -> str:
    """Flatten rich text, which is a string, a list of such, or an object around more of it."""
    if isinstance(text, list):
        return "".join(map(_inline, text))
    if not isinstance(text, dict):
        return text if isinstance(text, str) else ""
    words = " ".join(filter(None, (_inline(text.get(name)) for name in _TEXT_FIELDS)))
    return f"{words} ({text['url']})" if text.get("url") not in (None, words) else words


def _lines(block: dict[str, Any]) -> list[str]:
    inner = [line for child in (*block.get("blocks", ()), *block.get("items", ())) for line in _lines(child)]
    rows = [" | ".join(map(_inline, row)) for row in block.get("cells", ())]
    if "label" in block and inner:  # An item of a list.
        return [f"{'✓' if block.get('is_checked') else '-'} {inner[0]}", *inner[1:]]
    return list(filter(None, (_inline(block), *rows, *inner)))


def of_checklist(checklist: dict[str, Any]) -> str:
    def item(task: dict[str, Any]) -> str:
        entities = [Entity.model_validate(entity) for entity in task.get("text_entities", ())]
        return f"{'✓' if task.get('completion_date') else '-'} {with_addresses(task['text'], entities)}"

    return "\n".join((checklist["title"], *map(item, checklist["tasks"])))


def of_poll(poll: dict[str, Any]) -> str:
    return "\n".join((poll["question"], *(f"- {option['text']}" for option in poll["options"])))
