import io
import zipfile

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from retrieval.models import Sense
from retrieval.wishes import Wish
from surveys.models import Membership
from tests.samples import panel_ratings


def test_either_end_ranks_by_the_mean_in_the_studys_units(affectmap, rated):
    warmth = rated.means["cold|warm"].sort_values(ascending=False)
    warm, cold = (affectmap.table("search", "Rated", word, "--top", 5) for word in ("WARM", "cold"))
    assert list(warm) == ["rank", "image", "score", "rated"] and list(warm["rank"]) == [1, 2, 3, 4, 5]
    assert dict(zip(warm.image, warm.score, strict=True)) == pytest.approx(warmth.head(5).to_dict())
    assert list(cold.image) == list(warmth.index[::-1][:5]) and cold.score[0] == pytest.approx(-warmth.min())
    assert "Left out 1 image" in affectmap.said


def test_feedback_moves_the_marked_image_and_is_not_remembered(affectmap, rated):
    def ranking(*marks):
        return list(affectmap.table("search", "Rated", "warm", "--top", 99, *marks).image)

    before, norms = ranking(), affectmap("table", "Rated", "norms")
    assert ranking("--more-like", before[15].upper()).index(before[15]) < 3
    assert ranking("--less-like", before[0]).index(before[0]) > 15
    assert (ranking(), affectmap("table", "Rated", "norms")) == (before, norms)
    assert "no rated or predicted image named “x.png”" in affectmap.refused(
        "search", "Rated", "warm", "--more-like", "x.png"
    )
    assert "both" in affectmap.refused("search", "Rated", "warm", "--more-like", "01.png", "--less-like", "01")


def test_the_page_shows_what_the_command_prints(affectmap, rated, signed_in):
    liked, url = rated.stimuli.get(name="07.png"), reverse("search", args=[rated.pk])
    printed = affectmap("search", "Rated", "warm, not hard", "--top", 99, "--more-like", liked.name)
    query = {"q": "warm, not hard", "more": liked.pk}
    assert signed_in.get(url, query | {"csv": ""}).content.decode("utf-8-sig") == printed
    shown = [hit["name"] for hit in signed_in.get(url, query).context["hits"]]
    assert shown == [line.split(",")[1] for line in printed.splitlines()[1:25]]


def test_what_is_typed_stays_text(rated, signed_in):
    page = signed_in.get(reverse("search", args=[rated.pk]), {"q": "<script>x</script>", "more": "x", "top": "-1"})
    assert "<script>x" not in page.text and "Nobody rated “&lt;script&gt;" in page.text


def names(client, study, address):
    page = client.get(f"{reverse('search', args=[study.pk])}?{address}")
    assert "problem" not in page.context, page.context["problem"]
    return [hit["name"] for hit in page.context["hits"]]


def test_each_hit_says_why_it_matched(rated, signed_in):
    page = signed_in.get(reverse("search", args=[rated.pk]), {"q": "warm, not hard"})
    best = page.context["hits"][0]
    (warm, warmth, *_), (soft, hardness, *_) = (bar.values() for bar in best["reasons"])
    means = rated.means.loc[best["name"]]
    assert (warm, soft, best["n"]) == ("warm", "soft", 2) and not any(bar["is_against"] for bar in best["reasons"])
    assert [warmth, hardness] == [f"{means[name]:.2f}".replace("-", "−") for name in ("cold|warm", "soft|hard")]


def test_a_typo_offers_the_corrected_search(rated, signed_in):
    assert (
        'href="?q=heavy%2C+very+warm"'
        in signed_in.get(reverse("search", args=[rated.pk]), {"q": "heavy, very wram"}).text
    )


def test_the_cosine_is_the_papers_whatever_the_rotation(affectmap, rated):
    assert "analyse it first" in affectmap.refused("search", "Rated", "warm", "--cosine")
    affectmap("analyse", "Rated", "--method", "pca", "--rotation", "none")
    f = affectmap.table("table", "Rated", "coordinates").set_index("image")[["F1", "F2"]]
    a = -affectmap.table("table", "Rated", "loadings")[["F1", "F2"]].iloc[0]
    expected = (f @ a / np.linalg.norm(f, axis=1) / np.linalg.norm(a)).to_dict()
    for rotation in ("none", "varimax", "oblimin"):
        affectmap("analyse", "Rated", "--method", "pca", "--rotation", rotation)
        hits = affectmap.table("search", "Rated", "cold", "--cosine", "--top", 99)
        assert dict(zip(hits.image, hits.score, strict=True)) == pytest.approx(expected, abs=1e-5)


def test_an_example_finds_itself_and_then_what_feels_like_it(affectmap, rated):
    hits = affectmap.table("search", "Rated", "--like", "07.png", "--top", 40)
    distances = np.linalg.norm((rated.means - rated.means.loc["07.png"]).loc[hits.image], axis=1)
    assert hits.image[0] == "07.png" and distances[1:6].mean() < distances.mean() / 1.5
    assert "Give an adjective" in affectmap.refused("search", "Rated")


def test_a_group_ranks_by_its_own_taste(affectmap, import_panel):
    ratings = panel_ratings(import_panel.truth, raters=40)
    ratings.loc[ratings.gender == "m", "cold|warm"] *= -1
    ratings.loc[ratings.gender == "m", "soft|hard"] = np.nan
    import_panel(ratings)
    for group, sign in (("gender=f", 1), ("Gender=M", -1)):
        scores = affectmap.table("search", "Panel", "warm", "--group", group, "--top", 50).set_index("image").score
        assert sign * scores.corr(import_panel.truth["cold|warm"]) > 0.95 and "20 participants" in affectmap.said
    affectmap("search", "Panel", "hard", "--group", "gender=m")
    assert "None of them rated “soft|hard”" in affectmap.said
    assert "takes 3 participants" in affectmap.refused("search", "Panel", "warm", "--group", "age=18")


def test_a_selection_from_the_map_is_searched_and_exported(rated, signed_in):
    chosen = list(rated.stimuli.filter(name__in=["03.png", "11.png", "38.png"]).values_list("pk", flat=True))
    among, url = Wish(among=tuple(chosen)).address(), reverse("search", args=[rated.pk])
    by_warmth = list(rated.means["cold|warm"][["03.png", "11.png", "38.png"]].sort_values().index)
    assert (
        names(signed_in, rated, among) == sorted(by_warmth) and names(signed_in, rated, f"{among}&q=cold") == by_warmth
    )
    assert len(signed_in.get(f"{url}?{among}&csv").text.splitlines()) == 4
    job = signed_in.get(f"{url}?{among}&zip", follow=True).context["job"]
    content = b"".join(signed_in.get(reverse("job-file", args=[job.pk])).streaming_content)
    assert sorted(zipfile.ZipFile(io.BytesIO(content)).namelist()) == [f"images/{name}" for name in sorted(by_warmth)]


def test_a_wish_comes_back_whole_from_its_address():
    wish = Wish("a&b=c, 暖", (5,), "k", {9: "less", 2: "more"}, "age=<30", True, True, "x y", (1, 40, 10**9))
    assert Wish.from_address(wish.address()) == wish and list(Wish.from_address(wish.address()).marks) == [9, 2]
    assert Wish.from_address("more=1&more=2&less=1&more=x&among=.~.&like=" + "9" * 30).marks == {2: "more", 1: "less"}


@pytest.fixture
def taught(import_panel):
    """A search for warm images, marked by someone who wants them heavy too."""
    study, truth = import_panel(), import_panel.truth
    warm = truth.nlargest(16, "cold|warm")["light|heavy"].sort_values().index
    ids = dict(study.stimuli.values_list("name", "pk"))
    marks = {ids[name]: "less" for name in warm[:6]} | {ids[name]: "more" for name in warm[-6:]}
    return study, Wish("warm", marks=marks).address()


def test_feedback_shows_how_the_query_moved_and_can_be_undone(taught, signed_in):
    study, address = taught
    page = signed_in.get(f"{reverse('search', args=[study.pk])}?{address}")
    assert page.context["moved"][0][0] in {"heavy", "hard", "large"}
    assert page.context["undo"] == "?" + address.rpartition("&")[0]


def test_a_kept_sense_is_the_users_own_until_it_is_reset(affectmap, taught, import_panel, signed_in, client):
    def heaviness(query):
        return import_panel.truth["light|heavy"][names(signed_in, study, f"q={query}&top=10")].mean()

    study, address = taught
    url, queries = reverse("keep-search", args=[study.pk]), ["warm", "happy,+not+cold", "cold"]
    before, printed = [heaviness(each) for each in queries], affectmap("search", "Panel", "warm")
    norms = affectmap("table", "Panel", "norms")
    assert "also means" in signed_in.post(url, {"address": address, "sense": ""}, follow=True).text
    after = [heaviness(each) for each in queries]
    assert after[0] > before[0] + 0.3 and after[1] > before[1] and after[2] == before[2]
    assert (affectmap("search", "Panel", "warm"), affectmap("table", "Panel", "norms")) == (printed, norms)
    owner = study.memberships.get().user
    study.memberships.create(user=(colleague := User.objects.create_user("colleague")), role=Membership.Role.VIEW)
    client.force_login(colleague)
    assert heaviness("warm") == before[0]
    client.post(url, {"reset_sense": Sense.objects.get().term})
    client.force_login(owner)
    assert heaviness("warm") == after[0]
    client.post(url, {"reset_sense": Sense.objects.get().term})
    assert heaviness("warm") == before[0]


def test_a_saved_search_keeps_its_feedback(taught, signed_in):
    study, address = taught
    url = reverse("keep-search", args=[study.pk])
    (saved,) = signed_in.post(url, {"address": address, "name": "<i>Mine"}, follow=True).context["saved"]
    assert saved.address == address and "<i>Mine" not in signed_in.get(reverse("search", args=[study.pk])).text
    assert not signed_in.post(url, {"remove": "<i>Mine"}, follow=True).context["saved"]
