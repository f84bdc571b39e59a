"""Calls to the other MCP servers that the owner has named. Only the owner's model is offered them."""

from gateway.registry import Subject

SUBJECT = Subject()
