from django.urls import include, path

from .views import collect, design, exporting, images, importing, participant, studies

study = [
    path("", studies.study, name="study"),
    path("design/images/", images.images, name="images"),
    path("design/categories/", images.categories, name="categories"),
    path("design/label/", images.label, name="label"),
    path("design/scales/", design.scales, name="scales"),
    path("design/task/", design.task, name="task"),
    path("design/questions/", design.questions, name="questions"),
    path("design/words/", design.words, name="words"),
    path("design/recruiting/", design.recruiting, name="recruiting"),
    path("design/sharing/", studies.sharing, name="sharing"),
    path("design/manage/", studies.manage, name="manage"),
    path("copy/", studies.copy, name="copy"),
    path("delete/", studies.delete, name="delete"),
    path("images/<int:stimulus_id>/", images.stimulus, name="stimulus"),
    path("images/<int:stimulus_id>/display", images.picture, {"form": "display"}, name="display"),
    path("images/<int:stimulus_id>/thumbnail", images.picture, {"form": "thumbnail"}, name="thumbnail"),
    path("collect/", collect.collect, name="collect"),
    path("collect/participants/", collect.people, name="participants"),
    path("export/<str:name>", exporting.download, name="download"),
    path("preview/", collect.preview, name="preview"),
    path("import/", importing.choose_file_for_study, name="import-into"),
    path("import/<uuid:key>/", importing.preview_for_study, name="import-into-preview"),
]

urlpatterns = [
    path("p/<slug:token>/", participant.participate, name="participate"),
    path("p/<slug:token>/<int:position>", participant.image, name="participant-image"),
    path("p/<slug:token>/withdraw/", participant.withdraw, name="withdraw"),
    path("rate/<slug:code>/", participant.welcome, name="welcome"),
    path("", studies.study_list, name="studies"),
    path("deleted/", studies.deleted, name="deleted"),
    path("new/", studies.new_study, name="new-study"),
    path("import/", importing.choose_file, name="import"),
    path("import/<uuid:key>/", importing.preview, name="import-preview"),
    path("uploads/<uuid:key>/", images.upload_batch, name="upload"),
    path("studies/<study:study_id>/", include(study)),
]
