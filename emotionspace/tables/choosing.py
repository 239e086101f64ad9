"""The table that a name asks for, and what its reader should be warned of."""

from emotionspace.selectors import layers
from emotionspace.selectors.norms import is_out_of_date
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.services.results import Results
from jobs.errors import Refusal, listing
from surveys.models import Study

from . import QUESTIONS, TABLES


def table_name(asked: str, study: Study) -> str:
    if (name := asked.lower()) not in TABLES:
        raise Refusal(f"There is no table “{name}”; there are {listing(TABLES, 100)}.")
    if name == "accuracy" and not (known := Results(study)).has("annotation") and known.readings.answers:
        return "methods"  # a study of votes or categories has no scales to report on
    return name


def is_stale(name: str, results: Results) -> bool:
    """Whether the answers have changed since the analysis that the table comes from."""
    match TABLES[name].source:
        case "space" | "bootstrap":
            return is_out_of_date(results.space)
        case "annotation":
            return is_out_of_date(results.annotation)
        case "readings":
            return any(map(results.readings.is_out_of_date, QUESTIONS[name] & results.readings.answers.keys()))
        case "comparisons":
            return any(map(is_out_of_date, results.comparisons))
        case "layers" | "robustness" as source:
            return layers.is_stale(getattr(results, source))
    return False


def left_out(name: str, study: Study) -> int:
    """The unrated images that the table lacks, for want of a prediction."""
    return placed_stimuli(study).unplaced if name in {"predictions", "coordinates"} else 0
