"""`python -m tests.postgresql [pytest's arguments]` runs the tests that use a database on a throwaway PostgreSQL."""

import os
import subprocess
import sys

import pytest


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        uses_database = {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db")
        return uses_database and item.path.parent.name != "browser"

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


if __name__ == "__main__":
    from tests.backing import postgresql

    try:
        with postgresql() as variables:
            command = [sys.executable, "-m", "pytest", "-p", "tests.postgresql", *sys.argv[1:]]
            sys.exit(subprocess.call(command, env=os.environ | variables))
    except pytest.skip.Exception as reason:
        sys.exit(f"Cannot start PostgreSQL: {reason}.")
