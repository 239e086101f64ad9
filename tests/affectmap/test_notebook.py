"""`affectmap.fit` gives what importing and analysing give."""

import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from affectmap import Refusal, fit
from surveys.models import Participant, Study
from tests.samples import panel_ratings, planted_means

SCALES = ["cold|warm", "dark|bright", "sad|happy", "light|heavy", "soft|hard", "small|large"]
MEANS = pd.DataFrame(planted_means(stimuli=40), [f"{'Éb'[at % 2]}{at * 7 % 40}.png" for at in range(40)], SCALES)
WIDE = (panel_ratings(MEANS, raters=8)).assign(
    **{name: lambda t, n=name: (t[n] + 4).round().clip(1, 7) for name in SCALES}
)
LONG = WIDE.reset_index().melt(["image", "rater", "gender", "age"], var_name="scale", value_name="rating")


def untidy():
    """Shuffled, with synonyms, gaps, repeats and a pair that half of the raters saw turned."""
    ratings = LONG.sample(frac=0.8, random_state=0)
    ratings = pd.concat([ratings, ratings.head(50).assign(rating=1)], ignore_index=True)
    turned = (ratings.scale == "cold|warm") & (ratings.gender == "f")
    ratings.loc[turned, "rating"], ratings.loc[turned, "scale"] = 8 - ratings.rating, "Warm – Cold"
    ratings.loc[::17, "rating"] = np.nan
    return ratings.rename(columns={"image": "Stimulus", "rater": "subject_id", "rating": "Response"})


LAYOUTS = {
    "wide": WIDE.reset_index(),
    "untidy long": untidy(),
    "no raters": LONG[["image", "scale", "rating"]].sample(frac=0.9, random_state=1),
    "means": MEANS.mask(MEANS > 2).rename_axis("image").reset_index(),
    "two scales": WIDE.reset_index()[["image", "rater", *SCALES[:2]]].assign(simulated=True),
}


def assert_as_printed(space, affectmap, names=("norms", "loadings", "coordinates", "reliability")):
    for name in names:
        printed = affectmap.table("table", "Study", name)
        assert_frame_equal(getattr(space, name), printed, check_dtype=False, rtol=1e-9, atol=1e-9, obj=name)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_its_tables_are_the_command_lines(affectmap, owner, tmp_path, layout):
    frame = LAYOUTS[layout]
    frame.to_csv(tmp_path / "ratings.csv", index=False)
    affectmap("import", "Study", tmp_path / "ratings.csv")
    findings, space = affectmap("analyse", "Study", "--rotation", "oblimin"), fit(frame, rotation="oblimin")
    assert repr(space).splitlines()[0] == findings.splitlines()[0]
    assert_as_printed(space, affectmap, ["norms", "loadings", "coordinates", *["reliability"] * (layout != "means")])


def test_of_an_export_only_what_counts_is_counted(affectmap, import_panel):
    import_panel(untidy().rename(columns={"Stimulus": "image"}).set_index("image"))
    Study.objects.update(name="Study")
    Participant.objects.filter(label="r0-3").update(excluded="inattentive")
    affectmap("analyse", "Study")
    assert_as_printed(fit(affectmap.table("table", "Study", "ratings")), affectmap)


def test_images_may_be_the_index_and_the_frame_is_left_as_it_was():
    expected, means = fit(MEANS.rename_axis("image").reset_index()), MEANS.copy()
    for frame in (means, means.rename_axis("Theme"), means.assign(kind="photo")):
        assert_frame_equal(fit(frame).coordinates, expected.coordinates)
    assert_frame_equal(means, MEANS)
    assert_frame_equal(fit(MEANS.reset_index(drop=True)).loadings, expected.loadings)
    wide = fit(LAYOUTS["wide"]).norms
    for frame in (
        WIDE.rename_axis(None),
        WIDE.set_index("rater", append=True),
        WIDE.convert_dtypes(),
        WIDE.astype(str),
    ):
        assert_frame_equal(fit(frame).norms, wide)
    assert_frame_equal(fit(LONG.rename(columns={"image": "pic"}), columns={"pic": "image"}).norms, wide)
    with pytest.raises(Refusal, match="means"):
        _ = expected.reliability


@pytest.mark.parametrize(
    ("frame", "ends"),
    [
        (LONG.rename(columns={"image": "pic"}), ()),
        (LONG, (1, 5)),
        (LONG.replace({"rating": {7: 99}}), ()),
        (LONG.replace({"rating": {7: np.inf}}), ()),
        (untidy().replace({"Response": {7: 6}}), ()),
        (WIDE[SCALES].reset_index(), ()),
    ],
)
def test_it_refuses_what_importing_refuses(affectmap, owner, tmp_path, frame, ends):
    frame.to_csv(tmp_path / "ratings.csv", index=False)
    with pytest.raises(Refusal) as refusal:
        fit(frame, range=ends or None)
    options = ["--range", *ends] if ends else []
    assert str(refusal.value) == affectmap.refused("import", "Study", tmp_path / "ratings.csv", *options)


@pytest.mark.parametrize(
    "options",
    [{"method": "ML "}, {"rotation": None}, {"columns": {"age": "old"}}, {"factors": 0}, {"range": (1, 4, 7)}],
)
def test_an_unknown_option_is_refused(options):
    with pytest.raises(Refusal):
        fit(WIDE, **options)


def test_the_plot_shows_the_coordinates():
    space = fit(MEANS.rename({"É0.png": "<b>.png"}), factors=3, method="pca")
    images, flat = space.plot().data[0], space.plot("F3", "F1")
    assert images.type == "scatter3d" and np.array_equal(images.z, space.coordinates.F3)
    assert images.hovertext[0] == "&lt;b&gt;.png" and "warm" in flat.data[1].text
    assert np.array_equal(flat.data[0].x, space.coordinates.F3) and flat.layout.xaxis.title.text.startswith("F3 (")
    assert len(space.plot("F2").data) == 1
    assert fit(LAYOUTS["two scales"]).plot().layout.title.text == "Simulated data"
    with pytest.raises(Refusal, match="F3"):
        space.plot("F1", "F4")


def test_it_needs_no_django_and_writes_nothing(tmp_path):
    script = """
import sys, affectmap
assert not {"numpy", "pandas"} & set(sys.modules)
import pandas
space = affectmap.fit(pandas.read_csv(sys.stdin))
space.norms, space.reliability, space.plot(), repr(space)
assert "django" not in sys.modules
"""
    home = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "AFFECTMAP_DATA": str(tmp_path / "data")}
    WIDE.to_csv(text := io.StringIO())
    subprocess.run(
        [sys.executable, "-c", script], input=text.getvalue().encode(), cwd=tmp_path, env=os.environ | home, check=True
    )
    assert not list(tmp_path.iterdir())
