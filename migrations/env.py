"""Alembic's entry point. The connection and the tables are passed in by `migrations.configuration`."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=context.config.attributes["tables"],
    transactional_ddl=True,
)
context.run_migrations()
