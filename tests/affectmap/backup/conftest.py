import gc
import os
import subprocess
import sys

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from affectmap.backup import files, schema


@pytest.fixture(autouse=True)
def alone():
    """Restoring needs the only connection. Django keeps others for earlier tests' threads, and Playwright's loop."""
    for each in gc.get_objects():
        if issubclass(type(each), BaseDatabaseWrapper) and each is not connections["default"] and each.connection:
            each.connection.close()
            each.connection = None


@pytest.fixture
def contents(transactional_db):
    """Reads every lasting row and stored file, by other means than a backup does."""

    def read():
        found = {name: default_storage.open(name).read() for name in files.stored_names()}
        for model in apps.get_models(include_auto_created=True):
            if model._meta.app_label not in schema.PASSING_APPS and model._meta.managed:
                found[model._meta.label] = list(model._base_manager.order_by("pk").values())
        return found

    return read


@pytest.fixture
def elsewhere(tmp_path):
    """Runs `affectmap` in a process of its own on another data folder, and returns what it said."""

    def run(*arguments, fails=False, **variables):
        env = os.environ | {"AFFECTMAP_DATA": str(run.folder), "DATABASE_URL": ""} | variables
        command = [sys.executable, "-m", "affectmap", *map(str, arguments)]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert bool(done.returncode) == fails and "Traceback" not in done.stderr, done.stderr
        return done.stderr

    run.folder = tmp_path / "elsewhere"
    return run
