from django.urls import path

from .views.sets import sets

urlpatterns = [path("studies/<int:study_id>/sets/", sets, name="sets")]
