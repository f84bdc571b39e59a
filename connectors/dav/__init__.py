"""CalDAV and CardDAV, and calendar feeds."""
