"""Conversations played on a simulated clock, in a scratch store. The format is in docs/replay.md."""
