"""Folds a user's older conversations with the model into a short summary, so that the prompt does not grow."""

from connectors.models.metered import Caller
from connectors.models.talk import ModelFailure, Request, Said
from routines.runs import Run
from store import dialogue, jobs
from store.dialogue import Summary
from store.messages import tidy
from store.scope import Scope

JOB = "summary"
EVERY = 8
"""Exchanges with the model. It is the size of the prompt's window, so each is summed up before it leaves that."""
_LONGEST = 700
_SECONDS = 15
_INSTRUCTIONS = (
    "Update the summary of a person's conversations with their assistant. Keep lasting facts, preferences and open "
    "questions, and drop the rest. Answer with the summary alone, in under 100 words."
)


def arm_if_due(scope: Scope) -> None:
    """As a model's turn ends, whose own exchange is not stored yet."""
    if len(dialogue.unsummarised(scope, EVERY)) + 1 >= EVERY:
        jobs.arm(scope, JOB, 0, scope.now)


def run(run: Run) -> None:
    """If the model fails, nothing is tried again until the user next needs it, so an idle day makes no call."""
    with run.read() as scope:
        summary, exchanges = dialogue.summary(scope), dialogue.unsummarised(scope, EVERY + 2)
    said = "\n".join(f"User: {one.asked}\nAssistant: {one.answered}" for one in exchanges)
    request = Request(
        _INSTRUCTIONS, [Said("user", f"Summary so far: {summary.text or 'none'}\n\n{said}")], most_tokens=1024
    )
    try:
        answer = run.models.chat(Caller(run.job.user_id, seconds=_SECONDS), "summarise", request) if exchanges else None
    except ModelFailure:
        answer = None
    with run.write() as scope:
        if answer and answer.stop != "refused" and (text := tidy(answer.text)):
            dialogue.keep(scope, Summary(text[:_LONGEST], exchanges[-1].turn))
        jobs.arm(scope, JOB, 0, None)
