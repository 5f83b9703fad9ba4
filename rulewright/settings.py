"""Django's settings. docs/operating.md lists the environment variables behind them."""

from pathlib import Path

import django_stubs_ext
import environ
from django.utils.csp import CSP

from rulewright import environment

django_stubs_ext.monkeypatch()

_package = Path(__file__).resolve().parent
# Where templates/, static/ and examples/ lie: inside this package when it is installed, and beside it in a checkout.
BASE_DIR = _package if (_package / "templates").is_dir() else _package.parent
EXAMPLES_DIR = BASE_DIR / "examples"
DATA_DIR = environment.data_folder()
SECRET_KEY = environment.secret_key(DATA_DIR)
DATABASES = {"default": environment.database(DATA_DIR)}
RATE_LIMIT = environment.number("RULEWRIGHT_RATE_LIMIT", "calls a second", "1000")
RETENTION_DAYS = environment.number("RULEWRIGHT_RETENTION_DAYS", "days", "off", most=36_500)
SOLVERS = environment.number("RULEWRIGHT_SOLVERS", "jobs", "4", most=64, may_be_off=False)
SELECTOR_MODEL = environment.selector_model()
WEBHOOK_NETWORKS = environment.webhook_networks()
MAILERS, DEFAULT_FROM_EMAIL = environment.mail()
# Having no mailer is a choice, not a fault.
SILENCED_SYSTEM_CHECKS = ["mail.W001"]

_site = environment.site()
SITE_URL = _site.geturl()
ALLOWED_HOSTS = [_site.hostname, "localhost", "127.0.0.1", "[::1]", *environ.Env().list("RULEWRIGHT_HOSTS", default=[])]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _site.scheme == "https"
SECURE_SSL_HOST = _site.netloc
# Sent only over HTTPS.
SECURE_HSTS_SECONDS = 365 * 24 * 3600
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
PROXIES = environment.proxies()
OIDC = environment.single_sign_on()
SESSION_COOKIE_NAME = "rulewright_session"
CSRF_FAILURE_VIEW = "rulewright.views.stale_form"

INSTALLED_APPS = [
    "rulewright",
    "rights",
    "toolbox",
    "optimizer",
    "decisions",
    "approvals",
    "django.contrib.auth",
    "access",
    "audit",
    "access.apps.AdminConfig",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "rulewright.operating.instrumentation.name_route",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "access.pages.middleware.bound_uploads",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "rulewright.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["access.templatetags.access", "decisions.templatetags.tables", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.csp",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "rulewright.views.navigation",
            ],
        },
    }
]
FORM_RENDERER = "access.pages.forms.FormRenderer"
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}
# A spreadsheet's preview has four fields for each column.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
# The ceiling for any body. Most routes have a far lower limit of their own.
DATA_UPLOAD_MAX_MEMORY_SIZE = 128 * 1024 * 1024

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
# Served from where they were installed, so there is no step that collects them.
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "access.Account"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"

TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["access.rest.policies.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["access.rest.policies.HasPermission"],
    "DEFAULT_THROTTLE_CLASSES": ["access.rest.policies.TokenRateThrottle"],
    "DEFAULT_PAGINATION_CLASS": "access.rest.pagination.KeysetPagination",
    "DEFAULT_PARSER_CLASSES": ["access.rest.formats.DecimalJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["access.rest.formats.DecimalJSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "access.rest.formats.IgnoreClientNegotiation",
    "DEFAULT_SCHEMA_CLASS": "access.rest.schema.AutoSchema",
    "EXCEPTION_HANDLER": "access.rest.exceptions.exception_handler",
}
SPECTACULAR_SETTINGS = {"OAS_VERSION": "3.1.0"}

CELERY_BROKER_URL = environment.broker(DATA_DIR)
if CELERY_BROKER_URL.startswith("redis"):
    # Or a Redis that has vanished without closing its connections would hold the sweep and the workers for good.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}
else:
    # kombu leaves a failed channel's connection to the garbage collector, so a full disk would drain a bounded pool.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_overflow": -1}
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# Left unset, Celery warns of it at each loss of the broker.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

_log = environment.log_format()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"redacting": {"()": "rulewright.operating.logs.RedactingFilter"}},
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(name)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        },
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": _log, "filters": ["redacting"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # A line for each request is for machines to collect. A person at a terminal wants only what went wrong.
        "rulewright.requests": {"level": "INFO" if _log == "json" else "WARNING"},
    },
}
