"""A study whose map and search anybody may see."""

import re

import pytest
from django.test import Client
from django.urls import NoReverseMatch, reverse

from jobs.models import Job
from surveys.models import Study
from surveys.services.participation import exclude
from tests.affectmap.test_access import routes
from tests.samples import panel_ratings, write_images

OPEN = {"map", "map-data", "map-image", "search", "profile", "thumbnail", "display"}  # and a clip's keyframes


@pytest.fixture
def public(affectmap, import_panel, signed_in, tmp_path):
    """With a telling participant, answer and grade planted in it."""
    ratings = panel_ratings(import_panel.truth, raters=8).replace({"r0-0": "SECRET-id", "f": "SECRET-answer"})
    study = import_panel(ratings)
    affectmap("add", "Panel", write_images(tmp_path / "images", import_panel.truth.index))
    affectmap("analyse", "Panel")
    affectmap("compare", "Panel", "gender")
    signed_in.post(reverse("sharing", args=[study.pk]), {"public": "yes"})
    return Study.objects.get()


def urls(study):
    values = {"study_id": study.public_code, "stimulus_id": study.stimuli.get(name="00.png").pk}
    for name, parts in routes():
        if "study_id" in parts:
            for other in (1, "00000000-0000-0000-0000-000000000000"):
                try:
                    yield name, reverse(name, args=[values.get(part, other) for part in parts])
                except NoReverseMatch:
                    continue
                break


def test_the_code_opens_the_map_and_search_and_nothing_else(public, signed_in):
    for client in (Client(), signed_in):
        statuses = {name: client.get(url).status_code for name, url in urls(public)}
        assert len(statuses) > 30 and {name for name, status in statuses.items() if status == 200} == OPEN
        assert all(client.post(url).status_code in {302, 403, 404} for _, url in urls(public))
    assert Client().get(reverse("search", args=[public.pk]))["Location"].startswith(reverse("sign-in"))
    assert Study.objects.get().public_code and not Job.objects.exists()


def test_it_shows_nothing_of_any_participant(affectmap, public, signed_in):
    every, visitor = dict(urls(public)), Client()
    assert "SECRET" in signed_in.get(reverse("search", args=[public.pk])).text
    queries = [
        "",
        "?q=warm",
        "?q=warm&csv",
        "?q=warm&json",
        "?q=warm&group=gender=m",
        "?q=warm&group=x=y",
        "?q=warm&group=gender=x&json",
    ]
    for name in ("map", "map-data", "map-image", "search", "profile"):
        for query in queries:
            text = visitor.get(every[name] + query).text
            assert "SECRET" not in text and f"/studies/{public.pk}/" not in text
            assert "gender" not in text or "gender" in query
    assert "researchers can search as a group" in visitor.get(every["search"] + queries[4]).text
    assert visitor.get(every["search"] + "?q=warm&zip").status_code == 403
    ours, theirs = (
        signed_in.get(reverse("profile", args=[public.pk, public.stimuli.get(name="00.png").pk])).text,
        visitor.get(every["profile"]).text,
    )
    assert all(part in ours and part not in theirs for part in ("<rect", "Mean"))


def test_every_link_on_a_public_page_works_for_the_public(public):
    every, visitor = dict(urls(public)), Client()
    for url in (every["map"], every["search"] + "?q=warm", every["profile"]):
        for link in set(re.findall(r'(?:href|src)="(/studies/[^"]*)"', visitor.get(url).text)):
            assert visitor.get(link).status_code == 200, link


def test_stopping_ends_the_link_for_good(public, signed_in):
    link, sharing = reverse("map", args=[public.public_code]), reverse("sharing", args=[public.pk])
    assert link in signed_in.get(sharing).text
    for answer in ("no", "yes"):
        signed_in.post(sharing, {"public": answer})
        assert Client().get(link).status_code == 404


def test_a_study_whose_values_are_single_answers_cannot_be_published(rated, signed_in):
    page = signed_in.post(reverse("sharing", args=[rated.pk]), {"public": "yes"}, follow=True)
    assert "3 or more answers" in page.text and not Study.objects.get().public_code


def test_the_link_is_paused_while_a_value_rests_on_one_answer(affectmap, public, signed_in, tmp_path):
    def add(*raters):
        (tmp_path / "more.csv").write_text("rater,image,new\n" + "".join(f"{rater},00.png,2\n" for rater in raters))
        affectmap("import", "Panel", tmp_path / "more.csv")

    def shown():
        return {name for name, url in urls(public) if Client().get(url).status_code == 200}

    add("x")
    assert shown() == {"thumbnail", "display"}
    assert "paused while 1 image has" in signed_in.get(reverse("sharing", args=[public.pk])).text
    add("y", "z")
    assert shown() == OPEN
    exclude(public, [public.participants.get(label="z").pk], "careless")
    assert shown() == {"thumbnail", "display"}


def test_votes_are_public_only_from_three_an_image_and_open_on_the_search(affectmap, owner, signed_in, tmp_path):
    def publish(name, votes):
        (tmp_path / "votes.csv").write_text(f"image,joy,awe\na.png,3,1\nb.png,{votes},0\n")
        affectmap("import", name, tmp_path / "votes.csv", "--votes")
        sharing = reverse("sharing", args=[Study.objects.get(name=name).pk])
        return signed_in.post(sharing, {"public": "yes"}, follow=True).text

    assert "there are fewer on 1 image" in publish("Few", 2)
    assert re.search(r"/public-[\w-]+/search/", publish("Enough", 3))
