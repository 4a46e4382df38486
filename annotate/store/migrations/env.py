"""Alembic's entry point. `Database` passes in a connection with its transaction open."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
