"""A study's images as a pool for matched sets."""

import numpy as np
import pandas as pd

from emotionspace.selectors.annotations import annotation_of
from emotionspace.selectors.features import visual_properties
from emotionspace.selectors.norms import is_out_of_date, study_norms
from emotionspace.selectors.placed import Placed, placed_stimuli
from jobs.errors import Refusal, listing
from retrieval.sets.matched import Criteria, Matched, Plan, Pool, column, match
from retrieval.sets.variables import Variable, catalogue
from surveys.models import Study
from surveys.selectors.studies import poles_of, ratable
from surveys.templatetags.pages import lower_first


def variables_of(study: Study) -> list[Variable]:
    from emotionspace.vision.classic import PROPERTIES

    return catalogue(poles_of(study), {name: lower_first(each.label) for name, each in PROPERTIES.items()})


def plan_for(study: Study, criteria: Criteria) -> Plan:
    if study_norms(study).stimuli.empty:
        raise Refusal(f"“{study.name}” has no ratings on scales yet; collect or import some first.")
    if not ratable(study).exists():
        raise Refusal(f"“{study.name}” has no image files; add them first.")
    plan = Plan.of(criteria, variables_of(study))
    if plan.category and not has_categories(study):
        raise Refusal("No image has a category to match on; import some as labels (--label COLUMN).")
    return plan


def has_categories(study: Study) -> bool:
    return ratable(study).exclude(category="").exists()


def needs_properties(plan: Plan) -> bool:
    return any(each.kind == "property" for each in plan.variables)


def matched_sets(study: Study, plan: Plan, fingerprint: str = "") -> Matched:
    """With the `fingerprint` of sets that were shown, it gives those or none."""
    matched = match(plan, _pool(study, plan))
    if fingerprint and fingerprint != matched.fingerprint:
        raise Refusal("The study has changed since those sets were shown; look at them again before you download.")
    return matched


def _pool(study: Study, plan: Plan) -> Pool:
    placed = placed_stimuli(study)
    scales = {each: placed.norms.scale_names.index(each.source) for each in plan.variables if each.kind == "scale"}
    images = _scale_values(study, placed, scales)
    has_estimates = pd.Series(~np.isnan(placed.values[:, list(scales.values())]).any(axis=1), images.index)
    files = pd.DataFrame(ratable(study).values_list("pk", "digest", "category"), columns=["id", "digest", "category"])
    files = files.set_index("id").reindex(images.index)
    images["category"] = files.category
    properties = {each.source: each.name for each in plan.variables if each.kind == "property"}
    if properties:
        images = images.join(visual_properties(study)[list(properties)].rename(columns=properties))
    doubtful = [each.label for each, at in scales.items() if not placed.predictable[at]]
    annotation = annotation_of(study) if plan.criteria.predicted else None
    predicts = annotation is not None and not doubtful
    unrated = "with no rating or prediction" if predicts else "not rated" + " on every scale named" * bool(scales)
    if annotation and doubtful:
        unrated += " and not predictable"
    reasons = {
        unrated: ~has_estimates | ~(images.rated | predicts),
        "with no file": files.digest.isna(),
        "too unlike the rated ones to predict": pd.Series(placed.stimuli.unlike.to_numpy(bool), images.index),
        "with no category": (images.category == "") & bool(plan.category),
        "not measured": images[list(properties.values())].isna().any(axis=1),
    }
    left_out, usable = {unrated: placed.unplaced}, pd.Series(True, images.index)
    for reason, applies in reasons.items():
        left_out[reason] = left_out.get(reason, 0) + int((usable & applies).sum())
        usable &= ~applies
    # Of identical files, a rated one is kept.
    copies = files.digest.loc[images[usable].sort_values("rated", ascending=False, kind="stable").index].duplicated()
    left_out["identical to another"] = int(copies.sum())
    notes = []
    if plan.criteria.predicted and not annotation:
        notes.append("Only rated images were used, since the study has not been annotated with predictions.")
    elif annotation and doubtful:
        notes.append(f"Only rated images were used, since {listing(doubtful)} cannot be predicted.")
    elif annotation and is_out_of_date(annotation):
        notes.append("The ratings have changed since the predictions were made; annotate the study again.")
    images = images[usable].drop(index=copies.index[copies])
    if study.published_means and images.rated.all():  # their estimates are the same numbers
        images = images.drop(columns=[column(each, "estimate") for each in scales])
    return Pool(images, {reason: count for reason, count in left_out.items() if count}, notes)


def _scale_values(study: Study, placed: Placed, scales: dict[Variable, int]) -> pd.DataFrame:
    """An image counts as rated only if it is rated on all of these scales."""
    below = ((0, placed.predicted), (0, 0))
    n, mean = np.pad(placed.norms.n, below), np.pad(placed.norms.mean, below, constant_values=np.nan)
    rated = placed.stimuli.rated.to_numpy(bool) & (n[:, list(scales.values())] > 0).all(axis=1)
    columns = {"image": placed.stimuli.name.to_numpy(), "category": "", "rated": rated}
    for scale, at in scales.items():
        columns[column(scale, "estimate")] = placed.values[:, at]
        columns[column(scale, "mean")] = mean[:, at]
        if not study.published_means:
            columns[column(scale, "n")] = n[:, at]
    return pd.DataFrame(columns, pd.Index(placed.stimuli.id))
