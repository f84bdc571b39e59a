"""Trips, which move the user's time zone there and back."""

from gateway.registry import Subject
from store.records.trips import Trip

SUBJECT = Subject(kinds=(Trip,), topics={"trips": "settings"}, synonyms={"trips": "settings"})
