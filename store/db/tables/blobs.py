"""The bytes of files."""

from sqlalchemy import Column, Integer, LargeBinary, Text, UniqueConstraint

from store.db.tables.base import Instant, required, user_table

# The content comes last, so that SQLite can read the other columns without walking through it.
blobs = user_table(
    "blobs",
    required("digest", Text),
    required("size", Integer),
    Column("unused_since", Instant),
    required("content", LargeBinary),
    UniqueConstraint("user_id", "digest"),
)
