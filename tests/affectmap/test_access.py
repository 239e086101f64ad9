"""Every route, as each kind of visitor. A new route fails here until it is given its place."""

import re
import uuid

import pytest
from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver, reverse

from emotionspace.models import Comparison
from retrieval.models import Example
from surveys.models import Membership
from tests.participant import Visitor

PUBLIC = {"sign-in", "link", "welcome", "participate", "participant-image", "withdraw"}
SIGNED_IN = {
    "studies",
    "new-study",
    "deleted",
    "backup",
    "import",
    "import-preview",
    "upload",
    "job",
    "job-file",
    "people",
    "password",
    "tokens",
    "sign-out",
}
EDITORS_ONLY = {"import-into", "import-into-preview"}
OWNERS_WRITE = {"sharing", "delete"}
# None of these changes the study.
VIEWERS_POST = {"map-offline", "copy", "preview", "export", "sets", "keep-search", "upload-example"}


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + str(each.pattern)
        if isinstance(each, URLResolver):
            if each.namespace != "api":  # api/test_access.py walks those
                yield from routes(each.url_patterns, path)
        else:
            yield each.name, re.findall(r":(\w+)>", path)


@pytest.fixture
def urls(affectmap, rated, import_panel):
    import_panel()
    affectmap("compare", "Panel", "gender")
    affectmap("analyse", "Rated")
    Comparison.objects.update(study=rated)
    values = {
        "example_id": Example.objects.create(study=rated, user=rated.memberships.get().user).pk,
        "space_id": rated.spaces.get().pk,
        "comparison_id": rated.comparisons.get().pk,
        "study_id": rated.pk,
        "stimulus_id": rated.stimuli.first().pk,
        "number": 0,
        "key": uuid.uuid4(),
        "job_id": uuid.uuid4(),
    }
    return {
        name: reverse(name, args=[values.get(part, "long.csv" if name == "download" else "norms") for part in parts])
        for name, parts in routes()
        if name not in PUBLIC
    }


def statuses(client, urls, method):
    return {name: getattr(client, method)(url).status_code for name, url in urls.items() if name not in SIGNED_IN}


def named(statuses, code):
    return {name for name, status in statuses.items() if status == code}


def visitor(client, study, role):
    client.force_login(user := User.objects.create_user("visitor", is_superuser=not role))
    if role:
        study.memberships.create(user=user, role=role)
    return client


def test_every_route_belongs_to_a_study_or_is_listed_here():
    assert {name for name, parts in routes() if "study_id" not in parts} == PUBLIC | SIGNED_IN


def test_a_stranger_is_sent_to_sign_in(client, urls):
    for url in urls.values():
        assert client.get(url)["Location"].startswith(reverse("sign-in"))
        assert client.post(url)["Location"].startswith(reverse("sign-in"))


def test_taking_part_in_a_study_opens_nothing_of_it(urls, rated, make_study):
    client = Visitor(make_study()).agree().client
    for name, url in urls.items():
        assert client.get(url)["Location"].startswith(reverse("sign-in")), name


def test_to_an_outsider_even_an_administrator_the_study_does_not_exist(client, urls, rated):
    visitor(client, rated, role=None)
    assert set(statuses(client, urls, "post").values()) == {404}
    assert set(statuses(client, urls, "get").values()) == {404, 405}
    assert rated.name not in client.get(urls["studies"]).text


def test_a_viewer_sees_everything_and_changes_nothing(client, urls, rated):
    visitor(client, rated, Membership.Role.VIEW)
    seen, posted = statuses(client, urls, "get"), statuses(client, urls, "post")
    assert named(seen, 403) == EDITORS_ONLY and named(seen, 404) == {"keyframe"}  # a still has none
    assert set(posted) - named(posted, 403) == VIEWERS_POST
    assert client.get(urls["download"], {"recruiter_ids": "on"}).status_code == 403


def test_an_editor_cannot_share_or_delete(client, urls, rated):
    assert named(statuses(visitor(client, rated, Membership.Role.EDIT), urls, "post"), 403) == OWNERS_WRITE


def test_an_image_cannot_be_reached_through_another_study(client, rated, make_study):
    own = make_study()
    visitor(client, own, Membership.Role.OWNER)
    for name in ("display", "thumbnail", "stimulus", "profile"):
        assert client.get(reverse(name, args=[own.pk, own.stimuli.first().pk])).status_code == 200
        assert client.get(reverse(name, args=[own.pk, rated.stimuli.first().pk])).status_code == 404


def test_pages_allow_nothing_inline_and_no_other_host(signed_in, urls):
    for name in ("studies", "analyse", "search", "map"):
        policy = signed_in.get(urls[name])["Content-Security-Policy"]
        if name == "map":
            policy = policy.replace("style-src 'self' 'unsafe-inline'", "")
        assert "default-src 'self'" in policy and not re.search(r"unsafe|http|\*", policy)
