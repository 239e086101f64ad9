"""Hooks for schemathesis. Random names match nothing, so real ones are mixed in, to get past the first refusal."""

import io

import schemathesis
from hypothesis import strategies as st
from PIL import Image

Image.new("RGB", (64, 48), "teal").save(picture := io.BytesIO(), "png")

IMAGES = st.sampled_from(["00.png", "01", "02.PNG", "unrated.png"])
RATING = {"rater": st.text(min_size=1), "image": IMAGES | st.text(), "rating": st.none() | st.floats(-9, 9)}
RATING["scale"] = st.sampled_from(["cold|warm", "warm|cold", "new"]) | st.text()
ABOUT = {"attributes": st.dictionaries(st.sampled_from(["age", "timestamp"]) | st.text(), st.text())}
TABLES = [b"image,rater,cold|warm\n00.png,new,1\n", b"image,joy,awe\n00.png,3,1\n", b"image,scale,rating\n01,new,2\n"]
SEARCH = {
    "query": st.sampled_from(["warm", "very cold, not heavy", "divisive", "light", '"gold"', ""]),
    "group": st.sampled_from(["", "", "gender=f", "age=<22"]),
} | dict.fromkeys(["more_like", "less_like", "like"], st.lists(IMAGES, max_size=1))
REAL = {
    "search": SEARCH,
    "comparisons": {"attribute": st.sampled_from(["gender", "age"])},
    "ratings": {"ratings": st.lists(st.fixed_dictionaries(RATING, optional=ABOUT), min_size=1, max_size=3)},
    "imports": {"file": st.sampled_from(TABLES)},
    "images": {"images": st.just([picture.getvalue()])},
}
HARMLESS = {"unrated", "cosine", "top", "votes", "raters"}


@schemathesis.hook
def flatmap_body(context, body):
    """The body as it is; or with real values, beside all its other fields or only the harmless ones."""
    if not (real := REAL.get(context.operation.path.rpartition("/")[2])) or not isinstance(body, dict):
        return st.just(body)
    harmless = {name: value for name, value in body.items() if name in HARMLESS}
    return st.builds(dict.__or__, st.sampled_from([harmless, body]), st.fixed_dictionaries(real)) | st.just(body)
