"""Alembic's entry point. The connection and the tables are passed in by `migrations.configuration`."""

from alembic import context

import migrations

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=context.config.attributes["tables"],
    transactional_ddl=True,
    include_name=migrations.is_declared,
)
context.run_migrations()
