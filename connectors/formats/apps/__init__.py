"""Readers of other apps' own exports."""
