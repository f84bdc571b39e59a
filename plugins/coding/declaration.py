"""The plug-in's settings and detectors."""

from secondbrain import Plugin, Setting

plugin = Plugin(
    "Coding",
    "It remembers Claude Code's work, advises it, and tells you when it needs you. Run: secondbrain coding install",
    settings=[
        Setting(
            "replies",
            "Whether your reply to one of its messages is the agent's next instruction.",
            default="off",
            choices=("on", "off"),
        ),
        Setting(
            "review",
            "Whether a model reads each run, on your budget, with your notes that bear on it.",
            default="off",
            choices=("on", "off"),
        ),
    ],
    owner_only=True,
)

DETECTORS = {
    name: plugin.detector(name, label)
    for name, label in {
        "repeats": "the same failure three times",
        "tests": "stopping with tests failing or not run",
        "overlap": "two runs in one file",
        "undoing": "undoing a recent commit",
        "checks": "a listed check fails",
        "drift": "drift from the goal (with review on)",
        "exists": "it exists already (with review on)",
        "unanswered": "questions unanswered (with review on)",
    }.items()
}
