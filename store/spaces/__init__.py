"""Shared spaces: who is in each, what they may do there, and joining and leaving."""
