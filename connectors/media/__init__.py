"""Reads the words in recordings, pictures and documents, on this machine and in a process of its own."""
