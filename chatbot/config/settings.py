"""The one settings file. Everything that differs between installations is in the environment."""

from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext_lazy as _
from platformdirs import user_data_path

from chatbot.config.secret import kept_secret_key

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent.parent
# The wheel carries `templates` and `static` inside the package; a checkout has them beside it.
INSTALLED = (PACKAGE_DIR / "static").is_dir()
ASSETS_DIR = PACKAGE_DIR if INSTALLED else PACKAGE_DIR.parent

DATA_DIR = (
    Path(
        env.str("CHATBOT_DATA_DIR", "")
        or (user_data_path("contextmode") if INSTALLED else ASSETS_DIR / "data")
    )
    .expanduser()
    .resolve()
)
try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = env.str("CHATBOT_SECRET_KEY", "") or kept_secret_key(DATA_DIR)
except OSError as error:
    raise ImproperlyConfigured(f"Cannot use the data folder (CHATBOT_DATA_DIR): {error}") from error

DEBUG = env.bool("CHATBOT_DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("CHATBOT_ALLOWED_HOSTS", default=[])]
CSRF_TRUSTED_ORIGINS = env.list("CHATBOT_TRUSTED_ORIGINS", default=[])
# An imported transcript is the largest request.
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20

INSTALLED_APPS = [
    "chatbot.config",
    "chatbot.web",
    "chatbot.console",
    "chatbot.api",
    "chatbot.evaluation",
    "chatbot.demo",
    "chatbot.conversations",
    "chatbot.assistant",
    "chatbot.knowledge",
    "chatbot.llm",
    "chatbot.shop",
    "contextmode",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "simple_history",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "chatbot.config.urls"
ASGI_APPLICATION = "chatbot.config.asgi.application"
LOGIN_URL = "admin:login"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# Storage

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "db.sqlite3"}
    }
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["CONN_MAX_AGE"] = None
    DATABASES["default"]["OPTIONS"] = {
        # Without IMMEDIATE, a transaction that reads and then writes fails instead of waiting.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON"
        ),
    }
else:
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 2, "max_size": 20}

REDIS_URL = CELERY_BROKER_URL = env.str("REDIS_URL", "")
CELERY_TASK_ACKS_LATE = CELERY_TASK_IGNORE_RESULT = True
CELERY_BEAT_SCHEDULE = {
    "upkeep": {"task": "contextmode.keep_up", "schedule": 60, "options": {"expires": 60}}
}

MEDIA_ROOT = DATA_DIR / "uploads"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True

# Language

LANGUAGE_CODE = env.str("CHATBOT_LANGUAGE", "en")
LANGUAGES = [("en", _("English")), ("zh-hans", _("Simplified Chinese"))]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = "UTC"

# Models

OPENAI_BASE_URL = env.str("OPENAI_BASE_URL", "")
OPENAI_API_KEY = env.str("OPENAI_API_KEY", "")
CHATBOT_MODEL = env.str("CHATBOT_MODEL", "")
CHATBOT_HELPER_MODEL = env.str("CHATBOT_HELPER_MODEL", "") or CHATBOT_MODEL
CHATBOT_EMBEDDING_MODEL = env.str("CHATBOT_EMBEDDING_MODEL", "")
CHATBOT_VISION_MODEL = env.str("CHATBOT_VISION_MODEL", "")
CHATBOT_MODEL_TIMEOUT = env.float("CHATBOT_MODEL_TIMEOUT", 20)
CHATBOT_MODEL_DEADLINE = env.float("CHATBOT_MODEL_DEADLINE", 120)
CHATBOT_MODEL_EXTRA_BODY = env.json("CHATBOT_MODEL_EXTRA_BODY", default={})
CHATBOT_FACTS_LAST = env.bool("CHATBOT_FACTS_LAST", False)

# Replies that one process writes at once, and how many more may wait for a place.
CHATBOT_REPLIES_AT_ONCE = env.int("CHATBOT_REPLIES_AT_ONCE", 200)
CHATBOT_REPLY_QUEUE = env.int("CHATBOT_REPLY_QUEUE", 800)

CHATBOT_RATE_LIMITS = env.bool("CHATBOT_RATE_LIMITS", True)
CHATBOT_LOG_PROMPTS = env.bool("CHATBOT_LOG_PROMPTS", False)
CHATBOT_WEBHOOK_URL = CHATBOT_IDENTITY_SECRET = ""

CONTEXTMODE_SURROUNDINGS = "chatbot.conversations.surroundings.shop_surroundings"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
