import re

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from affectmap.accounts.services import password_link
from affectmap.api.models import Token
from affectmap.api.tokens import new_token

NEW_PASSWORD = {"new_password1": "another long password", "new_password2": "another long password"}


def works(client):
    return client.get("/api/studies").status_code == 200


def test_a_token_is_shown_once_stored_hashed_and_revoked(signed_in, caller):
    page = signed_in.post(url := reverse("tokens"), {"name": "laptop"})
    secret = re.search(r'value="(affectmap_[\w-]{43})"', page.text)[1]
    assert "no-store" in page["Cache-Control"] and "never used" in page.text
    assert works(caller(secret)) and not works(caller(secret[:-1])) and not works(caller(Token.objects.get().digest))
    assert secret not in signed_in.get(url).text + str(Token.objects.values()[0])
    assert "last used" in signed_in.get(url).text
    assert "already" in signed_in.post(url, {"name": "laptop"}).text and works(caller(secret))
    signed_in.post(url, {"revoke": "laptop"})
    assert not works(caller(secret))


def test_a_colleagues_tokens_are_neither_seen_nor_revoked(signed_in, caller):
    theirs = caller(new_token(User.objects.create_user("colleague"), "their laptop"))
    assert "their laptop" not in signed_in.get(reverse("tokens")).text
    signed_in.post(reverse("tokens"), {"revoke": "their laptop"})
    assert works(theirs)


def test_the_command_makes_lists_and_revokes(affectmap, owner, caller):
    client = caller(affectmap("token", "script").strip())
    assert works(client) and affectmap("token") == "script\n"
    assert "no account" in affectmap.refused("token", "script", "--user", "nobody")
    assert "must have" in affectmap.refused("token", " ")
    affectmap("token", "script", "--revoke")
    assert not works(client) and "no token" in affectmap.refused("token", "script", "--revoke")


@pytest.mark.parametrize("by_link", [True, False])
def test_a_new_password_ends_its_users_tokens(api, signed_in, owner, caller, by_link):
    theirs = caller(new_token(User.objects.create_user("colleague"), "theirs"))
    url = password_link(owner) if by_link else reverse("password")
    assert works(api)
    assert signed_in.post(url, NEW_PASSWORD | {"old_password": "a long enough password"}).status_code == 302
    assert not works(api) and works(theirs)
