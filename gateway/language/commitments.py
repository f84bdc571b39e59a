"""Finds the things to do in a few lines of prose, such as what came of a meeting."""

import re
from typing import Any

from gateway.language import words
from gateway.language.reading import read_as
from store.messages.wording import Local

_MOST = 20
_VERBS = "|".join(sorted(words.ERRAND_VERBS | {"share", "circulate", "forward", "introduce", "create", "build"}))
_OWN = (
    r"(?:(?:i|we)(?: also| now| still)?(?:['’]ll| will| need to| have to| must| should|['’]ve got to| gotta"
    r"| (?:promised|agreed|offered) to| said (?:i|we)['’]d|['’]m going to| am (?:going )?to)|ill|need to|must|have to"
    r"|(?:they|he|she|\w+) (?:wants?|needs?|asked) (?:me|us) to|(?:todo|to do|action|actions|next steps?)(?: for me)?:)"
)
_BREAK = re.compile(rf"(?i)\n|[.;!?](?:\s+|$)|(?:,| -| and| but| so| then)+ (?={_OWN})")
_FURTHER = re.compile(rf"(?i)(?:,| and| then)+ (?=(?:{_VERBS})\b)")
_LED = re.compile(
    rf"(?i)\W*(?:(?:and|so|also|then|but)\W+)*(?:{_OWN}\s+(?:also )?(?!be\b|not\b|see\b)|(?=(?:{_VERBS}) ))"
)
_AS_A_THING = re.compile(r"(?i)\w+ (?:went|was|is|were|are|looks|got|has|will|ran)\b")
_NOTHING = re.compile(r"(?i)\W*(?:no|nope|nah|none|nothing(?: much| really| to (?:note|report|add))?|not much)\W*")
_REPORT = re.compile(r"(?i)\W*(?:(?:it|that|all) )?(?:went|was|good|great|fine|useful|we|they|he|she|agreed|decided)\b")


def is_nothing(text: str) -> bool:
    return _NOTHING.fullmatch(text) is not None


def is_report(text: str) -> bool:
    """Whether it opens as an account of a meeting does."""
    return _REPORT.match(text) is not None and len(text.split()) > 2


def as_task(clause: str, local: Local) -> dict[str, Any]:
    """Read a clause as the arguments of a new task. A time that can't be one stays in its title."""
    task = read_as("task", clause, local)
    is_read = task.get("title") and not task.get("more") and not (task.get("when") and task["when"].fault)
    return task if is_read else {"title": clause}


def read(text: str, local: Local) -> list[dict[str, Any]]:
    """List what the writer says that they are to do. What others are to do is left out."""
    clauses = (clause[lead.end() :] for clause in _BREAK.split(text) if (lead := _LED.match(clause)))
    errands = (errand.strip() for clause in clauses for errand in _FURTHER.split(clause))
    return [as_task(errand, local) for errand in errands if errand and not _AS_A_THING.match(errand)][:_MOST]
