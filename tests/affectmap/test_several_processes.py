"""What must hold whichever database and process a request meets."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.urls import reverse

from affectmap.accounts.services import site_owner
from emotionspace.extractors import classic
from emotionspace.services.features import describe_images
from jobs.outages import NO_BUCKET, outage
from surveys.models import Design, Participant
from surveys.selectors.runs import run_of
from surveys.services import participation
from tests.participant import Visitor


def test_a_remembered_run_sees_what_another_process_changed(make_study):
    study = make_study()
    token = (first := Visitor(study).agree().participant).token
    assert run_of(token) is run_of(token) and not run_of(token).study.design.allow_skip
    Design.objects.update(allow_skip=True)
    assert run_of(token).study.design.allow_skip

    Participant.objects.all().delete()
    with pytest.raises(Participant.DoesNotExist):
        run_of(token)
    again = participation.enrol(study, token)  # as when they go Back and agree again
    assert run_of(token).participant_id == again.pk != first.pk


def test_json_keeps_the_order_of_its_keys_and_can_be_searched(make_study):
    attributes = {"occupation": "none", "age": "30", "gender": "f"}
    make_study().participants.create(origin="imported", attributes=attributes)
    assert list(Participant.objects.get(attributes=attributes, attributes__gender="f").attributes) == list(attributes)


@pytest.mark.django_db(transaction=True)
def test_a_nul_character_is_no_server_error(signed_in, make_study):
    study = make_study()
    assert signed_in.get(reverse("images", args=[study.pk]), {"category": "a\0"}).status_code in {200, 400}
    assert signed_in.post(reverse("people"), {"reset": "a\0"}).status_code in {400, 404}
    assert Visitor(study).agree(gender="a\0").rate().participant.finished


@pytest.mark.parametrize("is_missing", [False, True])
def test_a_bucket_that_times_out_is_not_taken_for_a_damaged_file(make_study, monkeypatch, is_missing):
    errors = pytest.importorskip("botocore.exceptions")

    def read(form, digest):
        if is_missing:
            raise FileNotFoundError from errors.ClientError({"Error": {"Code": "404"}}, "HeadObject")
        raise errors.ReadTimeoutError(endpoint_url="the bucket")

    study = make_study()
    monkeypatch.setattr("surveys.media.read", read)
    if is_missing:
        assert "Left out 4 images" in describe_images(study, [classic()])[0]
    else:
        with pytest.raises(OSError) as raised:
            describe_images(study, [classic()])
        assert outage(raised.value) == NO_BUCKET


def test_first_processes_agree_on_one_owner(transactional_db):
    def first(_):
        try:
            return site_owner().pk
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(first, range(6)))) == 1


@pytest.mark.parametrize(
    ("database", "missing"), [("postgres://127.0.0.1:1/none", "AFFECTMAP_SECRET_KEY"), ("", "AFFECTMAP_S3_KEY")]
)
def test_half_a_configuration_is_refused_in_a_sentence(tmp_path, database, missing):
    env = {"AFFECTMAP_DATA": str(tmp_path), "AFFECTMAP_S3_BUCKET": "some", "AFFECTMAP_S3_URL": "http://127.0.0.1:1"}
    env |= {"DATABASE_URL": database, "AWS_EC2_METADATA_DISABLED": "true"}
    command = [sys.executable, "-m", "affectmap", "worker"]
    result = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=60)
    assert result.returncode and missing in result.stderr and result.stderr.count("\n") == 1
