"""Finding studies, and what state they are in."""

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Count, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce

from jobs.errors import Refusal, listing
from surveys.models import Membership, Participant, Scale, Stimulus, Study
from surveys.reading.pairs import Poles
from surveys.reading.text import fold

PEOPLE = [Participant.Origin.LINK, Participant.Origin.IMPORTED]
# Nearly every page asks this, and the ORM would take longer to write it than the database takes to run it.
VERSION = """
    SELECT revision, (SELECT SUM(done) FROM surveys_participant WHERE study_id = study.id AND origin = %s)
    FROM surveys_study AS study WHERE id = %s
"""


def find_study(reference: str) -> Study | None:
    """The study with this name in any letter case, or this `id:N`. For the command line, which sees them all."""
    found = [s for s in Study.objects.order_by("pk") if fold(reference) in {fold(s.name), f"id:{s.pk}"}]
    if len(found) > 1:
        ids = listing(f"id:{study.pk}" for study in found)
        raise Refusal(f"Several studies are named “{reference}”; name one by its id: {ids}.")
    return found[0] if found else None


def get_study(reference: str) -> Study:
    if study := find_study(reference):
        return study
    names = listing(Study.objects.order_by("-pk").values_list("name", flat=True))
    raise Refusal(f"There is no study “{reference}”" + (f"; there are {names}." if names else "; import one first."))


def live_study(study_id: int) -> Study:
    """For a job, which may start after its study has gone."""
    if study := Study.objects.filter(pk=study_id).first():
        return study
    raise Refusal("The study has been deleted.")


def with_counts(studies: QuerySet[Study]) -> QuerySet:
    """Add `images`, `scale_count` and `people`, without multiplying the joins."""

    def count(rows: QuerySet) -> Coalesce:
        per_study = rows.filter(study=OuterRef("pk")).order_by().values("study")
        return Coalesce(Subquery(per_study.annotate(n=Count("pk")).values("n")), 0)

    return studies.annotate(
        images=count(Stimulus.objects.all()),
        scale_count=count(Scale.objects.all()),
        people=count(Participant.objects.filter(origin__in=PEOPLE)),
    )


def studies_of(user: User) -> QuerySet[Study]:
    """The user's studies, newest first, each with a few `covers` to show."""
    covers = Stimulus.objects.exclude(digest="").order_by("digest")[:4]
    studies = Study.objects.filter(memberships__user=user).order_by("-pk")
    return with_counts(studies).prefetch_related(Prefetch("stimuli", covers, to_attr="covers"))


def deleted_studies_of(user: User) -> QuerySet[Study]:
    """Those that the user owns, and so may bring back or erase."""
    owned = Study.even_deleted.filter(memberships__user=user, memberships__role=Membership.Role.OWNER)
    return owned.exclude(deleted=None).order_by("-deleted")


def poles_of(study: Study) -> list[Poles]:
    return [Poles(*words) for words in study.scales.values_list("low", "high")]


def real_participants(study: Study) -> QuerySet[Participant]:
    return study.participants.exclude(origin=Participant.Origin.PREVIEW)


def scales_frozen(study: Study) -> bool:
    """Once there have been ratings, even erased ones, since stored results refer to scales by position."""
    return study.status != Study.Status.DRAFT or study.withdrawn > 0 or real_participants(study).exists()


def ratable(study: Study) -> QuerySet[Stimulus]:
    return study.stimuli.filter(practice=False).exclude(digest="")


def obstacles(study: Study) -> list[str]:
    """Why participants could not rate this study now."""
    design, has_scales = study.design, study.scales.exists()
    unpayable = design.recruited and not (design.completion_url or design.completion_code)
    is_guessed = study.range and not (study.range.fixed or study.range.is_usual)
    checks = [
        (study.published_means, "This study holds published means; copy it to collect ratings on its images."),
        (not ratable(study).exists(), "There are no images to rate; add some on the Design tab."),
        (not has_scales and not study.emotions, "There are no scales to rate on; add some on the Design tab."),
        (has_scales and not study.grades, "Its range is not 3 to 9 whole grades; copy it to collect anew."),
        (is_guessed, f"Its ratings run from {study.range}; import them again with the scale's true range."),
        (unpayable, "The recruiter's completion link is missing, so participants could not be paid."),
    ]  # fmt: skip
    return [reason for applies, reason in checks if applies]


def data_version(study: Study) -> tuple[str, int, int]:
    """A value that changes whenever anything that counts does."""
    with connection.cursor() as cursor:
        cursor.execute(VERSION, [Participant.Origin.LINK.value, study.pk])
        revision, answered = cursor.fetchone() or (-1, 0)
    return study.code, revision, answered or 0
