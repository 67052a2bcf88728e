"""Django's settings, from the environment. docs/reference/configuration.md lists the variables."""

import ipaddress
import os
import re
import warnings
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured

from commander_site import APPS_ROOT, __version__
from commander_site.database import database_settings
from common import home
from people.sign_on import config as sign_on

django_stubs_ext.monkeypatch()

VERSION = __version__
PACKAGE_ROOT = Path(__file__).resolve().parents[1]
FIXTURES = APPS_ROOT / "fixtures"
BANNER = os.environ.get("COMMANDER_BANNER", "")

_prompt_cap = os.environ.get("PERSONA_MAX_PROMPT_BYTES") or "65536"
if not _prompt_cap.isdecimal():
    raise ImproperlyConfigured(f"PERSONA_MAX_PROMPT_BYTES is {_prompt_cap!r}. Give a number of bytes.")
PERSONA_MAX_PROMPT_BYTES = int(_prompt_cap)

_mirror_cap = os.environ.get("COMMANDER_MIRROR_MAX_GB") or "20"
if not _mirror_cap.replace(".", "", 1).isdecimal():
    raise ImproperlyConfigured(f"COMMANDER_MIRROR_MAX_GB is {_mirror_cap!r}. Give a number, such as 50.")
MIRROR_MAX_BYTES = int(float(_mirror_cap) * (1 << 30))

try:
    HOME = home.private_folder(home.locate())
    SECRET_KEY = home.stored_secret(HOME / "secret.key")
except OSError as error:
    raise ImproperlyConfigured(
        f"The home folder cannot be used: {error}. Set COMMANDER_HOME to a folder of your own."
    ) from error
if len(SECRET_KEY) < 50:  # Django's own floor; ours has 64
    raise ImproperlyConfigured(f"{HOME / 'secret.key'} is damaged. Delete it; everyone will log in again.")

DATABASES = {"default": database_settings(os.environ.get("DATABASE_URL", ""), HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Where browsers reach Commander, when that is through a proxy.
PUBLIC_URL = os.environ.get("COMMANDER_PUBLIC_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname):
    raise ImproperlyConfigured(
        f"COMMANDER_PUBLIC_URL is {PUBLIC_URL!r}. Give a whole address, such as https://example.com/commander."
    )
try:
    _proxies = os.environ.get("COMMANDER_TRUSTED_PROXIES", "").replace(",", " ").split()
    TRUSTED_PROXIES = [ipaddress.ip_network(proxy, strict=False) for proxy in _proxies]
except ValueError as error:
    raise ImproperlyConfigured(
        f"COMMANDER_TRUSTED_PROXIES is not a list of addresses, such as 10.0.0.5, 172.18.0.0/16: {error}."
    ) from None
BASE_PATH = _public.path
FORCE_SCRIPT_NAME = BASE_PATH or None
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
_usual_port = ":443" if _public.scheme == "https" else ":80"
CSRF_TRUSTED_ORIGINS = (
    [f"{_public.scheme}://{_public.netloc.lower().removesuffix(_usual_port)}"] if PUBLIC_URL else []
)
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    # Commands and monitors on this machine call the server directly.
    SECURE_REDIRECT_EXEMPT = [f"^{re.escape(BASE_PATH[1:])}/?(api/|healthz$)"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    # HSTS for subdomains, and preloading it, are for the domain's owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Cookies ignore ports, so the usual names would clash with any Django project that an agent runs.
SESSION_COOKIE_NAME = f"commander_session_{home.fingerprint(HOME)}"
CSRF_COOKIE_NAME = f"commander_csrf_{home.fingerprint(HOME)}"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = BASE_PATH or "/"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "commander_site.pages.csrf_failure"

INSTALLED_APPS = [
    "commander_site.app_configs.CommanderConfig",  # first, since its templates and commands replace others'
    "unfold.apps.BasicAppConfig",
    "commander_site.app_configs.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "knox",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "core",
    "vault",
    "personas",
    "personas.governance",
    "mcp",
    "transcripts",
    "usage",
    "artifacts",
    "prompts",
    "forges",
    "worktrees",
    "sessions_app",
    "inbox",
    "review",
    "landing",
    "accounts_app",
    "automation",
    "workflows",
    "evaluations",
    "starters",
    "scorecards",
    "automation.budgets",
    "automation.delegation",
    "hosts",
    "hosts.pools",
    "people",
    "operations",
]

OIDC = sign_on.provider(os.environ)
HAS_PASSWORDS = sign_on.has_passwords(os.environ)
if OIDC:
    INSTALLED_APPS.append("people.sign_on.allauth_app.AllauthClientConfig")
    MIGRATION_MODULES = {"account": None}

MIDDLEWARE = [
    "commander_site.middleware.HooksUnderAnyHost",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    # Last, since Django runs all that is above a synchronous middleware in one visit to the request's thread.
    "commander_site.middleware.admin_script_policy",
]

ROOT_URLCONF = "commander_site.urls"
APPEND_SLASH = False
DATA_UPLOAD_MAX_MEMORY_SIZE = 25 * 1024 * 1024
USE_I18N = False
TIME_ZONE = "UTC"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "commander_site.pages.banner",
            ]
        },
    }
]

# Files are served from where the packages keep them, so there is no collectstatic step.
STATIC_URL = f"{BASE_PATH}/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0
WHITENOISE_MIMETYPES = {".webmanifest": "application/manifest+json"}
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],  # xterm.js writes its colours into <style>
        "img-src": ["'self'", "data:", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "console"
LOGOUT_REDIRECT_URL = "login"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    # Without it, the logins that were made with a password end too.
    *(["django.contrib.auth.backends.ModelBackend"] if HAS_PASSWORDS else []),
    "people.backends.PasswordlessBackend",
]
PASSWORD_RESET_TIMEOUT = 15 * 60  # of the link that `commander admit` prints
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

AXES_FAILURE_LIMIT = "commander_site.proxies.failure_limit"
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "commander_site.pages.locked_out"
AXES_CLIENT_IP_CALLABLE = "commander_site.proxies.client_address"
AXES_DISABLE_ACCESS_LOG = True  # the audit log has it
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

KNOX_TOKEN_MODEL = "knox.AuthToken"
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None, "TOKEN_PREFIX": "cmdr_"}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["core.api.policies.Entitled"],
    "DEFAULT_PARSER_CLASSES": ["core.api.policies.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "core.api.policies.Pages",
    "DEFAULT_SCHEMA_CLASS": "core.api.schema.RouteSchema",
    "EXCEPTION_HANDLER": "core.api.errors.answer_error",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Claude Commander",
    "DESCRIPTION": "Send `Authorization: Bearer <token>`. `commander token USER` makes a token.",
    "VERSION": VERSION,
    "SERVERS": [{"url": BASE_PATH or "/"}],
    "SCHEMA_PATH_PREFIX": "/api",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["core.api.policies.Member"],
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_ADD_EXPLICIT_BLANK_NULL_CHOICE": True,
    "POSTPROCESSING_HOOKS": [
        "core.api.schema.require_response_fields",
        "commander_site.examples.requests.add_to_schema",
    ],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": f"{STATIC_URL}console/icon.svg",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# The greys and the accent of console/src/styles/tokens.css.
_shades = ["50", *map(str, range(100, 1000, 100)), "950"]
_palettes = {
    "base": "#f7f7f9 #f0f0f3 #e4e4e9 #d2d3da #a4a7b0 #686b76 #565964 #34363d #24262b #131417 #0b0c0e",
    "primary": "#f4f4fe #e9e9fd #d6d7fc #bcbdfc #a3a5fb #8a8cf2 #5b5bd6 #4b4bc4 #3d3da0 #32327e #1f1f4d",
}
UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "Commander admin",
    "SITE_HEADER": "Commander",
    "SITE_URL": f"{BASE_PATH}/",
    "SITE_ICON": f"{STATIC_URL}console/icon.svg",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}console/icon.svg"}],
    "SITE_SUBHEADER": "Admin",
    "ENVIRONMENT": [BANNER, "primary"] if BANNER else None,
    "SIDEBAR": {"navigation": "commander_site.admin_site.sidebar"},
    "STYLES": [f"{STATIC_URL}admin-theme/theme.css", f"{STATIC_URL}personas/admin.css"],
    "SCRIPTS": [f"{STATIC_URL}admin-theme/{name}.js" for name in ("theme", "submitting", "drafts")],
    "COLORS": {name: dict(zip(_shades, values.split(), strict=True)) for name, values in _palettes.items()},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # its page logs one line instead
        "axes": {"level": "ERROR"},
        "twisted": {"level": "ERROR"},  # it warns of each client that breaks a protocol
    },
}
