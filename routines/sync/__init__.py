"""Keeps the store in step with a user's accounts."""
