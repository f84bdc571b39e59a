"""The files that other products write, and ours."""
