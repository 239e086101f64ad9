"""The tables as some set of migrations left them, which need not be what this release's models say."""

from collections.abc import Collection

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState
from django.db.models import Field, Model

from jobs.errors import Refusal

Applied = Collection[tuple[str, str]]  # migrations, by app and name

# Who is signed in and what is under way mean nothing on another day.
PASSING_APPS = {"sessions", "jobs", "django_tasks_database"}


def applied_in(database: BaseDatabaseWrapper) -> list[tuple[str, str]]:
    if "django_migrations" not in database.introspection.table_names():
        return []
    with database.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return sorted(cursor.fetchall())


def is_occupied(database: BaseDatabaseWrapper) -> bool:
    """Whether it has anything to lose."""
    with database.cursor() as cursor:
        for table in {"auth_user", "surveys_study"}.intersection(database.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def unknown(applied: Applied, loader: MigrationLoader | None = None) -> list[str]:
    """The migrations of a newer release. An app that only some settings install does not count."""
    loader = loader or MigrationLoader(None)
    known = {*loader.disk_migrations, *(key for each in loader.disk_migrations.values() for key in each.replaces)}
    return [f"{app}.{name}" for app, name in applied if app in loader.migrated_apps and (app, name) not in known]


def check_not_newer(applied: Applied, loader: MigrationLoader | None = None) -> None:
    if newer := unknown(applied, loader):
        raise Refusal(f"A newer release has changed this database ({newer[0]}); upgrade this installation to use it.")


def steps_to(applied: Applied) -> list[Migration]:
    """Those migrations, in the order that builds their tables from nothing."""
    executor = MigrationExecutor(None)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    return [step for step, _ in plan if (step.app_label, step.name) in applied]


def models_at(applied: Applied) -> dict[str, type[Model]]:
    """By the name of their table."""
    state = ProjectState()
    for step in steps_to(applied):
        step.mutate_state(state, preserve=False)
    models = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def lasting_models_at(applied: Applied) -> dict[str, type[Model]]:
    return {table: model for table, model in models_at(applied).items() if model._meta.app_label not in PASSING_APPS}


def stored_fields(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.local_fields if field.concrete and not field.generated]
