"""The map as one HTML file that needs no server: the page's own scripts, with the data and pictures inside."""

import base64
import io
import json
import posixpath
import re
from pathlib import Path
from typing import IO

import numpy as np
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from emotionspace.selectors.placed import placed_stimuli
from emotionspace.services.results import Results
from emotionspace.stats.arrays import Integers
from jobs.errors import counted
from jobs.progress import Progress, silent
from surveys import media
from surveys.models import Study
from surveys.selectors.public import exposed_images

from .collection import Collection
from .regions import regions

MOST_IMAGES, MOST_PICTURES = 10_000, 1_500
PICTURE_SIDE = 160
ENTRY = "js/map.js"
IMPORT = re.compile(r'(?<=from ")\.[^"]+\.js(?=";)')


def write_map(study: Study, file: IO[bytes], progress: Progress = silent) -> list[str]:
    """Write what the public could see of the map, and return notes, such as what had to be left out."""
    placed = placed_stimuli(study)
    results = Results(study, progress)
    collection = Collection(results.space, placed, public=True)
    results.has("regions")  # which fits them, if need be
    rows = _spread(placed.rated, len(placed.stimuli), MOST_IMAGES)
    scene = collection.scene(rows)
    scene["regions"] = regions(collection, rows)
    digests = dict(study.stimuli.exclude(digest="").values_list("pk", "digest"))
    with_file = [pk for pk in scene["images"]["id"] if pk in digests]
    rated = sum(pk in digests for pk in scene["images"]["id"][: scene["rated"]])
    pictured, pictures = _spread(rated, len(with_file), MOST_PICTURES), {}
    for done, at in enumerate(pictured):
        progress("Shrinking the pictures", done, len(pictured))
        pictures[with_file[at]] = _picture(digests[with_file[at]])
    notes = []
    if len(rows) < scene["total"]:
        notes.append(f"The file holds an even sample of {len(rows):,} of the {scene['total']:,} images.")
    if len(pictures) < len(with_file):
        notes.append(f"To keep the file small, {len(pictures):,} images have a picture; the rest are points.")
    context = {
        "study": study,
        "placed": placed,
        "offline": True,
        "notes": notes,
        "embedded": {"scene": scene, "pictures": pictures},
        "styles": _static("affectmap.css"),
        "plotly": _static("plotly/plotly.min.js").replace("</script", r"<\/script"),
        "import_map": json.dumps({"imports": _modules()}),
        "entry": ENTRY,
    }
    file.write(render_to_string("emotionspace/map_offline.html", context).encode())
    if exposed := exposed_images(study):
        notes.append(f"Before you publish it: {counted(exposed, 'image')} may show one or two participants' answers.")
    return notes


def _spread(rated: int, total: int, most: int) -> Integers:
    """At most so many rows, evenly spaced. The rated come first, and may take half or whatever else is free."""
    of_rated = min(rated, max(most // 2, most - (total - rated)))
    parts = np.linspace(0, rated - 1, of_rated), np.linspace(rated, total - 1, min(total - rated, most - of_rated))
    return np.concatenate(parts).round().astype(int)


def _picture(digest: str) -> str:
    from PIL import Image  # the web process has no other use for Pillow

    with Image.open(io.BytesIO(media.read("thumbnail", digest))) as image:
        image.thumbnail((PICTURE_SIDE, PICTURE_SIDE), Image.Resampling.LANCZOS)
        image.save(small := io.BytesIO(), "JPEG", quality=75, optimize=True)
    return _data_url("image/jpeg", small.getvalue())


def _modules() -> dict[str, str]:
    """Each module as a data URL. Those cannot import by a relative path, so they import by these names instead."""
    modules, waiting = {}, [ENTRY]
    while waiting:
        if (name := waiting.pop()) not in modules:
            source = _static(name)
            for path in set(IMPORT.findall(source)):
                waiting.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), path)))
                source = source.replace(f'from "{path}"', f'from "{waiting[-1]}"')
            modules[name] = _data_url("text/javascript;charset=utf-8", source.encode())
    return modules


def _static(name: str) -> str:
    return Path(str(finders.find(name))).read_text("utf-8")


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
