from django.urls import path

from . import views

urlpatterns = [path("studies/<study:study_id>/search/", views.search, name="search")]
