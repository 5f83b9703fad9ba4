"""The real settings, on a scratch data folder, and deaf to the developer's own environment."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name in ("DATABASE_URL", "REDIS_URL") or (name.startswith("RULEWRIGHT_") and "_TEST_" not in name):
        del os.environ[name]
os.environ["RULEWRIGHT_DATA"] = tempfile.mkdtemp(prefix="rulewright-tests-")
atexit.register(shutil.rmtree, os.environ["RULEWRIGHT_DATA"], ignore_errors=True)
if os.environ.get("RULEWRIGHT_TEST_DATABASE") == "postgresql":
    from tests.services import Postgres

    POSTGRES = Postgres().start()
    atexit.register(POSTGRES.remove)
    os.environ["DATABASE_URL"] = POSTGRES.url("postgres")

from rulewright.settings import *  # noqa: E402, F403

os.environ.pop("DATABASE_URL", None)
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
