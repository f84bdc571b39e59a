"""Sharing with other members: lists, calendars, single records, free time and groups."""

from gateway.registry import Subject

SUBJECT = Subject(topics={"spaces": "sharing"}, synonyms={"sharing": "spaces", "family": "spaces"})
