"""Clients of the outside. Private: see docs/architecture.md."""
