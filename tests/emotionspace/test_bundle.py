"""The download for a reviewer."""

import io
import shutil
import subprocess
import zipfile
from datetime import timedelta
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone
from numpy.testing import assert_allclose

from emotionspace.bundle.methods import paragraphs
from emotionspace.models import Space
from emotionspace.services.results import Results
from jobs.files import delete_old_files
from jobs.models import Job
from surveys.models import Response, Study
from surveys.services.participation import exclude
from tests.participant import Visitor
from tests.samples import panel_ratings


@pytest.fixture
def unpacked(affectmap, tmp_path):
    def unpack(study="Panel"):
        affectmap("export", study, tmp_path / "out.zip", "--overwrite")
        shutil.unpack_archive(tmp_path / "out.zip", tmp_path / "a folder")
        return tmp_path / "a folder"

    return unpack


@pytest.fixture(scope="session")
def run_r():
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(psych); library(GPArotation)"], capture_output=True).returncode
    ):
        pytest.skip("needs R with psych and GPArotation")

    def run(folder):
        """R's loadings and ours."""
        done = subprocess.run(
            ["Rscript", folder / "analysis/reproduce.R"], capture_output=True, text=True, errors="replace"
        )
        assert not done.returncode, done.stderr
        theirs, ours = (
            pd.read_csv(folder / name).filter(regex=r"^F\d")
            for name in ("analysis/loadings.csv", "results/tables/loadings.csv")
        )
        assert float(done.stdout.split()[-1].rstrip(".")) == pytest.approx(
            (theirs - ours).abs().max(axis=None), abs=1e-6
        )
        return theirs, ours

    return run


@pytest.mark.parametrize("options", ["minres varimax", "ml oblimin", "pca promax"])
def test_the_r_script_gets_our_loadings_from_awkward_data(affectmap, import_panel, unpacked, run_r, options):
    truth = import_panel.truth.rename(
        columns={"cold|warm": '=冷|"暖", $x$'}, index={"00.png": "NA", "01.png": "a,b#'c"}
    )
    ratings = panel_ratings(truth, raters=5).assign(constant=3)
    ratings.iloc[ratings.index == "05.png", 2] = np.nan
    study = import_panel(ratings)
    exclude(study, [study.participants.first().pk], "Careless")
    method, rotation = options.split()
    affectmap("analyse", "Panel", "--method", method, "--rotation", rotation)
    assert_allclose(*run_r(unpacked()), atol=0.001)


@pytest.mark.parametrize(
    ("name", "options"), [("textures", []), ("materials", []), ("colours", ["--image-column", "color"])]
)
def test_the_r_script_gets_our_loadings_from_real_data(affectmap, owner, real_data, unpacked, run_r, name, options):
    affectmap("import", name, real_data / name / "ratings.csv", *options)
    affectmap("analyse", name)
    assert_allclose(*run_r(unpacked(name)), atol=0.001)


def test_the_r_script_turns_a_factor_that_kept_its_direction(affectmap, import_panel, unpacked, run_r):
    import_panel(raters=3)
    affectmap("analyse", "Panel")
    space = Space.objects.get()
    fields = ["study", "options", "input_hash", "stimuli", "scales"]
    Space.holding(
        vars(space.solution.turned(np.array([1.0, -1.0]))), **{name: getattr(space, name) for name in fields}
    ).save()
    affectmap("analyse", "Panel")
    theirs, ours = run_r(unpacked())
    assert ours.F2.sum() < 0
    assert_allclose(theirs, ours, atol=0.001)


def test_the_methods_hold_this_studys_numbers(affectmap, import_panel, unpacked):
    study = import_panel()
    exclude(study, list(study.participants.values_list("pk", flat=True)[:2]), "Failed both checks")
    affectmap("analyse", "Panel")
    affectmap("name", "Panel", "F1", "Mood")
    affectmap("compare", "Panel", "gender")
    folder, solution = unpacked(), Space.objects.get().solution
    methods, icc = (
        (folder / "documentation/methods.txt").read_text(),
        pd.read_csv(folder / "results/tables/reliability.csv").ICC2k,
    )
    for fact in (
        "24 participants gave responses; 2 were excluded (Failed both checks: 2), leaving 22.",
        "By gender: f 11, m 11.",
        "50 images were rated on 6 scales",
        "6,600 ratings",
        f"{icc.min():.3f} to {icc.max():.3f}",
        f"KMO = {solution.kmo:.3f}",
        f"F1 “Mood” {solution.explained[0]:.1%}",
        "minimum residual, with varimax rotation",
        "false discovery rate",
    ):
        assert fact in methods
    assert list(pd.read_csv(folder / "results/tables/exclusions.csv").excluded) == ["Failed both checks"] * 2
    for name in ("norms", "loading_intervals", "differences"):
        assert (folder / f"results/tables/{name}.csv").read_text("utf-8-sig") == affectmap("table", "Panel", name)
    for name in ("scree", "loadings", "correlations", "space-1-2", "reliability"):
        drawing = ElementTree.parse(folder / f"results/figures/{name}.svg")
        assert drawing.findall(".//{*}text") and not drawing.findall(".//{*}image")
        assert (folder / f"results/figures/{name}.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("scales", "varied", "held"),
    [
        (
            ["cold|warm", "soft|hard"],
            " and of the scales, and the side of each pole,",
            "2 instructed attention checks and ",
        ),
        (["cold|warm"], ", and the side of each pole,", "2 instructed attention checks and "),
        (["pleasant", "exciting"], " and of the scales", "2 instructed attention checks and "),
        ([], "", ""),
    ],
)
def test_the_methods_describe_the_run_that_was_dealt(make_study, scales, varied, held):
    study = make_study(images=4, scales=scales, emotions=["joy", "fear"], checks=2, repeats=9)
    Visitor(study).agree().rate(extra={"emotion": 0})
    kinds = [kind for kind, _ in study.participants.get().plan]
    assert (kinds.count(Response.Kind.CHECK), kinds.count(Response.Kind.REPEAT)) == (2 * bool(held), 4)
    methods = " ".join(paragraphs(Results(study)))
    assert f"The order of the images{varied} varied between participants." in methods
    assert f"A run also held {held}4 repeated images," in methods


@pytest.mark.parametrize(
    ("dropped", "sources"), [([], "the raters and the other scales"), (["rater"], "the other scales")]
)
def test_the_methods_pool_by_raters_only_if_they_are_known(affectmap, owner, tmp_path, dropped, sources):
    rows = [(rater, f"{image}.png", scale) for rater in range(6) for image in range(12) for scale in ("calm", "warm")]
    ratings = pd.DataFrame(rows, columns=["rater", "image", "scale"])
    ratings["rating"] = np.random.default_rng(0).integers(1, 6, len(rows))
    ratings.drop(columns=dropped).to_csv(tmp_path / "ratings.csv", index=False)
    affectmap("import", "Panel", tmp_path / "ratings.csv")
    assert f"an empirical Bayes model of {sources};" in " ".join(paragraphs(Results(Study.objects.get())))


def test_an_analysis_that_is_out_of_date_is_run_again_for_the_download_alone(affectmap, import_panel, unpacked):
    import_panel(raters=2)
    affectmap("analyse", "Panel", "--method", "pca")
    import_panel(raters=4, seed=1)
    exported = (unpacked() / "results/tables/loadings.csv").read_text("utf-8-sig")
    assert "run again" in affectmap.said and Space.objects.count() == 1
    affectmap("analyse", "Panel", "--method", "pca")
    assert exported == affectmap("table", "Panel", "loadings")


def test_simulated_data_says_so_in_every_part(affectmap, import_panel, unpacked):
    import_panel(raters=3)
    Study.objects.update(simulated=True)
    affectmap("analyse", "Panel")
    files = [path for path in unpacked().rglob("*") if path.suffix in {".txt", ".R", ".svg", ".csv"}]
    assert len(files) > 20 and [path.name for path in files if "simulated" not in path.read_text().lower()] == []


def test_the_page_makes_it_as_a_job_whose_file_expires(import_panel, signed_in):
    page = signed_in.post(reverse("export", args=[import_panel(raters=3).pk]), follow=True)
    job = Job.objects.get()
    assert "no factor analysis" in page.text and (url := reverse("job-file", args=[job.pk])) in page.text
    assert (
        "results/tables/norms.csv"
        in zipfile.ZipFile(io.BytesIO(b"".join(signed_in.get(url).streaming_content))).namelist()
    )
    delete_old_files()
    assert default_storage.exists(job.file)
    Job.objects.update(heartbeat=timezone.now() - timedelta(hours=2))
    delete_old_files()
    assert not default_storage.exists(job.file) and signed_in.get(url).status_code == 404
