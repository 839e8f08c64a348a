"""Making Prefect's database for a new workspace."""

import warnings
from pathlib import Path

import prefect.server.database
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine
from sqlalchemy.exc import SAWarning

from pipelines.workspace.atomic import write_atomically

MIGRATIONS = Path(prefect.server.database.__file__).with_name("_migrations")


def make_database(file: Path) -> None:
    """Runs Prefect's own migrations in memory.

    Its server would take several times as long: it hands each statement to another thread, and waits for
    the disk after each of more than a hundred migrations.
    """
    scripts = ScriptDirectory(MIGRATIONS, version_locations=[MIGRATIONS / "versions" / "sqlite"])
    with create_engine("sqlite://").connect() as connection, warnings.catch_warnings():
        warnings.simplefilter("ignore", SAWarning)  # about indexes on expressions; Prefect ignores it too
        context = MigrationContext.configure(connection, opts={"transactional_ddl": True})
        with Operations.context(context), context.begin_transaction():
            for script in reversed(list(scripts.walk_revisions())):
                script.module.upgrade()
            context.stamp(scripts, "head")
        write_atomically(file, connection.connection.serialize())
