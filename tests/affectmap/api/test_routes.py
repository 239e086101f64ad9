"""The API gives what the command line gives."""

import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pandas.testing import assert_frame_equal

from emotionspace.tables import TABLES
from surveys import tables
from surveys.models import Response, Study
from tests.samples import write_images


def new_study(api, **fields):
    response = api.send("/studies", **{"name": "New"} | fields)
    assert response.status_code == 201, response.text
    return f"/studies/{response.json()['id']}"


def finished(api, response, status="done"):
    assert response.status_code == 202, response.text
    job = api.get(response.json()["url"]).json()
    assert (job["status"], job["active"]) == (status, False), job
    return " ".join(job["notes"])


def refusal(response):
    assert response.status_code == 422, response.text
    return response.json()["detail"]


def csv(text):
    return SimpleUploadedFile("ratings.csv", text.encode())


def rating(rater="ann", image="a.png", scale="cold|warm", rating=2, **more):
    return {"rater": rater, "image": image, "scale": scale, "rating": rating} | more


def assert_same(page, printed):
    assert page["columns"] == list(printed.columns) and page["count"] == len(printed)
    given = pd.DataFrame(page["items"], columns=page["columns"]).to_csv(index=False)
    given = pd.read_csv(io.StringIO(given), keep_default_na=False, na_values=[""])
    assert_frame_equal(given, printed, check_dtype=False, rtol=1e-12, atol=1e-12)


def test_a_study_is_created_with_its_scales_or_not_at_all(api):
    study = api.read(new_study(api, scales=["cold – warm", "elegant"], grades=7))
    assert (study["scales"], study["low"], study["high"], study["role"]) == (["cold|warm", "elegant"], 1, 7, "owner")
    assert "twice" in refusal(api.send("/studies", name="Other", scales=["cold|warm", "warm|cold"]))
    assert "name" in refusal(api.send("/studies", name=" "))
    assert refusal(api.send("/studies", name="Other", scale=["warm"])).startswith("scale: ")
    assert [each["id"] for each in api.read("/studies")["items"]] == [study["id"]]


def test_images_are_added_listed_and_read(api, tmp_path):
    study, folder = new_study(api), write_images(tmp_path, ["a.png", "b.png"])
    files = [SimpleUploadedFile(name, (folder / name).read_bytes()) for name in ("a.png", "b.png")]
    assert "c.png" in finished(api, api.upload(f"{study}/images", images=[*files, SimpleUploadedFile("c.png", b"no")]))
    first, second = (api.read(f"{study}/images", limit=1, offset=offset) for offset in (0, 1))
    assert (first["count"], first["next"], second["next"]) == (2, 1, None)
    assert [page["items"][0]["name"] for page in (first, second)] == ["a.png", "b.png"]
    picture = api.get(f"/api{study}/images/{first['items'][0]['id']}/file?form=thumbnail")
    assert picture["Content-Type"] == "image/jpeg" and picture.content.startswith(b"\xff\xd8")
    assert api.read(study)["images"] == 2


def test_a_file_is_imported_with_its_options_or_its_job_says_why_not(api):
    study, text = new_study(api), "pic,rater,scale,rating\na,1,cold|warm,2\na,2,warm|cold,3\n"
    assert "known as the image" in finished(api, api.upload(f"{study}/imports", file=csv(text)), "failed")
    assert "no field “range”" in refusal(api.upload(f"{study}/imports", file=csv(text), range="1 7"))
    assert "both ends" in refusal(api.upload(f"{study}/imports", file=csv(text), low=1))
    assert "columns" in refusal(api.upload(f"{study}/imports", file=csv(text), columns='{"pic": "picture"}'))
    sent = api.upload(f"{study}/imports", file=csv(text), columns='{"pic": "image"}', low=1, high=7)
    assert "Imported 2 ratings" in finished(api, sent)
    assert [row["rating"] for row in api.read(f"{study}/ratings")["items"]] == [2, 5]


def test_pages_of_ratings_share_one_reading_until_the_ratings_change(api, monkeypatch):
    url, readings = new_study(api, scales=["cold|warm"]) + "/ratings", []
    monkeypatch.setattr(tables, "long", lambda *given, long=tables.long: readings.append(given) or long(*given))
    api.send(url, ratings=[rating(who) for who in "abc"])
    first, second = (api.read(url, limit=1, offset=offset) for offset in (0, 1))
    assert len(readings) == 1 and first["version"] == second["version"]
    api.send(url, ratings=[rating("d")])
    third = api.read(url, limit=1, offset=2)
    assert [page["items"][0]["participant"] for page in (first, second, third)] == ["a", "b", "c"]
    assert third["count"] == 4 and third["version"] != first["version"]


def test_ratings_as_json_are_stored_once_and_all_or_none(api):
    url = new_study(api, scales=["cold|warm"]) + "/ratings"
    batch = [rating(attributes={"age": 30}), rating(7, "=a;b, c.png", "warm|cold"), rating("cy", rating=None)]
    assert "Imported 2 ratings" in api.send(url, ratings=batch).json()["notes"][0]
    assert "before" in api.send(url, ratings=batch).json()["notes"][0]
    assert "outside the range" in refusal(api.send(url, ratings=[rating("di"), rating("ed", rating=6)]))
    assert "different rating" in refusal(api.send(url, ratings=[rating(rating=3)]))
    assert "ratings.0.rating" in refusal(api.send(url, ratings=[rating(rating=True)]))
    assert refusal(api.send(url, ratings=[rating("di", attributes={"Rating": "4"})]))
    assert api.send(url, ratings=[rating(rating=3)], raters="same").status_code == 200
    rows = [
        [row[name] for name in ("participant", "age", "image", "rating", "counts")] for row in api.read(url)["items"]
    ]
    assert rows == [
        ["ann", "30", "a.png", 2, True],
        ["ann", "30", "a.png", 3, False],
        ["7", None, "=a;b, c.png", 4, True],
    ]


@pytest.mark.parametrize(
    "body", [b"{", b'{"name": NaN}', b'{"name": "\\ud800"}', b"[" * 5000, b"\xff", b" " * 3_000_000], ids=len
)
def test_unreadable_json_is_refused_in_json(api, body):
    response = api.post("/api/studies", body, "application/json")
    assert response.status_code in {400, 413} and "JSON" in response.json()["detail"]


def test_every_table_is_the_command_lines(api, affectmap, rated):
    study = f"/studies/{rated.pk}"
    assert "analyse it first" in refusal(api.get(f"/api{study}/spaces/latest"))
    assert "Ledermann" in finished(api, api.send(f"{study}/spaces", factors=5), "failed")
    finished(api, api.send(f"{study}/spaces", factors=2, rotation="promax"))
    finished(api, api.send(f"{study}/predictions", features="classic"))
    assert [each["name"] for each in api.read("/tables")] == list(TABLES)
    for name in TABLES:
        response = api.get(f"/api{study}/tables/{name}")
        if response.status_code == 200:
            assert_same(response.json(), affectmap.table("table", "Rated", name))
        else:
            assert refusal(response) == affectmap.refused("table", "Rated", name)
    assert api.get(f"/api{study}/tables/norms/csv").content.decode("utf-8-sig") == affectmap("table", "Rated", "norms")
    space = api.read(f"{study}/spaces/latest")
    assert space["loadings"] == api.read(f"{study}/tables/loadings")["items"] and space["rotation"] == "promax"
    assert {row["image"] for row in api.read(f"{study}/predictions")["items"]} == {"unrated.png"}


def test_pages_join_up_and_say_when_the_study_has_changed(api, affectmap, rated):
    affectmap("analyse", "Rated")
    url = f"/studies/{rated.pk}/ratings"
    whole, pages = api.read(url), [api.read(url, limit=200, offset=offset) for offset in (0, 200, 400)]
    assert [page["next"] for page in pages] == [200, 400, None]
    assert [row for page in pages for row in page["items"]] == whole["items"]
    assert {page["version"] for page in pages} == {whole["version"]}
    assert not api.read(f"/studies/{rated.pk}/tables/loadings")["out_of_date"]
    api.send(url, ratings=[rating(image="00.png")])
    assert api.read(url)["version"] != whole["version"]
    coordinates = api.read(f"/studies/{rated.pk}/tables/coordinates")
    assert coordinates["out_of_date"] and coordinates["left_out"] == 1
    assert api.read(f"/studies/{rated.pk}/spaces/latest")["out_of_date"]


def test_search_and_its_feedback_are_the_command_lines(api, affectmap, rated):
    url = f"/studies/{rated.pk}/search"
    hits = api.send(url, query="warm, not heavy", top=5, more_like=["07"], less_like=["03.PNG"]).json()
    printed = affectmap.table("search", "Rated", "warm, not heavy", "--top=5", "--more-like=07", "--less-like=03.PNG")
    assert_frame_equal(pd.DataFrame(hits["items"])[printed.columns], printed)
    assert (hits["items"][0]["id"], hits["count"], hits["left_out"]) == (rated.stimuli.get(name="07.png").pk, 40, 1)
    assert refusal(api.send(url, query="wram")) == affectmap.refused("search", "Rated", "wram")


def test_simulated_data_says_so_and_a_gap_is_null(api, affectmap, rated):
    Study.objects.update(simulated=True)
    Response.objects.filter(participant__label="r1").delete()
    affectmap("analyse", "Rated")
    study = f"/studies/{rated.pk}"
    norms = api.read(f"{study}/tables/norms")
    assert norms["items"][0]["sd"] is None
    searched = api.send(f"{study}/search", query="warm").json()
    for answer in (norms, norms["items"][0], searched, *map(api.read, [study, f"{study}/spaces/latest"])):
        assert answer["simulated"] is True


def test_a_queued_job_can_be_cancelled(api, rated, settings):
    settings.TASKS = {"default": {"BACKEND": "django_tasks.backends.dummy.DummyBackend"}}
    job = api.send(f"/studies/{rated.pk}/spaces").json()
    assert (job["status"], job["active"]) == ("queued", True)
    assert api.post(job["url"] + "/cancel").json()["status"] == "cancelled"
