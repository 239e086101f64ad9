import io
import os
from pathlib import Path

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.db import connection

from affectmap.cli import main
from benchmarks.servers import affectmap_server
from surveys.models import Design, Study
from surveys.reading.pairs import parse_scales
from surveys.services import stimuli, studies
from tests.samples import panel_ratings, planted_means, write_images

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("AFFECTMAP_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped, which AFFECTMAP_NO_SKIPS forbids: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def fresh_state(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    settings.MEDIA_ROOT, settings.UPLOADS, settings.CACHE = folder / "media", folder / "uploads", folder / "cache"
    settings.BACKUPS = folder / "backups"


@pytest.fixture(scope="session")
def real_data():
    """Published ratings and images, which cannot be redistributed with the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data sets in ../shared/data")
    return SHARED / "data"


@pytest.fixture
def owner(db):
    return User.objects.create_superuser("owner", password="a long enough password")


@pytest.fixture
def signed_in(client, owner):
    client.force_login(owner)
    return client


@pytest.fixture
def make_study(owner, tmp_path_factory):
    """A study with images in two categories, open to participants unless told otherwise."""

    def make(images=4, scales=("cold|warm", "soft|hard"), grades=5, emotions=(), publish=True, name="Test", **design):
        study = studies.create_study(name, owner)
        studies.set_scales(study, parse_scales(scales), grades, emotions)
        names = [f"{('sad', 'glad')[index % 2]}/{('sad', 'glad')[index % 2]}_{index:02}.png" for index in range(images)]
        stimuli.add_images(study, [write_images(tmp_path_factory.mktemp("images"), names)])
        Design.objects.filter(study=study).update(**design)
        if publish:
            studies.set_status(study, Study.Status.OPEN)
        return Study.objects.get(pk=study.pk)

    return make


class Command:
    """Runs `affectmap` in this process. `said` is what the last command wrote to standard error."""

    def __init__(self, capture):
        self.capture = capture

    def __call__(self, *arguments):
        self.capture.readouterr()
        main([str(argument) for argument in arguments])
        out, self.said = self.capture.readouterr()
        return out

    def table(self, *arguments):
        return pd.read_csv(io.StringIO(self(*arguments)), keep_default_na=False, na_values=[""])

    def refused(self, *arguments):
        """The one sentence that a failing command ends with."""
        with pytest.raises(SystemExit) as stop:
            self(*arguments)
        out, err = self.capture.readouterr()
        message = stop.value.code if isinstance(stop.value.code, str) else err.strip()
        assert stop.value.code and not out and "\n" not in message
        return message


@pytest.fixture
def affectmap(db, capsys, monkeypatch):
    monkeypatch.setattr("affectmap.startup.start_django", lambda: None)
    return Command(capsys)


@pytest.fixture
def rated(affectmap, owner, tmp_path):
    """A study of 40 images on six pairs, in which the first three pairs go together, and the last three."""
    scales = ["cold|warm", "dark|light", "sad|happy", "light|heavy", "soft|hard", "small|large"]
    means = pd.DataFrame(planted_means(stimuli=40).round(3), [f"{index:02}.png" for index in range(40)], scales)
    ratings = pd.concat((means + shift).assign(rater=f"r{shift}") for shift in (-1, 1))
    ratings.to_csv(tmp_path / "rated.csv", index_label="image")
    images = write_images(tmp_path / "rated", [*means.index, "unrated.png"])
    affectmap("import", "Rated", tmp_path / "rated.csv", "--images", images, "--range", -9, 9)
    study = Study.objects.get(name="Rated")
    study.means = means
    return study


@pytest.fixture
def import_panel(affectmap, owner, tmp_path):
    """Imports a table from `panel_ratings`, by default of `import_panel.truth`, into the study “Panel”."""

    def load(ratings=None, **options):
        (panel_ratings(load.truth, **options) if ratings is None else ratings).to_csv(tmp_path / "panel.csv")
        affectmap("import", "Panel", tmp_path / "panel.csv", "--range", -20, 20, "--attribute", "age")
        return Study.objects.get(name="Panel")

    scales = ["cold|warm", "dark|bright", "sad|happy", "light|heavy", "soft|hard", "small|large"]
    load.truth = pd.DataFrame(planted_means(stimuli=50), [f"{index:02}.png" for index in range(50)], scales)
    return load


@pytest.fixture
def database_url(transactional_db):
    """By which another process reaches the tests' database."""
    return (os.environ.get("DATABASE_URL") or "sqlite:///").rpartition("/")[0] + f"/{connection.settings_dict['NAME']}"


@pytest.fixture
def job_workers():
    """Each takes a second or two to start, so tests have no more than they need."""
    return 1


@pytest.fixture
def server(database_url, owner, settings, job_workers):
    """`affectmap serve` in a process of its own, on the tests' database."""
    env = {"AFFECTMAP_DATA": str(settings.MEDIA_ROOT.parent), "DATABASE_URL": database_url}
    with affectmap_server("--workers", job_workers, **env) as server:
        yield server
        assert "Traceback" not in server.output
