"""The files that a study has read."""

import sqlalchemy as sa
lazy import pandas as pd

from annotate.store.conditions import published, stands
from annotate.store.database import Transaction
from annotate.store.tables import SOURCE

_FILES = sa.select(SOURCE.c.name, SOURCE.c.sha256, SOURCE.c.path_sha256).order_by(SOURCE.c.id)


def standing(db: Transaction) -> pd.DataFrame:
    return db.frame(_FILES.where(stands(SOURCE)))


def ever_read(db: Transaction) -> pd.DataFrame:
    return db.frame(_FILES.where(published(SOURCE)))
