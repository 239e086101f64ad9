"""The API as a whole: its routes, its JSON and its errors."""

from importlib.metadata import version
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.renderers import JSONRenderer
from pydantic_core import from_json, to_json

from jobs.errors import Refusal

from .access import Bearer
from .routes import images, jobs, predictions, ratings, search, spaces, studies, tables
from .shapes import Problem

ABOUT = """Make a token on the [API page](/tokens/), and send it as `Authorization: Bearer TOKEN`.

Long work answers 202 with a job to poll. A missing value is `null`. A failure's `detail` names its cause."""
MOST_ERRORS = 5


class StrictParser(Parser):
    """Unlike the standard library's, it takes neither NaN nor half a character."""

    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body, allow_inf_nan=False)


class Renderer(JSONRenderer):
    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return to_json(data, inf_nan_mode="null")


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **options: Any) -> Any:
        """Any route can fail, and all in one shape."""
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
        for operation in (each for path in schema["paths"].values() for each in path.values()):
            operation["responses"]["4XX"] = {"description": "Refused", "content": content}
        return schema


api = Api(
    title="AffectMap",
    version=version("affectmap"),
    description=ABOUT,
    urls_namespace="api",
    auth=Bearer(),
    parser=StrictParser(),
    renderer=Renderer(),
)
for module in (studies, images, ratings, spaces, predictions, search, tables, jobs):
    api.add_router("", module.router)


def problem(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@csrf_exempt
def not_found(request: HttpRequest, error: Any = None) -> HttpResponse:
    return problem(request, 404, "There is no such thing, or it is not shared with you.")


def _unauthenticated(request: HttpRequest, error: Any) -> HttpResponse:
    response = problem(request, 401, "Send a token that works, as “Authorization: Bearer TOKEN”.")
    response["WWW-Authenticate"] = "Bearer"
    return response


def _invalid(request: HttpRequest, error: Any) -> HttpResponse:
    # A place begins with where it was sent; in a body, the name of the view's argument follows.
    places = (each["loc"][1 + (each["loc"][0] == "body") :] or each["loc"][:1] for each in error.errors[:MOST_ERRORS])
    causes = (f"{'.'.join(map(str, at))}: {each['msg']}" for at, each in zip(places, error.errors, strict=False))
    return problem(request, 422, "; ".join(causes) + ".")


def _failed(request: HttpRequest, error: Any) -> HttpResponse:
    unparsed = error.__cause__
    return problem(request, error.status_code, f"The body is not JSON: {unparsed}." if unparsed else str(error))


def _too_big(request: HttpRequest, error: Any) -> HttpResponse:
    limit = (settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) / 1e6
    return problem(request, 413, f"The limit is {limit:.1f} MB of JSON; send less at a time, or import a file.")


api.add_exception_handler(AuthenticationError, _unauthenticated)
api.add_exception_handler(ValidationError, _invalid)
api.add_exception_handler(HttpError, _failed)
api.add_exception_handler(RequestDataTooBig, _too_big)
api.add_exception_handler(Refusal, lambda request, error: problem(request, 422, str(error)))
api.add_exception_handler(Http404, not_found)
for unreadable in (SuspiciousOperation, MultiPartParserError):
    api.add_exception_handler(unreadable, lambda request, error: problem(request, 400, str(error)))
