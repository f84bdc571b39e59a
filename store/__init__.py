"""Tables, queries, the change log, and the types that every folder shares. Private: see docs/architecture.md."""
