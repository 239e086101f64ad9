"""Seeded property tests: what must hold for any file, any query and any table of means."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from emotionspace.stats.answers import Answers
from emotionspace.stats.factors import analyse
from emotionspace.stats.pooling import pool
from emotionspace.stats.reliability import reliability
from emotionspace.tables.norms import norms
from jobs.errors import Refusal
from retrieval.query import Vocabulary
from retrieval.wishes import Wish
from surveys.reading.pairs import parse_scales
from surveys.services.import_file import Options
from surveys.services.importing import NewStudy, import_ratings
from tests.samples import planted_means

SCALES = ["cold|warm", "dark|bright", "calm"]
NAMES = ["a.png", "B c.jpg", "暖.png", 'q"uote.png', "co,mma.png", "semi;colon.png", "007", "NA", "=1+1"]
seeds = st.integers(0, 2**32 - 1)


def seeded(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def imported(owner, path):
    study, _ = import_ratings(NewStudy("S", owner), path, options=Options(range=(1, 5)))
    return norms(study).astype({"image": str, "scale": str})


@seeded(60)
@given(
    cells=st.dictionaries(
        st.tuples(st.sampled_from("pqr"), st.sampled_from(NAMES), st.sampled_from(SCALES)),
        st.tuples(st.integers(1, 5), st.booleans()),
        min_size=1,
        max_size=25,
    ),
    layout=st.sampled_from(["long", "wide"]),
    delimiter=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_way_of_writing_ratings_gives_their_means(
    owner, tmp_path, cells, layout, delimiter, newline, encoding, quoting
):
    def turned(scale):
        return "|".join(reversed(scale.split("|")))

    rows = pd.DataFrame(
        [(*key, *value) for key, value in cells.items()], columns=["rater", "image", "scale", "rating", "turn"]
    )
    if layout == "wide":
        table = rows.pivot(index=["rater", "image"], columns="scale", values="rating").reset_index()
    else:
        turn = rows.pop("turn") & (rows.scale != "calm")
        table = rows.assign(
            scale=rows.scale.mask(turn, rows.scale.map(turned)), rating=rows.rating.mask(turn, 6 - rows.rating)
        )
    table.to_csv(
        path := tmp_path / "r.csv",
        index=False,
        sep=delimiter,
        lineterminator=newline,
        encoding=encoding,
        quoting=quoting,
    )
    found = {
        (row.image, row.scale if row.scale in SCALES else turned(row.scale)): row.mean
        if row.scale in SCALES
        else 6 - row.mean
        for row in imported(owner, path).itertuples()
    }
    assert found == pytest.approx(rows.groupby(["image", "scale"]).rating.mean().to_dict())


@seeded(150)
@given(
    header=st.sampled_from([b"", b"image,scale,rating\n", b"rater;image;cold|warm\n", b"image\tleft\tright\trating\n"]),
    body=st.binary(max_size=60) | st.text('ab1235.,;\t\n"|- e', max_size=60).map(str.encode),
)
def test_any_bytes_are_imported_within_the_range_or_refused(owner, tmp_path, header, body):
    (path := tmp_path / "r.csv").write_bytes(header + body)
    before = owner.membership_set.count()
    try:
        assert imported(owner, path)["mean"].between(1, 5).all()
    except Refusal as refusal:
        assert "\n" not in str(refusal) and owner.membership_set.count() == before


@seeded(300)
@given(
    text=st.text(max_size=30)
    | st.lists(st.sampled_from(["warm", "not", "very", "and", ",", '"', "|", "calm", "x"])).map(" ".join),
    has_phrases=st.booleans(),
)
def test_any_query_is_parsed_or_refused_and_its_labels_mean_the_same(text, has_phrases):
    vocabulary = Vocabulary(parse_scales(SCALES), has_phrases)
    try:
        terms = vocabulary.parse(text)
    except Refusal:
        return
    assert terms and all(term.weight for term in terms)
    for term in terms:
        if isinstance(term.meaning, int):
            assert vocabulary.parse(vocabulary.label(term)) == [(term.meaning, np.sign(term.weight))]


@seeded(200)
@given(
    st.text(max_size=40)
    | st.from_regex(r"((q|more|less|like|among|group|cosine)=[0-9a-z.%]{0,22}&){0,6}", fullmatch=True)
)
def test_any_address_is_a_wish_that_survives_its_own_address(address):
    wish = Wish.from_address(address)
    assert Wish.from_address(wish.address()) == wish


def fit(means, method, rotation):
    return analyse(means, list("abcdefgh"), factors=2, method=method, rotation=rotation)


@seeded(25)
@given(
    seed=seeds,
    method=st.sampled_from(["minres", "ml", "pca"]),
    rotation=st.sampled_from(["varimax", "promax", "oblimin"]),
    scale=st.integers(0, 7),
)
def test_row_order_a_turned_pair_and_a_rotation_change_only_what_they_should(seed, method, rotation, scale):
    means, order = planted_means(80, 2, 4, seed=seed), np.random.default_rng(seed).permutation(80)
    plain, signs = fit(means, method, rotation), np.where(np.arange(8) == scale, -1, 1)
    shuffled, turned, unrotated = (
        fit(means[order], method, rotation),
        fit(means * signs + 7, method, rotation),
        fit(means, method, "none"),
    )
    assert_allclose(shuffled.loadings, plain.loadings, atol=1e-5)
    assert_allclose(shuffled.scores, plain.scores[order], atol=1e-5)
    directions = np.sign(np.sum(turned.scores * plain.scores, axis=0))
    assert_allclose(turned.loadings * directions, plain.loadings * signs[:, None], atol=1e-3)
    assert_allclose(plain.communalities, unrotated.communalities, atol=1e-6)
    assert_allclose(plain.scores @ plain.loadings.T, unrotated.scores @ unrotated.loadings.T, atol=1e-6)


@seeded(20)
@given(seed=seeds, kept=st.floats(0.3, 1), unit=st.sampled_from([-1, 100]))
def test_estimates_and_reliability_ignore_row_order_and_follow_the_units(seed, kept, unit):
    rng = np.random.default_rng(seed)
    stimulus, rater = np.nonzero(rng.random((20, 10)) <= kept)
    grades = (
        planted_means(20, 1, 3, seed=seed)[stimulus]
        + rng.normal(0, 0.5, (10, 3))[rater]
        + rng.normal(size=(len(rater), 3))
    )
    plain = Answers(stimulus, rater, grades, 20, 10)
    other = Answers(stimulus, rater, grades * [unit, 1, 1], 20, 10).of(rng.permutation(len(rater)))
    assert_allclose(pool(other).estimate, pool(plain).estimate * [unit, 1, 1], rtol=1e-4, atol=1e-4)
    assert_allclose(reliability(other).icc, reliability(plain).icc, atol=1e-4)
