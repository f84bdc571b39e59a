"""Queries over the kinds of record that have many."""
