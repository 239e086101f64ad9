"""How well keyframes cover a clip's shots, how fast they are found, and whether motion words tell motions apart.

Run as `python -m benchmarks.clips DATA_FOLDER [CLIP...]`. The clips are filmed from the OASIS images (Kurdi, Lozano and
Banaji 2017); every setting was chosen on other images and seeds. A shot is covered if a keyframe falls where nothing
else is on the screen, so one in a dissolve does not count. Any CLIP that is named has its keyframes listed.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.filming import ENTRIES, MOTIONS, film, take
from benchmarks.printing import header, row
from emotionspace.recognition.contest import Candidate, fitted
from emotionspace.recognition.motion import WORDS, MotionWords, boosting_candidate
from emotionspace.recognition.scenes.baselines import FeatureMachine
from emotionspace.recognition.scenes.categories import accuracy, brier
from emotionspace.stats.arrays import Floats
from emotionspace.vision import classic
from emotionspace.vision.video import keyframes, motion_points, stills
from emotionspace.vision.video.course import Course, follow
from emotionspace.vision.video.selection import GAP, THRESHOLD, by_entropy, choose

RATES = [15, 24, 25, 30]  # frames a second
FILMS, SHOTS = 20, 15
IMAGES, FOLDS = 32, 4
SMALL, HD = (320, 180), (1280, 720)

RULES: dict[str, Callable[[Course], Floats]] = {
    "AffectMap": choose,
    "Entropy alone, same settings": lambda course: np.array(by_entropy(course, THRESHOLD, GAP)),
    "Entropy alone, tuned for coverage": lambda course: np.array(by_entropy(course, 0.003, 0.8)),
    "Evenly, as many as AffectMap": lambda course: np.linspace(0, course.time[-1], len(choose(course)), endpoint=False),
    "Evenly, every 0.85 s": lambda course: np.arange(0, course.time[-1], 0.85),
}


def coverage(images: list[Path], rng: np.random.Generator) -> None:
    films, frames = [], 0
    for rate in np.resize(RATES, FILMS).tolist():
        file, shots = film(images, SHOTS, SMALL, rate, rng)
        films.append((follow(file), shots))
        frames += int(np.ceil(shots[-1].end * rate))
    entries = np.array([shot.entry for _, shots in films for shot in shots])
    print(f"{FILMS} films, {len(entries)} shots, {frames:,} frames")
    kinds = [f"After a {entry} ({np.sum(entries == entry)})" for entry in ENTRIES]
    header("Rule", "Shots covered", "Keyframes", "Of the frames", "In a transition", *kinds)
    for name, rule in RULES.items():
        chosen = [(rule(course), shots) for course, shots in films]
        inside = np.array(
            [np.sum((keys >= each.start) & (keys < each.end)) for keys, shots in chosen for each in shots]
        )
        count, covered = sum(len(keys) for keys, _ in chosen), inside > 0
        by_entry = [covered[entries == entry].sum() for entry in ENTRIES]
        row(name, f"{covered.mean():.1%}", count, f"{count / frames:.1%}", count - inside.sum(), *by_entry)


def separation(images: list[Path], rng: np.random.Generator) -> None:
    """Each image is filmed in every way, and is held out with all its clips."""
    points, looks = [], []
    for image in rng.choice(np.array(images), IMAGES, replace=False):
        for motion in MOTIONS:
            file = take(image, motion, 2, SMALL, int(rng.choice(RATES)), rng)
            points.append(motion_points(file).astype(np.float16))
            looks.append(np.mean([classic.describe(still) for still in stills(file, keyframes(file))], axis=0))
    Y, fold_of = np.tile(np.eye(len(MOTIONS)), (IMAGES, 1)), np.repeat(np.arange(IMAGES) % FOLDS, len(MOTIONS))
    motion_view = {"motion": slice(-WORDS, None)}
    candidates = [
        Candidate("Keyframes' classic features and SVM", FeatureMachine(classic.VIEWS)),
        Candidate("Motion words and SVM", FeatureMachine(motion_view)),
        Candidate("Both and SVM", FeatureMachine(classic.VIEWS | motion_view)),
        boosting_candidate(classic.VIEWS | motion_view),
    ]
    predicted = np.empty((len(candidates), *Y.shape))
    for test in fold_of == np.arange(FOLDS)[:, None]:
        words = MotionWords().fit([points[at] for at in np.flatnonzero(~test)])
        X = np.hstack([np.array(looks), words.transform(points)])
        for each, candidate in zip(predicted, candidates, strict=True):
            each[test] = fitted(candidate, {"features": X[~test]}, Y[~test]).estimator.predict_proba(X[test])
    print(f"\n{len(Y)} clips of {IMAGES} images; chance is {1 / len(MOTIONS):.1%}")
    header("Method", "Accuracy", "Brier score", *MOTIONS)
    for each, candidate in zip(predicted, candidates, strict=True):
        right = accuracy(Y, each)
        by_motion = [f"{share:.0%}" for share in right @ Y / IMAGES]
        row(candidate.name, f"{right.mean():.1%}", f"{brier(Y, each).mean():.3f}", *by_motion)


def speed(images: list[Path], rng: np.random.Generator) -> None:
    file, shots = film(images, 8, HD, 30, rng)
    seconds = shots[-1].end
    print(f"\n{seconds:.0f} s of 720p at 30 frames a second, {8e-6 * len(file.getvalue()) / seconds:.1f} Mbit/s")
    header("Step", "Times real time, by the clock", "By processor time")
    for step in (keyframes, motion_points):
        row(step.__name__, *(f"{seconds / spent:.1f}" for spent in _timed(step, file)))
    waits = [_timed(next, stills(file, [at], 320))[0] for at in rng.uniform(0, seconds, 20)]
    print(f"\nOne still: median {1000 * np.median(waits):.0f} ms, longest {1000 * max(waits):.0f} ms")


def listing(clips: list[Path]) -> None:
    header("Clip", "Keyframes, s", "Motion points")
    for clip in clips:
        with clip.open("rb") as file:
            row(clip.name, ", ".join(f"{key:.2f}" for key in keyframes(file)), len(motion_points(file)))


def _timed(step: Callable[..., object], argument: object) -> tuple[float, float]:
    clock, processor = time.perf_counter(), time.process_time()
    step(argument)
    return time.perf_counter() - clock, time.process_time() - processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds oasis/")
    parser.add_argument("clips", type=Path, nargs="*")
    arguments = parser.parse_args()
    images = sorted((arguments.data / "oasis" / "images").iterdir())
    for seed, part in enumerate((coverage, separation, speed)):
        part(images, np.random.default_rng(seed))
    if arguments.clips:
        listing(arguments.clips)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
