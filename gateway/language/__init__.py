"""Text to Intent. It reads its own data files and nothing else: no store, no clock, no network."""
