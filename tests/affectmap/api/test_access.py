"""Every operation of the API, as each kind of caller. A new one fails here until it is given its place."""

import io
import re

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from affectmap.api.root import api as root
from affectmap.api.tokens import new_token
from affectmap.api.urls import routes
from emotionspace.tables import TABLES
from jobs.models import Job
from surveys.access import EDIT, OWNER, VIEW
from surveys.models import Design, Participant, Study
from surveys.services.deleting import delete_study

WITHOUT_DATA = {"api-root", "openapi-json", "openapi-view", "not-found"}
ANY_RESEARCHER = {"list_studies", "create_study", "list_tables"}
WHOEVER_STARTED_IT = {"read_job", "cancel_job"}
VIEWERS = {
    *("read_study", "list_images", "read_image", "list_ratings", "read_space", "list_predictions", "search"),
    *("read_table", "download_table"),
}
EDITORS = {"add_images", "add_ratings", "import_file", "fit_space", "compare_groups", "annotate", "measure_images"}
BODIES = {
    "create_study": {"name": "New"},
    "add_ratings": {"ratings": [{"rater": "new", "image": "00.png", "scale": "cold|warm", "rating": 1}]},
    "search": {"query": "warm"},
    "compare_groups": {"attribute": "gender"},
    "annotate": {"features": "classic"},
}
FILES = {"add_images": "images", "import_file": "file"}


@pytest.fixture
def walk(affectmap, rated, owner, settings):
    """Gives each operation's status. Jobs are queued and never run."""
    affectmap("analyse", "Rated")
    settings.TASKS = {"default": {"BACKEND": "django_tasks.backends.dummy.DummyBackend"}}
    job = Job.objects.create(owner=owner, arguments={})
    values = {"study_id": rated.pk, "image_id": rated.stimuli.first().pk, "job_id": job.pk, "name": "norms"}

    def call(client, method, url, name):
        if method == "get":
            return client.get(url)
        if name in FILES:
            return client.post(url, {FILES[name]: io.BytesIO(b"anything")})
        return client.post(url, BODIES.get(name, {}), "application/json")

    return lambda client: {
        each["operationId"]: call(client, method, path.format(**values), each["operationId"]).status_code
        for path, methods in root.get_openapi_schema()["paths"].items()
        for method, each in methods.items()
    }


def denied(statuses):
    return {name: status for name, status in statuses.items() if status in {302, 401, 403, 404}}


def colleague(study, role, **fields):
    user = User.objects.create_user("colleague", **fields)
    if role:
        study.memberships.create(user=user, role=role)
    return new_token(user, "theirs")


def test_every_route_is_listed_here():
    listed = ANY_RESEARCHER | WHOEVER_STARTED_IT | VIEWERS | EDITORS
    assert {route.name for route in routes} == WITHOUT_DATA | listed
    paths = root.get_openapi_schema()["paths"].values()
    assert sorted(each["operationId"] for methods in paths for each in methods.values()) == sorted(listed)


def test_an_owner_may_do_everything(walk, api):
    assert not denied(walk(api))


@pytest.mark.parametrize("role", [OWNER, EDIT, VIEW])
def test_only_editors_change_a_study_and_a_job_is_its_starters_alone(walk, caller, rated, role):
    statuses = walk(caller(colleague(rated, role)))
    forbidden = EDITORS if role == VIEW else []
    assert denied(statuses) == dict.fromkeys(WHOEVER_STARTED_IT, 404) | dict.fromkeys(forbidden, 403)


def test_to_an_outsider_even_an_administrator_the_study_does_not_exist(walk, caller, rated):
    outsider = caller(colleague(rated, role=None, is_superuser=True))
    assert outsider.read("/studies") == {"count": 0, "next": None, "items": []}
    assert denied(walk(outsider)) == dict.fromkeys(WHOEVER_STARTED_IT | VIEWERS | EDITORS, 404)
    assert outsider.get(f"/api/studies/{rated.pk}").text == outsider.get("/api/studies/999").text


def test_a_deleted_study_does_not_exist_even_to_its_owner(walk, api, rated):
    delete_study(rated)
    assert not api.read("/studies")["items"]
    assert denied(walk(api)) == dict.fromkeys(VIEWERS | EDITORS, 404)


def test_nothing_but_a_researchers_token_gets_in(walk, caller, rated, owner):
    participant = Participant.objects.create(study=rated, origin="link", token="a-participants-secret")
    Study.objects.update(public_code="public-code")
    (signed_in := caller(None)).force_login(owner)
    inactive = colleague(rated, OWNER, is_active=False)
    for client in (signed_in, *map(caller, [None, participant.token, rated.code, "public-code", inactive])):
        assert set(walk(client).values()) == {401}
    assert Study.objects.count() == Job.objects.count() == 1


def test_a_token_opens_no_page(api, rated):
    for url in (reverse("tokens"), reverse("map", args=[rated.pk])):
        assert api.get(url)["Location"].startswith(reverse("sign-in"))


def test_an_image_cannot_be_reached_through_another_study(caller, rated, make_study):
    own = make_study()
    client = caller(colleague(own, OWNER))
    for study, status in ((own, 200), (rated, 404)):
        assert client.get(f"/api/studies/{own.pk}/images/{study.stimuli.first().pk}/file").status_code == status


def test_recruiters_ids_are_for_editors_who_ask_and_secret_links_for_nobody(api, caller, rated):
    rated.participants.filter(label="r1").update(outside_id="SECRET-id", token="SECRET-token", origin="link")
    Design.objects.update(completion_url="https://recruiter.example/SECRET", completion_code="SECRET-code")
    Study.objects.update(code="SECRET-link", public_code="public-SECRET")
    viewer, study = caller(colleague(rated, VIEW)), f"/api/studies/{rated.pk}"
    tables = [f"/tables/{name}{end}" for name, each in TABLES.items() if each.source == "study" for end in ("", "/csv")]
    for url in ["/api/studies", *(study + path for path in ["", "/images", "/ratings", *tables])]:
        assert "SECRET" not in api.get(url).text + viewer.get(url).text, url
    assert viewer.get(f"{study}/ratings?recruiter_ids=true").status_code == 403
    assert set(re.findall(r"SECRET[\w-]*", api.get(f"{study}/ratings?recruiter_ids=true").text)) == {"SECRET-id"}
