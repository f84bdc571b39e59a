"""Reads the built-in skills, and the owner's in `skills/` in the data folder. Nothing in a skill is ever run."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from connectors.formats import textfiles
from store.errors import UserError
from store.text import clean_text, first_line

_BUILT_IN = Path(__file__).with_name("built_in")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)", re.DOTALL)
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_LONGEST_NAME, _LONGEST_DESCRIPTION, _MAX_BYTES = 64, 1024, 100_000


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    instructions: str


@dataclass
class Library:
    skills: dict[str, Skill] = field(default_factory=dict)
    """The owner's come first."""
    problems: dict[str, str] = field(default_factory=dict)

    def listing(self, most_characters: int) -> str:
        """List the names and descriptions in so many characters, shortening the descriptions to fit."""
        each = most_characters // max(1, len(self.skills))
        lines = []
        for skill in self.skills.values():
            room = each - len(skill.name) - 4
            lines.append(f"{skill.name}: {first_line(skill.description, room)}" if room > 20 else skill.name)
        text = "\n".join(lines)
        return text if len(text) <= most_characters else text[: most_characters - 2].rpartition("\n")[0] + "\n…"


def read(data_folder: Path | None) -> Library:
    """Read every skill. The owner's takes the place of ours by that name, unless it is malformed."""
    library = Library()
    for parent in (*([data_folder / "skills"] if data_folder else []), _BUILT_IN):
        for folder in sorted(path for path in parent.glob("[!._]*") if path.is_dir()):
            try:
                library.skills.setdefault(folder.name, _read_skill(folder))
            except UserError as error:
                library.problems[folder.name] = f"The skill {folder.name} is left out. {error}"
    return library


def _read_skill(folder: Path) -> Skill:
    import yaml  # Slow to import.

    file = next((path for path in sorted(folder.glob("*")) if path.name.lower() == "skill.md" and path.is_file()), None)
    if file is None:
        raise UserError("Its folder has no SKILL.md.")
    if file.stat().st_size > _MAX_BYTES:
        raise UserError(f"Its SKILL.md is over {_MAX_BYTES // 1000} KB.")
    # Text that is copied from a web page has no-break spaces, which YAML does not take for spaces.
    text = clean_text("\n".join(textfiles.read(file).splitlines())).replace("\N{NO-BREAK SPACE}", " ")
    if not (match := _FRONT_MATTER.fullmatch(text + "\n")):
        raise UserError("Its SKILL.md has to begin with a name and a description, between two lines of ---.")
    try:
        fields = yaml.load(match[1], yaml.BaseLoader)  # It reads every value as text, and builds no objects.
    except (yaml.YAMLError, RecursionError):
        raise UserError("Its front matter is not YAML. A value with a colon in it needs quotes.") from None
    name, description = (fields.get(key) if isinstance(fields, dict) else None for key in ("name", "description"))
    if name != folder.name or len(folder.name) > _LONGEST_NAME or not _NAME.fullmatch(folder.name):
        raise UserError("Its name has to be that of its folder, in small letters, digits and single hyphens.")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= _LONGEST_DESCRIPTION:
        raise UserError(f"It needs a description, of {_LONGEST_DESCRIPTION:,} characters at most.")
    if not (instructions := match[2].strip()):
        raise UserError("It has no instructions.")
    return Skill(folder.name, " ".join(clean_text(description).split()), instructions)
