"""The one settings file. The defaults are for production; docs/server.md lists the environment variables."""

from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONCE, NONE, SELF

from . import folder

env = environ.Env()

DATA = folder.data_folder()
PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE.parent if (PACKAGE.parent / "templates" / "surveys").is_dir() else PACKAGE

DEBUG = env.bool("AFFECTMAP_DEBUG", False)
SECRET_KEY = env.str("AFFECTMAP_SECRET_KEY", "") or folder.secret_key(DATA)

PUBLIC_URL = env.str("AFFECTMAP_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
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
    "template_partials",
    "jobs",
    "surveys",
    "emotionspace",
    "retrieval",
    "affectmap.accounts",
]

MIDDLEWARE = [
    "affectmap.middleware.CompressText",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "affectmap.rate_limits.RateLimits",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "affectmap.middleware.RedirectWholePage",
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
    pragmas = ["journal_mode=WAL", "synchronous=FULL", "secure_delete=ON", "cache_size=-64000"]
    commands = ";".join(f"PRAGMA {pragma}" for pragma in pragmas)
    database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": commands}
DATABASES = {"default": database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TASKS = {
    "default": {
        "BACKEND": "django_tasks.backends.immediate.ImmediateBackend"
        if env.bool("AFFECTMAP_INLINE_JOBS", False)
        else "django_tasks_db.DatabaseBackend"
    }
}

# Stimuli are served by views that check who asks; MEDIA_ROOT has no URL.
MEDIA_ROOT = DATA / "media"
UPLOADS = DATA / "uploads"
CACHE = DATA / "cache"  # whatever is in it can be made again
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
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
SILENCED_SYSTEM_CHECKS = ["axes.W006"]

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {name: {"level": "ERROR"} for name in ("axes", "django.request", "waitress.queue")},
}
