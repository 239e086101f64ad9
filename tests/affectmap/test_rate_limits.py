import pytest
from django.test import Client
from django.urls import reverse

from affectmap import rate_limits
from affectmap.rate_limits import Buckets, Limit
from surveys.models import Response, Study
from tests.affectmap.test_access import PUBLIC
from tests.participant import Visitor

TWICE = Limit("twice", 2, 1)


def test_a_bucket_allows_a_burst_and_then_refills(monkeypatch):
    buckets, limit = Buckets(), Limit("test", 3, 6)
    for now, waits in ((0, [0, 0, 0, 10]), (5, [5]), (10, [0, 10]), (10_000, [0, 0, 0, 10])):
        monkeypatch.setattr(rate_limits.time, "monotonic", lambda now=now: now)
        assert [buckets.take(limit, "a") for _ in waits] == pytest.approx(waits)
    assert buckets.take(limit, "b") == 0


@pytest.mark.parametrize("name", [*sorted(PUBLIC), "map", "search", "thumbnail"])
@pytest.mark.parametrize("method", ["get", "post"])
def test_every_route_without_an_account_is_limited(make_study, monkeypatch, name, method):
    study = make_study(images=1)
    Study.objects.update(public_code="public-x")
    for limit, value in vars(rate_limits).items():
        if isinstance(value, Limit):
            monkeypatch.setattr(rate_limits, limit, TWICE)
    arguments = {"sign-in": [], "welcome": [study.code], "participant-image": ["x", 0], "thumbnail": ["public-x", 1]}
    url, client = reverse(name, args=arguments.get(name, ["public-x"])), Client()
    *allowed, refused = (getattr(client, method)(url) for _ in range(3))
    assert [each.status_code == 429 for each in (*allowed, refused)] == [False, False, True]
    assert refused["Retry-After"] == "60"


def test_one_address_limits_neither_another_nor_a_participant_under_way_nor_a_member(
    make_study, signed_in, monkeypatch
):
    study = make_study(images=3)
    for limit in ("ENROLLING", "SEARCHING"):
        monkeypatch.setattr(rate_limits, limit, TWICE)
    visitor = Visitor(study).agree()
    addresses = ["2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8:1::1", "127.0.0.1", "::ffff:127.0.0.1"]
    statuses = [visitor.client.post(visitor.link, REMOTE_ADDR=each).status_code for each in addresses]
    assert statuses == [302, 302, 429, 302, 302, 429]
    visitor.rate()
    assert Response.objects.count() == 3
    assert {signed_in.get(reverse("search", args=[study.pk])).status_code for _ in range(4)} == {200}
