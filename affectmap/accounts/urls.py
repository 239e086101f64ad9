from django.contrib.auth.views import LogoutView
from django.urls import path

from affectmap.backup.views import backup

from . import views

urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", views.ChangePassword.as_view(), name="password"),
    path("people/", views.people, name="people"),
    path("backup/", backup, name="backup"),
    path("link/<slug:token>/", views.follow_link, name="link"),
]
