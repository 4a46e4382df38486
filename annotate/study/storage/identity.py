"""The study's random id, and the random numbers that follow from it and so never change."""

import hashlib

from sqlalchemy import Connection

from annotate.study.storage.database import run


def study_id(db: Connection) -> str:
    return str(run(db, "SELECT id FROM identity").scalar_one())


def fixed_random(salt: str, subject: int) -> int:
    """The same whenever it is asked for, whatever was added to the study since."""
    return int.from_bytes(hashlib.sha256(f"{salt}:{subject}".encode()).digest()[:7])
