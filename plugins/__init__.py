"""The built-in plug-ins. They use only the public API, so each is also an example of it."""
