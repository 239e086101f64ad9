"""No page asks the database more often because a study is larger."""

import pandas as pd
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from surveys.models import Study
from tests.affectmap.test_access import routes
from tests.samples import panel_ratings, planted_means, write_images


def test_no_pages_query_count_grows_with_the_data(affectmap, owner, signed_in, tmp_path):
    def counts(name, images, raters):
        truth = pd.DataFrame(planted_means(images), [f"{name}{at}.png" for at in range(images)], list("abcdef"))
        panel_ratings(truth, raters).drop(columns="age").to_csv(tmp_path / "r.csv")
        files = write_images(tmp_path / name, [f"{at % 2}/{each}" for at, each in enumerate([*truth.index, "new.png"])])
        affectmap("import", name, tmp_path / "r.csv", "--images", files, "--range", -20, 20)
        for command in (["analyse", "--factors", 2], ["annotate", "--features", "classic"], ["compare", "gender"]):
            affectmap(command[0], name, *command[1:])
        study, found = Study.objects.get(name=name), {}
        values = {
            "study_id": study.pk,
            "stimulus_id": study.stimuli.first().pk,
            "space_id": study.spaces.get().pk,
            "comparison_id": study.comparisons.get().pk,
        }
        for route, parts in routes():
            if ("study_id" in parts and set(parts) <= values.keys()) or route == "studies":
                url = reverse(route, args=[values[part] for part in parts]) + "?q=a"
                signed_in.get(url)  # the first visit fills caches and does chores
                with CaptureQueriesContext(connection) as queries:
                    signed_in.get(url)
                found[route] = len(queries)
        return found

    small, large = counts("small", 12, 6), counts("large", 36, 18)
    # The larger study may have a finding more to read. A query for each image or rater would add 12 or more.
    assert len(small) > 35 and {name: (small[name], n) for name, n in large.items() if n > small[name] + 3} == {}
