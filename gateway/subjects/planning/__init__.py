"""What to do next, a plan for the day, and moving what has slipped."""

from gateway.registry import Subject

SUBJECT = Subject(topics={"planning": "tasks"}, synonyms={"planning": "tasks"})
