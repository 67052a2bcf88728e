import os

from commander_site.settings import *  # noqa: F403
from commander_site.settings import DATABASES, HOME

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ALLOWED_HOSTS = ["testserver"]

if DATABASES["default"]["ENGINE"].endswith("sqlite"):
    # A file, as in production: an in-memory database locks differently between threads.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
elif suffix := os.environ.get("COMMANDER_TEST_DATABASE_SUFFIX"):
    # Lets several runs share one PostgreSQL server.
    DATABASES["default"]["TEST"] = {"NAME": f"test_commander_{suffix}"}
