"""Listing and loading skills."""

from dataclasses import asdict

from pydantic import Field

from gateway.base import Arguments, Call, NoArguments, Reply, Site, say
from gateway.language.commands import Command
from gateway.registry import action, query
from gateway.subjects.skills import library
from gateway.subjects.skills.library import Library, Skill
from store.errors import FieldError
from store.messages.model import heading
from store.records.base import Shape

_LISTED_FOR_MCP = 20_000


def named(skills: Library, name: str) -> Skill:
    if (skill := skills.skills.get(name)) is None:
        raise FieldError(
            "name", skills.problems.get(name) or f"there is no such skill. There are: {', '.join(skills.skills)}."
        )
    return skill


def _listing(site: Site) -> str:
    return f"\n{library.read(site.data_folder).listing(_LISTED_FOR_MCP)}"


class Get(Arguments):
    name: str | None = Field(None, max_length=200, description="Left out, the skills are listed.")


@query("skills.get", mcp="skill", more_description=_listing)
def get(call: Call, args: Get) -> Shape:
    """Load a skill's instructions, and then follow them. The skills are:"""
    skills = library.read(call.site.data_folder)
    if args.name:
        return asdict(named(skills, args.name))
    items = [{"name": skill.name, "description": skill.description} for skill in skills.skills.values()]
    return {"items": items, "problems": list(skills.problems.values())}


@action("skills.list", "read", commands=(Command("skills"),))
def list_(call: Call, _: NoArguments) -> Reply:
    """List the skills, and name those that are malformed."""
    skills = library.read(call.site.data_folder)
    lines = (f"• {skill.name}: {skill.description}" for skill in skills.skills.values())
    use = "A model, or an MCP client, follows one when you ask for what it covers."
    return say(heading("Skills"), *lines, *(f"⚠️ {problem}" for problem in skills.problems.values()), "", use)
