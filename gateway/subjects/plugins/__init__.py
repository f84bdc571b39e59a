"""Plug-ins as a user meets them: their switches and settings, and the actions through which theirs are run."""

from gateway.registry import Subject
from store.records.plugin_entries import PluginEntry
from store.records.web_pages import WebPage

SUBJECT = Subject(kinds=(PluginEntry, WebPage))
