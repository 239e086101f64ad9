"""Creating a study, and its life from draft to closed."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from jobs.errors import Refusal, counted, listing
from surveys import media, wording
from surveys.models import Design, Membership, Participant, Scale, Stimulus, Study
from surveys.models.studies import new_code
from surveys.reading import limits
from surveys.reading.pairs import Poles, align
from surveys.reading.text import tidy
from surveys.selectors.public import FEWEST_ANSWERS, exposed_images
from surveys.selectors.studies import obstacles, scales_frozen


def clean_name(name: str) -> str:
    if not 0 < len(name := tidy(name)) <= limits.NAME_LENGTH:
        raise Refusal(f"A study's name must have from 1 to {limits.NAME_LENGTH} characters.")
    return name


@transaction.atomic
def create_study(name: str, owner: User, *, simulated: bool = False) -> Study:
    study = Study.objects.create(name=clean_name(name), simulated=simulated)
    Design.objects.create(study=study)
    Membership.objects.create(study=study, user=owner, role=Membership.Role.OWNER)
    return study


def rename(study: Study, name: str) -> None:
    study.name = clean_name(name)
    study.save(update_fields=["name"])


def check_distinct(scales: Sequence[Poles]) -> None:
    _, places, _ = align(scales, [])
    if twice := [poles.name for at, poles in enumerate(scales) if places[at] in places[:at]]:
        raise Refusal(f"Each scale may be listed once, whichever way round: {listing(twice)} is there twice.")


@transaction.atomic
def set_scales(study: Study, scales: Sequence[Poles], grades: int = 5, emotions: Sequence[str] = ()) -> None:
    """Replace what is asked about each image. Grades run from 1."""
    check_distinct(scales)
    study.touch()
    study.refresh_from_db()
    if scales_frozen(study):
        raise Refusal("The scales are frozen, because the study has been published or has ratings.")
    study.participants.filter(origin=Participant.Origin.PREVIEW).delete()
    study.scales.all().delete()
    append_scales(study, scales, start=0)
    study.low, study.high, study.range_fixed, study.emotions = 1, grades, True, list(emotions)
    study.save(update_fields=["low", "high", "range_fixed", "emotions"])


def append_scales(study: Study, scales: Sequence[Poles], start: int) -> None:
    Scale.objects.bulk_create(
        Scale(study=study, position=position, low=poles.low, high=poles.high)
        for position, poles in enumerate(scales, start)
    )


@transaction.atomic
def set_status(study: Study, status: str) -> None:
    """Open, pause or close. Participants who have begun can always finish."""
    study.touch()
    study.refresh_from_db()
    if status == Study.Status.OPEN and (reasons := obstacles(study)):
        raise Refusal(reasons[0])
    later = set() if study.status == Study.Status.DRAFT else {Study.Status.PAUSED, Study.Status.CLOSED}
    if status not in {Study.Status.OPEN, *later}:
        raise Refusal("A draft can be published; after that, a study can be paused, closed or opened again.")
    study.status = status
    # A later import must not stretch the grades that participants are choosing from.
    study.range_fixed |= status == Study.Status.OPEN and study.range is not None
    study.save(update_fields=["status", "range_fixed"])


def set_enough(study: Study, ratings: int | None) -> None:
    """Stop admitting participants at this many ratings an image, if that is below the researcher's own target."""
    Design.objects.filter(study=study).update(enough=ratings)


@transaction.atomic
def copy_study(study: Study, owner: User, name: str = "", only: Sequence[int] | None = None) -> Study:
    """A draft with the same scales, design and images (or `only` some), but no participants or recruiter's codes."""
    copy = create_study((name or f"Copy of {study.name}")[: limits.NAME_LENGTH], owner)
    set_scales(copy, [scale.poles for scale in study.scales.all()], emotions=study.emotions)
    if study.grades:  # so that the two studies' ratings can be put together
        copy.low, copy.high = study.low, study.high
        copy.save(update_fields=["low", "high"])
    Design.objects.filter(study=copy).update(**study.design.shareable())
    images = study.stimuli.all() if only is None else study.stimuli.filter(Q(pk__in=only) | Q(practice=True))
    fields = images.exclude(digest="").order_by("pk").values("name", "category", "practice", *media.FILE_FIELDS)
    Stimulus.objects.bulk_create(Stimulus(study=copy, **each) for each in fields)
    return copy


def restore_design(study: Study, settings: dict[str, Any], withdrawn: int) -> None:
    """Take the settings from an export, which anyone may have edited."""
    try:
        design = Design(study=study, **{name: settings[name] for name in Design().shareable()})
        design.wording = {key: str(text) for key, text in design.wording.items() if key in wording.DEFAULTS}
        design.questions = [
            {"name": str(each["name"]), "text": str(each["text"]), "options": list(map(str, each["options"]))}
            for each in design.questions
        ]
        design.clean_fields(exclude=["wording", "questions"])
    except (AttributeError, LookupError, TypeError, ValidationError) as error:
        raise Refusal(f"The export's design is damaged ({error}).") from None
    design.save()
    study.withdrawn = withdrawn


def set_public(study: Study, is_public: bool) -> None:
    """Let anybody see the map and search, or stop that. Publishing again gives a new link."""
    if is_public and (exposed := exposed_images(study)):
        raise Refusal(
            f"So that no public value is one participant's answer, each needs {FEWEST_ANSWERS} or more answers; "
            f"there are fewer on {counted(exposed, 'image')}."
        )
    study.public_code = (study.public_code or f"public-{new_code()}") if is_public else None
    study.save(update_fields=["public_code"])


@transaction.atomic
def share(study: Study, user: User, role: int | None) -> None:
    """Give a colleague a role in the study, or with None, take it away."""
    study.touch()
    if role is None:
        study.memberships.filter(user=user).delete()
    else:
        Membership.objects.update_or_create(study=study, user=user, defaults={"role": role})
    if not study.memberships.filter(role=Membership.Role.OWNER).exists():
        raise Refusal("A study needs an owner; make someone else an owner first.")
