from django.urls import include, path

from .views import personal, search, sets

study = [
    path("search/", search.search_page, name="search"),
    path("search/keep/", personal.keep, name="keep-search"),
    path("search/examples/", personal.upload_example, name="upload-example"),
    path("search/examples/<uuid:example_id>", personal.example, name="example"),
    path("sets/", sets.sets, name="sets"),
]

urlpatterns = [path("studies/<study:study_id>/", include(study))]
