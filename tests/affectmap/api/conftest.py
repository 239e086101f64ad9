import pytest
from django.test import Client

from affectmap.api.tokens import new_token


class Caller(Client):
    """Calls the API with a token and no cookie. CSRF is checked as it would be for a browser."""

    def __init__(self, token):
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"} if token else {})

    def read(self, path, **query):
        response = self.get(f"/api{path}", query)
        assert response.status_code == 200, response.text
        return response.json()

    def send(self, path, **body):
        return self.post(f"/api{path}", body, "application/json")

    def upload(self, path, **form):
        return self.post(f"/api{path}", form)


@pytest.fixture
def caller():
    return Caller


@pytest.fixture
def api(owner):
    return Caller(new_token(owner, "tests"))
