"""The detectors that need a model. They run after a stop, and what they find wakes the agent."""

import json
from hashlib import sha256

from pydantic import BaseModel, ValidationError

from plugins.coding.declaration import DETECTORS
from plugins.coding.ledger import Advice, Run, shorten
from plugins.coding.masking import mask
from secondbrain import Context

_QUESTIONS = {
    "drift": "the work has drifted from the user's request, or breaks a stated constraint",
    "exists": "it builds something that the project's files or the user's notes show to exist already",
    "unanswered": "the user asked a question that the conclusion leaves unanswered",
}
_INSTRUCTIONS = (
    "You review a coding agent's ledger. Report only what is clear, and mostly that is nothing. The detectors: {}. "
    'Answer in JSON alone: {{"findings": [{{"detector": "...", "advice": "one sentence", "quote": "..."}}], '
    '"followed": [numbers]}}. The quote is the evidence, copied exactly from the text. "followed" lists the earlier '
    "advice that the agent then acted on."
)
_SHORTEST_QUOTE, _MOST_NOTES = 8, 3

NAMES = tuple(_QUESTIONS)


class _Finding(BaseModel):
    detector: str
    advice: str
    quote: str = ""


class _Answer(BaseModel):
    findings: list[_Finding] = []
    followed: list[int] = []


def is_due(context: Context, run: Run) -> bool:
    is_wanted = context.settings["review"] == "on" and not all(context.is_muted(DETECTORS[name]) for name in NAMES)
    is_new = context.storage.get(f"review:{run.session}", {}).get("stop") != run.stops
    return is_wanted and is_new and run.state == "stopped" and bool(run.request)


def _material(context: Context, run: Run) -> str:
    wants_notes = not context.is_muted(DETECTORS["exists"])
    notes = context.search(run.request[:300], "notes")[:_MOST_NOTES] if wants_notes else []
    return "\n".join(
        (
            *(line for line in run.digest() if not line.startswith("- Advised")),
            f"Conclusion: {run.conclusion}",
            *(f"The user's note: {mask(note['content'], 600)}" for note in notes),
            f"The project's files: {' '.join(run.outline)[:6000]}",
        )
    )


def review(context: Context, run: Run) -> None:
    """Ask the model once for each stop. A finding whose quote is not in what it was shown is dropped."""
    questions = {name: text for name, text in _QUESTIONS.items() if not context.is_muted(DETECTORS[name])}
    earlier = [advice for advice in run.advice if advice.state == "said" and advice.detector in NAMES]
    material = _material(context, run)
    numbered = (f"Earlier advice {number}: {advice.text}" for number, advice in enumerate(earlier, 1))
    text = context.ask_model(_INSTRUCTIONS.format(json.dumps(questions)), "\n".join((material, *numbered))) or ""
    try:
        answer = _Answer.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError:
        answer = _Answer()
    for number, advice in enumerate(earlier, 1):
        if number in answer.followed:
            context.mark_taken_up(DETECTORS[advice.detector], advice.key)
    found = []
    for finding in answer.findings[: len(NAMES)]:
        quote = " ".join(finding.quote.split())
        if finding.detector in questions and len(quote) >= _SHORTEST_QUOTE and quote in " ".join(material.split()):
            key = sha256(f"{run.session} {quote}".encode()).hexdigest()[:16]
            words, evidence = shorten(mask(finding.advice), 300), shorten(quote, 300)
            found.append(
                Advice(detector=finding.detector, key=key, text=words, evidence=evidence, turn=run.turn, edit=run.edits)
            )
    context.storage[f"review:{run.session}"] = {"stop": run.stops, "advice": [advice.model_dump() for advice in found]}
