from django.contrib.auth.decorators import login_not_required
from django.urls import path, re_path
from django.views.generic import RedirectView

from . import views
from .root import api, not_found

routes, application, namespace = api.urls
routes = [
    path("", RedirectView.as_view(pattern_name="api:openapi-view"), name="api-root"),
    *routes,
    re_path("", not_found, name="not-found"),
]
for route in routes:
    login_not_required(route.callback)  # type: ignore[type-var]  # each operation asks for a token instead

urlpatterns = [
    path("tokens/", views.token_list, name="tokens"),
    path("api/", (routes, application, namespace)),
]
