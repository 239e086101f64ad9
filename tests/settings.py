"""The product's settings, on a data folder that is thrown away."""

import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="affectmap-tests-")
os.environ |= {"AFFECTMAP_DATA": _folder.name, "AFFECTMAP_URL": "", "AFFECTMAP_DEBUG": "false"}
os.environ |= {"AFFECTMAP_REDIS_URL": "", "AFFECTMAP_S3_BUCKET": "", "AFFECTMAP_PROXY": ""}

from affectmap.settings import *  # noqa: E402, F403
from affectmap.settings import DATA, DATABASES  # noqa: E402

TASKS = {"default": {"BACKEND": "django_tasks.backends.immediate.ImmediateBackend"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(DATA / "test.sqlite3")}
