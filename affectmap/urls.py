from django.urls import include, path

APPS = ["surveys", "emotionspace", "retrieval", "jobs", "affectmap.accounts", "affectmap.api"]

urlpatterns = [path("", include(f"{app}.urls")) for app in APPS]
handler500 = "affectmap.errors.server_error"
