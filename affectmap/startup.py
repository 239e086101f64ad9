"""Bringing Django and the data folder up, for a command or a worker."""

import os

import django
from django.apps import apps
from django.conf import settings

from jobs.locks import exclusively

from .folder import setup_lock


def load_django() -> None:
    if not apps.ready:
        os.environ["DJANGO_SETTINGS_MODULE"] = "affectmap.settings"
        django.setup()


def start_django() -> None:
    """Load the site, and migrate the data folder if it is new or older than this version."""
    load_django()
    from .upgrading import bring_up_to_date

    with setup_lock(settings.DATA), exclusively("migrating"):
        bring_up_to_date()
