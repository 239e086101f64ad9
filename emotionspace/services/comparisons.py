"""Comparing two groups of participants."""

from typing import Any

import numpy as np
from django.db import transaction

from emotionspace.models import SEED, Comparison, Space
from emotionspace.selectors.groups import backgrounds, members, natural_split, question
from emotionspace.selectors.norms import study_answers
from emotionspace.selectors.spaces import latest_space
from emotionspace.stats import groups
from emotionspace.stats.arrays import Floats
from emotionspace.stats.matching import congruence, procrustes
from emotionspace.stats.solution import SCALES_AS_AXES
from jobs.errors import Refusal, listing
from jobs.locks import exclusively
from jobs.progress import Progress, silent
from surveys.models import Study
from surveys.reading.text import tidy


def compare(study: Study, attribute: str, first: str = "", second: str = "", progress: Progress = silent) -> Comparison:
    """Store the comparison in place of an earlier one of these groups. By default they are the two that stand out."""
    comparison = fit(study, latest_space(study), attribute, first, second, progress)
    with transaction.atomic(), exclusively(f"results {study.pk}"):
        Comparison.objects.filter(study=study, options=comparison.options).delete()
        comparison.save()
    return comparison


def fit(
    study: Study, space: Space | None, attribute: str, first: str, second: str, progress: Progress = silent
) -> Comparison:
    progress("Comparing the groups", 0, 0)
    given = study_answers(study)
    answers, norms = question(backgrounds(study, given), attribute), given.norms
    first, second = (tidy(first), tidy(second)) if first or second else natural_split(answers)
    one, other = members(answers, first), members(answers, second)
    if (one & other).any():
        raise Refusal(f"“{first}” and “{second}” overlap, and nobody can be in both groups.")
    differences = groups.compare(given.answers, one, other, seed=SEED, progress=progress)
    result = vars(differences) | _spaces(differences.mean, norms.scale_names, space)
    result |= {
        "sizes": [int(one.sum()), int(other.sum())],
        "stimuli": norms.stimuli.id.to_numpy(np.int64),
        "scales": norms.scale_names,
    }
    options = {"attribute": answers.name, "first": first, "second": second}
    return Comparison.holding(result, study=study, options=options, input_hash=norms.input_hash)


def _spaces(means: Floats, scales: list[str], whole: Space | None) -> dict[str, Any]:
    """Each group's own factors, rotated toward those of everybody so that they can be read side by side."""
    from emotionspace.stats.factors import analyse  # it loads scikit-learn

    if not whole:
        return {"no_spaces": "Analyse the study and compare again, to get a space for each group."}
    if whole.solution.method == SCALES_AS_AXES:
        return {"no_spaces": "The scales are this study's axes, so both groups have the same space."}
    columns, target = [scales.index(name) for name in whole.scales], whole.solution
    if lacking := [scales[at] for at in columns if np.isnan(means[:, :, at]).all(axis=1).any()]:
        return {"no_spaces": f"The groups have no spaces of their own, since not both rated {listing(lacking)}."}
    try:
        fits = [
            analyse(each[:, columns], whole.scales, factors=target.factors, method=target.method, rotation="none")
            for each in means
        ]
    except Refusal as refusal:
        return {"no_spaces": f"The groups have no spaces of their own. {refusal}"}
    if any(each.loadings.shape != target.loadings.shape or each.method != target.method for each in fits):
        return {"no_spaces": "One group has too few ratings to be factored in the same way as everybody."}
    loadings = np.array([each.loadings @ procrustes(each.loadings, target.loadings, target.oblique) for each in fits])
    return {
        "no_spaces": "",
        "factors": whole.titles,
        "factored": whole.scales,
        "loadings": loadings,
        "congruence": congruence(*loadings).diagonal(),
        "supported": [each.supported for each in fits],
    }
