"""The examples of the README and the manual run, on a small drawn study, and their links resolve."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from affectmap import cli
from affectmap.api.tokens import new_token
from emotionspace.vision import weights
from tests.samples import panel_ratings

ROOT = Path(__file__).parents[1]
SCALES = ["cold|warm", "dark|bright", "matte|glossy", "light|heavy", "hard|soft", "plain|elegant"]
RATED, UNRATED = 14, 1
# These never end, download, or work on a whole site; their own tests run them, and here they are only parsed.
OF_A_SITE = {"serve", "demo", "worker", "fetch-model", "backup", "restore"}


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [code for language, code in found if language in languages]


def commands(page, *languages):
    lines = "\n".join(blocks(page, *languages)).replace("\\\n", "").splitlines()
    found = (re.fullmatch(r"(?:\w+=\S+ )*affectmap (.*)", line) for line in lines)
    return [shlex.split(each[1], comments=True) for each in found if each]


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def resolves(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def options_of(command):
    return {option for each in cli.affectmap.commands[command].params for option in each.opts + each.secondary_opts}


def is_runnable(words):
    """A synopsis has placeholders in capitals."""
    return words[0] not in OF_A_SITE and not any(re.fullmatch(r"[A-Z_]{4,}(\.\w+)?", word) for word in words)


PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
EXAMPLES = {page: [*filter(is_runnable, commands(page, "sh", ""))] for page in PAGES}


def draw(folder, names, rng):
    """Noisy patches of colour, and for each its redness and its lightness."""
    folder.mkdir(parents=True, exist_ok=True)
    traits = rng.uniform(-1, 1, (len(names), 2))
    for name, (red, light) in zip(names, traits, strict=True):
        pixels = 128 + 60 * light + 40 * red * np.array([1, 0, -1]) + rng.normal(0, 12, (6, 8, 1))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((64, 48)).save(folder / name)
    return traits


def write_ratings(path, names, scales, traits, rng):
    truth = 3 + np.repeat(traits, len(scales) // 2, axis=1) + rng.normal(0, 0.3, (len(names), len(scales)))
    ratings = panel_ratings(pd.DataFrame(truth, names, scales), raters=18, noise=0.5)
    ratings[scales] = ratings[scales].round().clip(1, 5)
    country = (ratings.age % 3).map({0: "UK", 1: "Ireland", 2: "US"})
    ratings.assign(country=country).to_csv(path)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """What the examples name, in the working directory."""
    monkeypatch.chdir(tmp_path)
    names, rng = [f"{at:02}.jpg" for at in range(RATED + UNRATED)], np.random.default_rng(0)
    write_ratings("ratings.csv", names[:RATED], SCALES, draw(Path("photos"), names, rng)[:RATED], rng)
    draw(Path("more-photos"), ["new.jpg"], rng)
    shutil.make_archive("photos", "zip", "photos")


@pytest.fixture
def study(affectmap, owner, files):
    """Imports a study that a page takes for granted. Any other word is no study's name."""

    def prepare(name):
        if name == "fabrics":
            affectmap("import", name, "ratings.csv", "--images", "photos", "--range", 1, 5)
        elif name == "oasis":  # matching draws 60 images from many
            names, rng = [f"{at}.jpg" for at in range(130)], np.random.default_rng(0)
            traits = np.vstack([draw(Path("oasis", "ab"[half]), names[half::2], rng) for half in (0, 1)])
            write_ratings("oasis.csv", names[::2] + names[1::2], ["valence", "arousal"], traits, rng)
            affectmap("import", name, "oasis.csv", "--images", "oasis", "--range", 1, 5)

    return prepare


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLES[page]])
def test_a_pages_commands_run(affectmap, study, page):
    """The encoder is slow, so only the README's run with it, and the others with the classic features."""
    if page == "README.md" and not weights.is_ready():
        pytest.skip("needs the encoder's weights; `affectmap annotate` fetches them")
    if EXAMPLES[page][0][0] != "import":
        for name in sorted({name for words in EXAMPLES[page] for name in words[1:2]}):
            study(name)
    for words in EXAMPLES[page]:
        is_saved = words[-2:-1] == [">"]
        quicker = ["--features", "classic"] * (page != "README.md" and "--features" in options_of(words[0]))
        printed = affectmap(*(words[:-2] if is_saved else words), *quicker)
        assert not is_saved or printed.count("\n") > 1, words


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "sh", "")])
def test_a_pages_commands_and_options_exist(page):
    for name, *words in commands(page, "sh", ""):
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= options_of(name)


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_relative_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(ROOT / page))
    assert [link for link in links if not resolves(link, ROOT / page)] == []


def test_the_python_examples_run(files, server, owner, monkeypatch):
    monkeypatch.setenv("SITE", server.url)
    monkeypatch.setenv("TOKEN", new_token(owner, "examples"))
    names = {}
    for code in blocks("docs/api.md", "python"):
        exec(code, names)
    assert names["oblique"].solution.oblique and len(names["space"].coordinates) == RATED
    assert len(names["predictions"]) == UNRATED * len(SCALES) and names["hits"]["items"][0]["image"] == "01.jpg"
    assert len(names["ratings"]) == names["frame"][SCALES].size + 1
