"""`prod` is the usual home. `dev` is a second one inside it, with a database and a key of its own."""

import os

from common import home

VARIABLE = "COMMANDER_INSTANCE"
OWN_VARIABLES = {
    "DATABASE_URL": "COMMANDER_DEV_DATABASE_URL",
    "COMMANDER_ENCRYPTION_KEY": "COMMANDER_DEV_ENCRYPTION_KEY",
}


def current() -> str:
    return os.environ.get(VARIABLE, "prod")


def select(instance: str) -> None:
    """Points this process's environment at an instance. Call it before Django is set up."""
    if instance != "dev" or current() == "dev":
        return
    os.environ["COMMANDER_HOME"] = str(home.private_folder(home.locate()) / "dev")
    os.environ[VARIABLE] = "dev"
    for usual, own in OWN_VARIABLES.items():
        os.environ[usual] = os.environ.get(own, "")
