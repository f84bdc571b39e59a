"""Skills: instructions in the Agent Skills format, which a model or an MCP client loads on need."""

from gateway.registry import Subject

SUBJECT = Subject()
