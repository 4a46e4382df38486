"""Make a study's tables, and bring those of an earlier format up to date."""

import secrets
import time
from pathlib import Path

import sqlalchemy as sa
lazy from alembic import command, config

from annotate.model.errors import PairjuryError
from annotate.store.database import Store, Transaction
from annotate.store.tables import NO_ACTION, Action, Identity, Row

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("0*.py"))

_VERSION = sa.Table(
    "alembic_version",
    sa.MetaData(),
    sa.Column("version_num", sa.String(32)),
    sa.PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def revision(store: Store) -> str | None:
    """The format of the study that is here, if one is. A newer one than ours is refused."""
    if store.path and not store.path.exists():  # connecting would make the file
        return None
    with store.read() as db:
        stamped = sa.inspect(db.connection).has_table(_VERSION.name)
        found: str | None = db.value(sa.select(_VERSION)) if stamped else None
    if found is not None and found not in REVISIONS:
        raise PairjuryError(
            f"The study in {store.name} was written by a newer pairjury (format {found}; this "
            f"one reads up to {REVISIONS[-1]}). Upgrade pairjury. The study was not changed."
        )
    return found


def prepare(store: Store) -> None:
    """Let SQLite's readers and its writer work side by side. The file remembers this."""
    if store.path:
        with store.connection() as connection:
            # Answers waste a quarter of the default 4 KB, and take twice as long to write.
            connection.exec_driver_sql("PRAGMA page_size = 16384")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def create(db: Transaction) -> None:
    """What the migrations would make, in a tenth of their time."""
    Row.metadata.create_all(db.connection, checkfirst=False)
    _VERSION.create(db.connection)
    db.run(_VERSION.insert().values(version_num=REVISIONS[-1]))
    db.add(Identity, {"id": secrets.token_hex(8)})
    start = {"id": NO_ACTION, "time": time.time(), "kind": "", "summary": ""}
    db.add(Action, start | {"published": True, "stands": True})


def migrate(db: Transaction, to: str = "head") -> None:
    settings = config.Config(attributes={"connection": db.connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, to)
