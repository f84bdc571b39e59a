"""A message in, a reply out; knows no channel. Private: see docs/architecture.md."""
