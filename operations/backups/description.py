"""A backup's first member, which says what the rest is."""

from datetime import datetime

import msgspec

from common.errors import Refusal

FORMAT = 1
MEMBER = "commander-backup.json"
LAST_MEMBER = "end"  # tar and Zstandard both take a file that is cut short for a shorter one
DATABASE_FOLDER = "database"
HOME_FOLDER = "home"
MAX_BYTES = 1 << 20


class BadBackup(Refusal):
    """A file is not a backup that this release can restore."""

    code = "BAD_BACKUP"


class FormatHeader(msgspec.Struct):
    """The one field that every format of the description has."""

    format: int


class Description(FormatHeader):
    """Which release made a backup, and of which home and database."""

    version: str
    created_at: datetime
    home: str
    vendor: str
    migrations: list[tuple[str, str]]
    has_key: bool
    # Of PostgreSQL only.
    columns: dict[str, list[str]] = {}
    sequences: dict[str, int] = {}


def parse(data: bytes) -> Description:
    try:
        found = msgspec.json.decode(data, type=FormatHeader).format
        if found > FORMAT:
            raise BadBackup(f"The backup has format {found}, from a newer Commander. Upgrade this one first.")
        return msgspec.json.decode(data, type=Description)
    except msgspec.DecodeError as error:
        raise BadBackup(f"The backup's {MEMBER} is damaged: {error}.") from error
