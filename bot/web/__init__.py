"""The web door: the HTTP API, and the page that is the fallback when Telegram is not there."""
