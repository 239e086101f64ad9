"""The one settings file. The defaults are for production; docs/deployment.md lists the environment variables."""

import os
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONCE, NONE, SELF

from jobs.errors import Refusal

from . import folder

env = environ.Env()

# Most of our matrices are small, and on those BLAS's threads mainly wait for each other: tenfold so when the cores are
# busy. NumPy reads this as it loads. Work on large ones asks for more, by `threads_for`.
os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

DATA = folder.data_folder()
PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE.parent if (PACKAGE.parent / "templates" / "surveys").is_dir() else PACKAGE

DEBUG = env.bool("AFFECTMAP_DEBUG", False)

# What several machines share; see docs/deployment.md.
ON_POSTGRESQL = env.str("DATABASE_URL", "").startswith(("postgres", "psql", "pgsql"))
REDIS_URL, BUCKET = env.str("AFFECTMAP_REDIS_URL", ""), env.str("AFFECTMAP_S3_BUCKET", "")
for is_used, package in ((ON_POSTGRESQL, "psycopg"), (REDIS_URL, "django_tasks_rq"), (BUCKET, "storages")):
    if is_used and not find_spec(package):
        raise Refusal("PostgreSQL, Redis and S3 need AffectMap's cluster extra; add it with: pip install '.[cluster]'")

SECRET_KEY = env.str("AFFECTMAP_SECRET_KEY", "")
if not SECRET_KEY and ON_POSTGRESQL and BUCKET:
    raise Refusal("Set AFFECTMAP_SECRET_KEY, to the same long random text on every machine.")
SECRET_KEY = SECRET_KEY or folder.secret_key(DATA)

PUBLIC_URL = env.str("AFFECTMAP_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https://")
if SECURE_SSL_REDIRECT:
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_PROXY_SSL_HEADER = "HTTP_X_FORWARDED_PROTO", "https"  # for other WSGI servers; waitress is told the scheme
PROXY = env.str("AFFECTMAP_PROXY", "")  # the address whose X-Forwarded-For is believed
# Browsers share cookies between ports, so Django's usual names would clash with other local sites.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "affectmap_session", "affectmap_csrf"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "django_tasks_db",
    "ninja",  # or its reference page would load from another host
    "template_partials",
    "jobs",
    "surveys",
    "emotionspace",
    "retrieval",
    "affectmap.accounts",
    "affectmap.api",
]

MIDDLEWARE = [
    "affectmap.middleware.CompressText",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "affectmap.middleware.SameDatabase",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "affectmap.rate_limits.RateLimits",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "affectmap.middleware.RedirectWholePage",
    "affectmap.middleware.RefuseNul",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "affectmap.urls"
WSGI_APPLICATION = "affectmap.wsgi.application"
TEST_RUNNER = "affectmap.testing.PytestRunner"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

database = env.db_url("DATABASE_URL") if env.str("DATABASE_URL", "") else {}
if not database:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder.private_file(DATA / "affectmap.sqlite3")}
if database["ENGINE"].endswith("sqlite3"):
    # Writers queue instead of failing, an acknowledged answer is on disk, and an erased one is overwritten.
    pragmas = ["journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"]
    # A large import needs a large cache, but a server's threads should not each fill one.
    pragmas += ["cache_size=-64000", "soft_heap_limit=100000000"]
    commands = ";".join(f"PRAGMA {pragma}" for pragma in pragmas)
    database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": commands}
if ON_POSTGRESQL:
    database |= {"ENGINE": "affectmap.postgresql", "OPTIONS": {"connect_timeout": 10} | database.get("OPTIONS", {})}
DATABASES = {"default": database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}
if env.bool("AFFECTMAP_INLINE_JOBS", False):
    TASKS = {"default": {"BACKEND": "django_tasks.backends.immediate.ImmediateBackend"}}
elif REDIS_URL:
    TASKS = {"default": {"BACKEND": "django_tasks_rq.RQBackend"}}
    INSTALLED_APPS += ["django_rq", "django_tasks_rq"]
    # A job may take hours: its heartbeat tells whether it is alive.
    RQ_QUEUES = {"default": {"URL": REDIS_URL, "DEFAULT_TIMEOUT": -1, "SERIALIZER": "rq.serializers.JSONSerializer"}}
HEARTBEAT_SECONDS = env.float("AFFECTMAP_HEARTBEAT_SECONDS", 5)

# Stimuli are served by views that check who asks; MEDIA_ROOT has no URL.
MEDIA_ROOT = DATA / "media"
UPLOADS = DATA / "uploads"
BACKUPS = DATA / "backups"
CACHE = DATA / "cache"  # whatever is in it can be made again
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
if BUCKET:
    bucket: dict[str, Any] = {
        "bucket_name": BUCKET,
        "endpoint_url": env.str("AFFECTMAP_S3_URL", "") or None,
        "region_name": env.str("AFFECTMAP_S3_REGION", "us-east-1"),
        "access_key": env.str("AFFECTMAP_S3_KEY", ""),
        "secret_key": env.str("AFFECTMAP_S3_SECRET", ""),
        "max_memory_size": 2**25,
    }
    if not (bucket["access_key"] and bucket["secret_key"]):
        raise Refusal("AFFECTMAP_S3_BUCKET needs AFFECTMAP_S3_KEY and AFFECTMAP_S3_SECRET.")
    STORAGES = {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": bucket | {"location": "media"}},
        "uploads": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": bucket | {"location": "uploads"}},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

STATIC_URL = "/static/"
STATICFILES_DIRS = [
    ASSETS / "static",
    ("plotly", str(distribution("plotly").locate_file("plotly/package_data"))),
]
STATIC_ROOT = DATA / "static"
STATIC_ROOT.mkdir(exist_ok=True)
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "blob:", "data:"],
        "media-src": [SELF, "blob:"],
        "style-src": [SELF, NONCE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "studies"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# Failed sign-ins pause the account, never the address: a whole lab may share one. No address is kept.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25  # hours
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_CLIENT_IP_CALLABLE = lambda request: None  # noqa: E731
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
# The last two would bind every subdomain to HTTPS, which is for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["axes.W006", "security.W005", "security.W021"]

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "filters": {"outages": {"()": "jobs.outages.WithoutTraceback"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["outages"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {name: {"level": "ERROR"} for name in ("axes", "django.request", "waitress.queue")},
}
