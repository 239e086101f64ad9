"""The methods section, with a study's own numbers. It says only what the stored data can vouch for."""

from collections import Counter
from importlib.metadata import version

import numpy as np

from emotionspace.reports import factors, groups, layers, predictions, recognitions, regions, robustness, wheel
from emotionspace.reports import precision as reliability
from emotionspace.reports.numbers import span
from emotionspace.selectors.groups import backgrounds, common_answers
from emotionspace.selectors.layers import is_stale
from emotionspace.selectors.norms import study_answers, study_norms
from emotionspace.selectors.precision import stopping_rule
from emotionspace.selectors.readings import Readings
from emotionspace.selectors.regions import members_of
from emotionspace.services.results import Results
from emotionspace.stats.retention import DRAWS
from emotionspace.stats.solution import METHODS, SCALES_AS_AXES
from jobs.errors import counted, joined, listing
from surveys.models import Participant, Study
from surveys.selectors.participants import participants
from surveys.templatetags.pages import dashed

MOST_ANSWERS = 6  # a question with more different answers is not listed answer by answer
STALE = "THE RATINGS OR IMAGES HAVE CHANGED SINCE; run this again before reporting it."


def paragraphs(results: Results) -> list[str]:
    study = results.study
    sections = {
        "Note": ["These ratings are SIMULATED; no real people are behind them."] * study.simulated,
        "Participants": _participants(study),
        "Stimuli and task": _task(study),
        "Norms and reliability": _reliability(results) if results.has("precision") else [],
        "Factor analysis": _factors(results) if results.has("space") else [],
        "Emotion regions": _regions(results) if results.has("regions") else [],
        "Emotion wheel": _wheel(results) if results.has("wheel") else [],
        "Groups": _groups(results) if results.has("comparisons") else [],
        "Predictions": _predictions(results) if results.has("annotation") else [],
        "Emotions, grades and categories": _recognitions(results.readings),
        "Layered model": _layers(results) if results.has("layers") else [],
        "Robustness": _robustness(results) if results.has("robustness") else [],
        "Software": [f"The analyses were run in AffectMap {version('affectmap')}."],
    }
    return [f"{title}. {' '.join(sentences)}" for title, sentences in sections.items() if sentences]


def _participants(study: Study) -> list[str]:
    people = participants(study)
    people = people[people.responses + people.skipped > 0]
    if study.published_means:
        return ["The data are published means, without the individual ratings."]
    sentences = ["Some or all of the ratings were imported without saying who gave them."] * _has(
        study, Participant.Origin.ANONYMOUS
    )
    if not len(people):
        return sentences
    kept, reasons = people[people.excluded == ""], Counter(people.excluded[people.excluded != ""])
    why = "; ".join(f"{reason}: {n:,}" for reason, n in reasons.most_common())
    excluded = (
        f"{reasons.total():,} {'was' if reasons.total() == 1 else 'were'} excluded ({why}), leaving {len(kept):,}"
    )
    sentences.insert(
        0, f"{counted(len(people), 'participant')} gave responses; {excluded if reasons else 'none was excluded'}."
    )
    if unfinished := int(kept.status.isin(["dropped out", "rating"]).sum()):
        sentences.append(f"Of those who count, {unfinished:,} had not finished, and their responses were kept.")
    if study.withdrawn:
        sentences.append(f"Another {study.withdrawn:,} withdrew, and their data were erased.")
    for name, answers in backgrounds(study, study_answers(study)).items():
        if 0 < len(common := common_answers(answers)) <= MOST_ANSWERS:
            counts = [*common, *[("not given", int((answers == "").sum()))] * bool((answers == "").any())]
            sentences.append(f"By {name}: {', '.join(f'{answer} {n:,}' for answer, n in counts)}.")
    return sentences


def _task(study: Study) -> list[str]:
    norms, design = study_norms(study), study.design
    sentences = [f"Participants chose one of the emotions {listing(study.emotions, 200)}."] * bool(study.emotions)
    if norms.n.size:
        scales = f"{counted(len(norms.scales), 'scale')} ({', '.join(map(dashed, norms.scale_names))})"
        clips = int(norms.stimuli.id.isin(study.stimuli.exclude(seconds=None).values_list("pk", flat=True)).sum())
        kinds = " and ".join(counted(n, noun) for n, noun in ((len(norms.n) - clips, "image"), (clips, "clip")) if n)
        verb = "was" if len(norms.n) == 1 else "were"
        sentences.insert(0, f"{kinds} {verb} rated on {scales}, {_range(study)}.")
    if not _has(study, Participant.Origin.LINK):
        return sentences
    who = (
        "Of the participants who rated in AffectMap, each"
        if _has(study, Participant.Origin.IMPORTED)
        else "Each participant"
    )
    dealt = min(design.per_participant, len(norms.stimuli) + len(norms.unrated))
    sides = ", and the side of each pole," * any(poles.low for poles in norms.scales)
    sentences += [
        f"{who} was dealt up to {counted(dealt, 'image')}, the least rated first.",
        f"The order of the images{' and of the scales' * (len(norms.scales) > 1)}{sides} varied between participants.",
    ]
    # As they are dealt: checks are answered on the scales, and no image comes a third time.
    held = {
        "instructed attention check": design.checks * bool(norms.scales),
        "repeated image": min(design.repeats, dealt),
    }
    extras = [counted(n, noun) for noun, n in held.items() if n]
    sentences += [f"A run also held {' and '.join(extras)}, which do not enter the norms."] * bool(extras)
    sentences += [f"Each image was shown for {design.viewing_seconds or 0:g} s."] * bool(design.viewing_seconds)
    if study.stimuli.exclude(seconds=None).exists():
        sentences.append("A clip could be rated only after it had played to its end.")
    aim = f"The aim was {counted(design.target, 'rating')} an image"
    if rule := stopping_rule(study):
        what = "pooled estimate" if rule.pooled else "mean"
        aim += f", or fewer once a typical {what} had a 95% margin of ±{rule.margin:g} on every scale"
    return [*sentences, f"{aim}."]


def _range(study: Study) -> str:
    ends = f"from {study.low:g} to {study.high:g}".replace("-", "−")
    if not study.range_fixed:
        return f"with observed values {ends}"
    return f"in {len(study.grades)} grades {ends}" if study.grades else ends


def _reliability(results: Results) -> list[str]:
    precision, content = results.precision, results.precision.content
    n, icc = content.n[content.n > 0], reliability.of_means(precision)
    sentences = [
        f"The norms are plain means of each participant's first response to an image: {n.sum():,} ratings, "
        f"{span(n, 0)} for each image and scale (median {np.median(n):g}). No missing answer was filled in."
    ]
    if np.isnan(icc[0]).all():
        return sentences
    worst, is_crossed = int(np.nanargmin(icc[0])), not np.isnan(content.rater).all()
    estimator = " or ".join(sorted(set(content.method) - {""}))
    model = (
        f"Variance components came from crossed random effects for images and raters, by {estimator}. The absolute "
        "agreement of the means, ICC(A,k),"
        if is_crossed
        else "With the raters unknown, the one-way reliability of the means, ICC(1,k),"
    )
    sentences.append(
        f"{model} was {span(icc[0], 3)} (lowest: “{content.scales[worst]}”, "
        f"95% interval {icc[1, worst]:.3f} to {icc[2, worst]:.3f})."
    )
    if not np.isnan(content.split_half[0]).all():
        sentences.append(f"Split-half reliability (Spearman–Brown) was {span(content.split_half[0], 3)}.")
    helps = {
        "the raters": content.people,
        "the other scales": len(content.scales) > 1,
        "image features": content.pixels,
    }
    sources = joined([name for name, used in helps.items() if used])
    return [
        *sentences,
        f"Beside the means we give pooled estimates, from an empirical Bayes model{f' of {sources}' * bool(sources)}; "
        "they enter no test and no factor analysis.",
        *[reliability.saving(content.savings)] * bool(content.savings),
    ]


def _factors(results: Results) -> list[str]:
    space, solution = results.space, results.space.solution
    size = factors.basis(space)
    if solution.method == SCALES_AS_AXES:
        return [f"No factors were extracted from {size}; the z-scored scales are the axes.", *solution.notes]
    shares = ", ".join(
        f"{label} “{name}” {share:.1%}"
        for label, name, share in zip(space.labels, space.titles, solution.explained, strict=True)
    )
    rotation = "no" if solution.rotation == "none" else solution.rotation
    sentences = [
        f"The unit of analysis was the image: we factored the Pearson correlations of {size}.",
        *factors.adequacy(solution),
        f"Horn's parallel analysis (95th percentile of {DRAWS:,} random tables) supported "
        f"{counted(solution.supported, 'factor')}.",
        f"We extracted {solution.factors}{', a number that we chose,' * bool(space.options['factors'])} "
        f"by {METHODS[solution.method]}, with {rotation} rotation, "
        f"explaining {solution.explained.sum():.1%} of the variance ({shares}).",
        f"Communalities were {span(solution.communalities)}.",
    ]
    if solution.oblique:
        sentences.append(f"The factors' correlations were {span(solution.phi[np.triu_indices(solution.factors, 1)])}.")
    if solution.method != "pca" and not any("Heywood" in note for note in solution.notes):
        sentences.append("There was no Heywood case.")
    sentences += [*solution.notes, "Images were placed by regression (Thurstone) scores."]
    if results.has("bootstrap"):
        sentences += [
            "Intervals on the loadings come from a bootstrap over images, and each image's region from one over "
            "raters, both aligned by Procrustes rotation.",
            factors.stability(results.bootstrap),
        ]
    return sentences


def _regions(results: Results) -> list[str]:
    found = results.regions
    names = f" ({listing(found.names, 200)})" * bool(found.names)
    finding = f"{regions.headline(found)}{names}."
    return [regions.method(found), finding, *regions.evidence(members_of(found)), *found.content.notes]


def _wheel(results: Results) -> list[str]:
    return [wheel.method(results.wheel), f"{wheel.headline(results.wheel)}.", *wheel.cautions(results.wheel)]


def _groups(results: Results) -> list[str]:
    method = (
        "Each difference between groups had to pass both a permutation test of raters and a Welch-type t test, with "
        "Benjamini and Hochberg's correction among the images and among the scales."
    )
    return [method, *(text for each in results.comparisons for text in (*groups.details(each), groups.headline(each)))]


def _predictions(results: Results) -> list[str]:
    annotation, features = results.annotation, results.annotation.options["features"]
    source = "the SigLIP 2 image encoder and " * (features == "encoder") + "colour, texture and shape features"
    return [
        f"A Gaussian process on {source} predicted each scale's mean, and was checked by cross-validation with "
        "all tuning inside the folds.",
        predictions.headline(annotation),
        *predictions.details(annotation, study_norms(results.study).scales),
    ]


def _recognitions(readings: Readings) -> list[str]:
    method = "Each method was chosen by five-fold cross-validation, and its accuracy comes from nested folds."
    return [method] * bool(readings.answers) + [recognitions.finding(readings, each) for each in readings.answers]


def _layers(results: Results) -> list[str]:
    model = results.layers
    return [layers.method(model), *layers.findings(model), *[STALE] * is_stale(model)]


def _robustness(results: Results) -> list[str]:
    check = results.robustness
    return [robustness.method(check), *robustness.findings(check), *[STALE] * is_stale(check)]


def _has(study: Study, origin: str) -> bool:
    return study.participants.filter(origin=origin, responses__isnull=False).exists()
