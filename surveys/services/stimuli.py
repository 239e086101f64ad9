"""Adding images to a study, and changing or removing them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from django.db import transaction

from jobs.errors import Refusal, counted, listing
from jobs.progress import Progress, silent
from surveys import media
from surveys.models import Participant, Response, Stimulus, Study
from surveys.reading.folders import ImageFile, open_images
from surveys.reading.image_names import NameIndex
from surveys.reading.text import first_spellings, fold


@dataclass
class Additions:
    """Checked images, ready to be saved as part of a transaction."""

    stimuli: list[Stimulus] = field(default_factory=list)  # new, or old ones that now have their file
    duplicates: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def kept_if_saved(self) -> Iterator[None]:
        """Storage has the files already, so they are taken out again if the transaction in this block fails."""
        try:
            yield
        except BaseException:
            media.delete_unused({stimulus.digest for stimulus in self.stimuli})
            raise

    def save(self, study: Study) -> None:
        for stimulus in self.stimuli:
            stimulus.study = study
        old = [stimulus for stimulus in self.stimuli if stimulus.pk]
        Stimulus.objects.bulk_update(old, [*media.FILE_FIELDS, "category"], batch_size=500)
        Stimulus.objects.bulk_create([stimulus for stimulus in self.stimuli if not stimulus.pk])

    def notes(self) -> list[str]:
        kinds = Counter("clip" if stimulus.is_clip else "image" for stimulus in self.stimuli)
        notes = [f"Added {' and '.join(counted(n, kind) for kind, n in kinds.items())}."] if kinds else []
        if self.duplicates:
            notes.append(f"Left out as duplicates of other images: {listing(self.duplicates)}.")
        return notes + self.problems


def add_images(study: Study, sources: Sequence[Path], progress: Progress = silent) -> list[str]:
    """Add what can be read from these folders, zips and files, and report on the rest."""
    revision = Study.objects.get(pk=study.pk).revision
    with open_images(sources) as files, checked_images(files, list(study.stimuli.all()), progress) as additions:
        if additions.problems and not additions.stimuli:
            raise Refusal(additions.problems[0])
    with additions.kept_if_saved(), unchanged_since(study, revision):
        additions.save(study)
    return additions.notes() or ["The study already has these images; nothing was added."]


@contextmanager
def checked_images(files: list[ImageFile], stimuli: list[Stimulus], progress: Progress) -> Iterator[Additions]:
    """Give each file to the stimulus that waits for it, or to a new one. Storage gets them as the block ends."""
    waiting = {stimulus.name: stimulus for stimulus in stimuli if not stimulus.digest}
    owners = {index: waiting[name] for name, index in NameIndex(str(f.path) for f in files).match(waiting).items()}
    known = {each.digest: media.Staged(*attrgetter(*media.FILE_FIELDS)(each)) for each in stimuli if each.digest}
    digest_of = {fold(stimulus.name): stimulus.digest for stimulus in stimuli}
    namesakes = Counter(fold(file.path.name) for file in files)
    in_folders = len({file.path.parent for file in files}) > 1
    spelt = first_spellings(stimulus.category for stimulus in stimuli)

    with media.staging() as staging:
        staged, additions = staging.check(files, known, progress), Additions()
        held = set(known) | {staged[index].digest for index in owners}
        present = NameIndex(stimulus.name for stimulus in stimuli)
        for index, (file, image) in enumerate(zip(files, staged, strict=True)):
            names = [str(file.path)] if namesakes[fold(file.path.name)] > 1 else [file.path.name, str(file.path)]
            free = [name for name in names if fold(name) not in digest_of]
            if image.problem:
                additions.problems.append(image.problem)
            elif index not in owners and image.digest in held:
                if not any(stimuli[at].digest == image.digest for at in present.find(str(file.path))):
                    additions.duplicates.append(str(file.path))
            elif index not in owners and not free:
                additions.problems.append(f"The study already has a different image named “{file.path}”.")
            else:
                stimulus = owners.get(index) or Stimulus(name=free[0])
                for name in media.FILE_FIELDS:
                    setattr(stimulus, name, getattr(image, name))
                stimulus.category = stimulus.category or (spelt(file.path.parent.name) if in_folders else "")
                additions.stimuli.append(stimulus)
                held.add(image.digest)
                digest_of[fold(stimulus.name)] = image.digest
        yield additions
        staging.keep(held)


@contextmanager
def unchanged_since(study: Study, revision: int) -> Iterator[None]:
    """A transaction for work that was prepared outside one, from the study as it was at `revision`."""
    with transaction.atomic():
        study.touch()
        if study.revision != revision + 1:
            raise Refusal("The study was changed while this was being prepared; nothing was saved, so try again.")
        yield


@transaction.atomic
def change_stimulus(stimulus: Stimulus, *, category: str, practice: bool) -> None:
    stimulus.study.touch()
    if practice != stimulus.practice and _in_use(stimulus):
        raise Refusal("Participants have been given this image, so it cannot change between practice and rating.")
    known = stimulus.study.stimuli.exclude(pk=stimulus.pk).values_list("category", flat=True).distinct()
    stimulus.category, stimulus.practice = first_spellings(known)(category), practice
    stimulus.save()


def remove_stimulus(stimulus: Stimulus) -> None:
    with transaction.atomic():
        stimulus.study.touch()
        if _in_use(stimulus):
            raise Refusal("Participants have been given this image, so it stays: answers are never deleted.")
        stimulus.study.participants.filter(origin=Participant.Origin.PREVIEW).delete()
        stimulus.delete()
    media.delete_unused({stimulus.digest})


def _in_use(stimulus: Stimulus) -> bool:
    real = stimulus.study.participants.exclude(origin=Participant.Origin.PREVIEW)
    plans = real.filter(finished=None).values_list("plan", flat=True)
    planned = (value for plan in plans for kind, value in plan if kind != Response.Kind.CHECK)
    return stimulus.responses.filter(participant__in=real).exists() or stimulus.pk in planned
