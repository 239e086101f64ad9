"""A deleted study is gone for everyone, until an owner brings it back or it is erased."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from jobs.models import Job
from jobs.tasks import start
from retrieval.tasks import zip_images
from surveys.models import Membership, Response, Study
from surveys.models.studies import UNDO_TIME
from surveys.services.deleting import delete_study, erase_study, purge_deleted_studies
from tests.participant import Visitor


@pytest.fixture
def halfway(make_study):
    return Visitor(make_study()).agree().rate(2)


def test_a_deleted_study_is_gone_everywhere_and_comes_back_whole(halfway, signed_in, affectmap, owner):
    Study.objects.update(public_code="public-code")
    study = Study.objects.get()
    signed_in.post(reverse("delete", args=[study.pk]), {"confirm": "Test"})
    picture = reverse("thumbnail", args=["public-code", study.stimuli.first().pk])
    urls = [reverse("images", args=[study.pk]), picture, halfway.link, halfway.home]
    urls.append(halfway.home + "0")
    assert [signed_in.get(url).status_code for url in urls] == [404, 404, 404, 410, 410]
    refused = halfway.client.post(halfway.home, halfway.form(), headers={"Accept": "application/json"})
    assert refused.status_code == 410 and "Keep-Answers" in refused.headers
    assert not Study.objects.exists() and not Membership.objects.exists() and not owner.membership_set.exists()
    assert "There is no study" in affectmap.refused("table", "Test", "norms")
    assert f"erased on {(timezone.now() + UNDO_TIME).day} " in signed_in.get(reverse("studies")).text

    assert "is back" in signed_in.post(reverse("deleted"), {"study": study.pk}, follow=True).text
    assert {signed_in.get(url).status_code for url in urls} == {200}
    assert "Thank you" in halfway.rate().page.text and Response.objects.count() == 4


def test_deleting_ends_the_jobs_of_that_study_alone(make_study, owner):
    study = make_study(images=1)
    for title, study_id, chore in (("ours", study.pk, None), ("chore", study.pk, "a"), ("other", 0, None)):
        Job.objects.create(title=title, owner=owner, chore=chore, arguments={"study_id": study_id})
    delete_study(study)
    assert dict(Job.objects.values_list("title", "status")) == {"ours": "cancelled", "other": "queued"}


def test_a_job_that_starts_after_its_study_has_gone_says_so(make_study, owner):
    delete_study(study := make_study())
    start(zip_images, title="Packing", owner=owner, back="/", study_id=study.pk, ids=[])
    assert Job.objects.get().notes == ["The study has been deleted."]


def test_only_an_owner_of_a_deleted_study_can_undo_or_erase(signed_in, make_study):
    study = make_study(images=1)
    assert signed_in.post(reverse("deleted"), {"study": study.pk, "erase": ""}).status_code == 404
    erase_study(study)  # as if it had been brought back meanwhile
    study.memberships.create(user=(editor := User.objects.create_superuser("editor")), role=Membership.Role.EDIT)
    delete_study(study)
    signed_in.force_login(editor)
    assert "Deleted studies" not in signed_in.get(reverse("studies")).text
    for form in ({"study": study.pk}, {"study": study.pk, "erase": ""}, {"study": "x"}):
        assert signed_in.post(reverse("deleted"), form).status_code == 404


def test_a_participant_can_still_withdraw(halfway):
    delete_study(Study.objects.get())
    assert "have been erased" in halfway.client.post(halfway.home + "withdraw/").text
    assert not Response.objects.exists() and Study.even_deleted.get().withdrawn == 1


def test_it_is_purged_once_its_time_is_up(halfway, settings):
    Study.even_deleted.update(deleted=timezone.now() - UNDO_TIME + timedelta(minutes=1))
    purge_deleted_studies()
    assert Response.objects.count() == 2
    Study.even_deleted.update(deleted=timezone.now() - UNDO_TIME)
    purge_deleted_studies()
    assert not Study.even_deleted.exists() and not Response.objects.exists()
    assert not any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))
    gone = halfway.client.get(halfway.home)
    assert gone.status_code == 410 and "Keep-Answers" not in gone.headers
