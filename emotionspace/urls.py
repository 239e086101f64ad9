from django.urls import include, path

from .views import clips, downloads, groups, layers, maps, pixels, precision, profiles, recognitions, regions, spaces

study = [
    path("analyse/", spaces.analyse, name="analyse"),
    path("analyse/<int:space_id>/loadings/", spaces.loadings, name="loadings"),
    path("analyse/<int:space_id>/names/", spaces.names, name="names"),
    path("analyse/profiles/", profiles.every_profile, name="profiles"),
    path("analyse/reliability/", precision.reliability, name="reliability"),
    path("analyse/reliability/summary/", precision.summary, name="precision-summary"),
    path("analyse/reliability/enough/", precision.enough, name="precision"),
    path("analyse/regions/", regions.report, name="regions"),
    path("analyse/groups/", groups.choose, name="groups"),
    path("analyse/groups/<int:comparison_id>/", groups.comparison, name="comparison"),
    path("analyse/predictions/", pixels.predictions, name="predictions"),
    path("analyse/predictions/follow-up/", pixels.follow_up, name="follow-up"),
    path("analyse/emotions/", recognitions.report, name="emotions"),
    path("images/<int:stimulus_id>/keyframes/<int:number>", clips.keyframe, name="keyframe"),
    path("images/<int:stimulus_id>/attention", recognitions.attention, name="attention"),
    path("analyse/layers/", layers.layers, name="layers"),
    path("analyse/robustness/", layers.robustness, name="robustness"),
    path("analyse/properties/", pixels.properties, name="properties"),
    path("map/", maps.emotion_map, name="map"),
    path("map/data.json", maps.map_data, name="map-data"),
    path("map/images/<int:stimulus_id>.json", maps.map_image, name="map-image"),
    path("map/offline/", maps.offline_map, name="map-offline"),
    path("images/<int:stimulus_id>/profile/", profiles.profile, name="profile"),
    path("export/", downloads.export, name="export"),
    path("tables/<slug:name>.csv", downloads.table, name="table"),
]

urlpatterns = [path("studies/<study:study_id>/", include(study))]
