"""Fitting, naming and bootstrapping a space."""

import numpy as np

from emotionspace.models import SEED, Bootstrap, Space
from emotionspace.selectors.norms import answers_until, is_out_of_date, study_answers, study_norms
from emotionspace.selectors.spaces import bootstrap_of
from emotionspace.stats.matching import match
from emotionspace.stats.solution import SCALES_AS_AXES, Solution
from jobs.errors import Refusal, listing
from jobs.progress import Progress, silent
from surveys.models import Study
from surveys.reading.text import tidy

REMEMBERED = 20  # earlier spaces, so that trying fewer factors and going back loses no name
NAME_LENGTH = 60


def analyse(
    study: Study,
    factors: int | None = None,
    method: str = "minres",
    rotation: str = "varimax",
    progress: Progress = silent,
) -> Space:
    """Factor the study's plain means, and store the result as its latest space."""
    space = fit(study, factors, method, rotation, progress)
    progress("Saving", 0, 0)
    space.save()
    return space


def fit(study: Study, factors: int | None, method: str, rotation: str, progress: Progress = silent) -> Space:
    """The space that `analyse` would store."""
    progress("Averaging the ratings", 0, 0)
    norms = study_norms(study)
    if not norms.scales:
        raise Refusal(f"“{study.name}” has no scales, so there is nothing to factor.")
    progress("Fitting the factors", 0, 0)
    from emotionspace.stats import factors as statistics  # it loads scikit-learn, which would slow the server's start

    options = {"factors": factors, "method": method, "rotation": rotation}
    solution = statistics.analyse(norms.mean, norms.scale_names, **options, seed=SEED)  # type: ignore[arg-type]
    scales = [norms.scale_names[column] for column in solution.columns]
    signs, names = _inherit(study, solution, scales)
    return Space.holding(
        vars(solution.turned(signs)),
        study=study,
        options=options,
        input_hash=norms.input_hash,
        last_response=norms.last_response,
        stimuli=norms.stimuli.id.iloc[solution.rows].tolist(),
        scales=scales,
        names=names,
    )


def name_factors(space: Space, names: dict[str, str]) -> None:
    """By label, such as F1. A blank name goes back to the factor's strongest adjectives."""
    names = {label.upper(): tidy(name) for label, name in names.items()}
    if space.solution.method == SCALES_AS_AXES:
        raise Refusal("This space's axes are its scales, which have their names already.")
    if unknown := names.keys() - space.labels:
        raise Refusal(f"There is no factor {listing(unknown)}; there are {listing(space.labels)}.")
    if any(len(name) > NAME_LENGTH for name in names.values()):
        raise Refusal(f"A factor's name can have at most {NAME_LENGTH} characters.")
    space.names = {label: name for label, name in (space.names | names).items() if name}
    space.save(update_fields=["names"])


def bootstrapped(space: Space, progress: Progress = silent) -> Bootstrap:
    """The space's bootstrap, which is drawn now, from the very ratings that were fitted, if it has none."""
    from emotionspace.stats.bootstrap import over_images, over_raters

    if known := bootstrap_of(space):
        return known
    study = space.study
    given = answers_until(study, space.last_response) if is_out_of_date(space) else study_answers(study)
    if given.norms.input_hash != space.input_hash:
        raise Refusal("The ratings of this analysis have changed, so it cannot be bootstrapped; analyse again.")
    intervals = over_images(given.norms.mean, space.solution, seed=SEED, progress=progress)
    regions = over_raters(given.answers, space.solution, seed=SEED, progress=progress)
    result = vars(intervals) | {"regions": regions}
    bootstrap = Bootstrap.holding(result, space=space, options={}, input_hash=space.input_hash)
    if space.pk:
        Bootstrap.objects.bulk_create([bootstrap], ignore_conflicts=True)
    return bootstrap


def _inherit(study: Study, solution: Solution, scales: list[str]) -> tuple[np.ndarray, dict[str, str]]:
    """Each factor takes its sign and name from the latest earlier space in which it can be recognised."""
    signs, open_ = np.ones(solution.factors), np.ones(solution.factors, bool)
    names: dict[str, str] = {}
    for earlier in Space.objects.filter(study=study).order_by("-pk")[:REMEMBERED].iterator(chunk_size=1):
        shared = [scale for scale in scales if scale in earlier.scales]
        if SCALES_AS_AXES in {solution.method, earlier.solution.method} or len(shared) < 3:
            continue
        found = match(
            solution.loadings[[*map(scales.index, shared)]],
            earlier.solution.loadings[[*map(earlier.scales.index, shared)]],
        )
        for factor in np.flatnonzero(open_ & (found.partner >= 0)):
            signs[factor], open_[factor] = found.sign[factor], False
            if (name := earlier.names.get(earlier.labels[found.partner[factor]])) and name not in names.values():
                names[f"F{factor + 1}"] = name
        if not open_.any():
            break
    return signs, names
