"""Reading the settings that an operator can change. Each bad one stops start-up with a line that names it."""

import ipaddress
import os
import secrets
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parseaddr
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

MIN_SECRET_KEY = 32
# The embedded database and broker, in the data folder.
DATABASE_FILE, BROKER_FILE = "rulewright.sqlite3", "broker.sqlite3"


@contextmanager
def _in_data_folder(task: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ImproperlyConfigured(f"RULEWRIGHT_DATA: cannot {task}: {error.strerror}.") from None


def data_folder() -> Path:
    folder = Path(os.environ.get("RULEWRIGHT_DATA") or platformdirs.user_data_dir("rulewright")).expanduser().resolve()
    with _in_data_folder(f"use the folder {folder}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def selector_model() -> Path | None:
    """It is looked into at first use, since a missing model must not stop decisions."""
    folder = os.environ.get("RULEWRIGHT_SELECTOR_MODEL")
    return Path(folder).expanduser().resolve() if folder else None


def secret_key(folder: Path) -> str:
    if key := os.environ.get("RULEWRIGHT_SECRET_KEY"):
        if len(key) < MIN_SECRET_KEY:
            raise ImproperlyConfigured(f"RULEWRIGHT_SECRET_KEY must have at least {MIN_SECRET_KEY} characters.")
        return key
    path = folder / "secret-key"
    with _in_data_folder(f"keep the secret key in {folder}"):
        if not path.exists():
            # Linked into place whole, so that processes which start together all read one key.
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                print(secrets.token_urlsafe(50), file=draft, flush=True)
                path.hardlink_to(draft.name)
        return path.read_text().strip()


def replace_secret_key(folder: Path, key: str) -> None:
    draft = folder / "secret-key.new"
    with _in_data_folder(f"keep the secret key in {folder}"):
        draft.touch(mode=0o600)
        with draft.open("w") as file:
            print(key, file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(folder / "secret-key")


def _address(name: str, schemes: tuple[str, ...], example: str) -> SplitResult | None:
    if not (text := os.environ.get(name)):
        return None
    with suppress(ValueError):
        parts = urlsplit(text)
        if parts.scheme in schemes and parts.port != 0:
            return parts
    # The value may hold a password, so it is not repeated.
    raise ImproperlyConfigured(f"{name} must look like {example}.")


def database(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(folder / DATABASE_FILE)}
    if _address("DATABASE_URL", ("postgres", "postgresql", "sqlite"), "postgres://USER:PASSWORD@HOST:5432/NAME"):
        config = environ.Env.db_url_config(os.environ["DATABASE_URL"])
    if config["NAME"] in ("", ":memory:"):
        raise ImproperlyConfigured("DATABASE_URL must end in the name of a database.")
    if config["ENGINE"].endswith("sqlite3"):
        # IMMEDIATE makes writers queue instead of failing midway; FULL puts a commit on the disk before it returns.
        # Erasure needs secure_delete, which overwrites what is deleted.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
        options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": pragmas}
        return config | {"OPTIONS": options, "CONN_MAX_AGE": None}
    # By default the pool tries again ever more rarely, and would stay empty for minutes after a long outage.
    # Django's 10 threads and the 6 slow ones may keep theirs for long, which leaves 4 for the quick calls to share.
    pool = {"min_size": 1, "max_size": 20, "timeout": 5, "reconnect_timeout": 1}
    # The last three notice a server that has vanished without closing its connections.
    limits = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10, "keepalives_interval": 5}
    return config | {"ENGINE": "rulewright.postgresql", "OPTIONS": {"pool": pool, **limits} | config.get("OPTIONS", {})}


def broker(folder: Path) -> str:
    redis = _address("REDIS_URL", ("redis", "rediss"), "redis://HOST:6379/0")
    if not redis:
        return f"sqla+sqlite:///{folder / BROKER_FILE}"
    return (_verified(redis) if redis.scheme == "rediss" else redis).geturl()


def _verified(redis: SplitResult) -> SplitResult:
    """kombu checks no certificate unless it is told to. In the address, that holds for every connection."""
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(redis.query))
    if options["ssl_cert_reqs"] not in ("required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE"):
        raise ImproperlyConfigured("REDIS_URL: ssl_cert_reqs must be `required` or `none`.")
    options.setdefault("ssl_check_hostname", "false" if options["ssl_cert_reqs"] in ("none", "CERT_NONE") else "true")
    if authority := options.get("ssl_ca_certs"):
        try:
            ssl.create_default_context(cafile=authority)
        except OSError:
            raise ImproperlyConfigured(f"REDIS_URL: ssl_ca_certs: {authority} is no file of certificates.") from None
    return redis._replace(query=urlencode(options))


def site() -> SplitResult:
    """Where people and agents reach this server."""
    example = "https://rules.example.com, with no path"
    parts = _address("RULEWRIGHT_URL", ("http", "https"), example) or urlsplit("http://127.0.0.1:8000")
    if not parts.hostname or parts.path.strip("/") or parts.query or parts.username:
        raise ImproperlyConfigured(f"RULEWRIGHT_URL must look like {example}.")
    return parts._replace(path="", fragment="")


def number(name: str, unit: str, default: str, most: int = 10**9, *, may_be_off: bool = True) -> int | None:
    """A whole number above 0, or None for `off`."""
    text = os.environ.get(name, "").strip().lower() or default
    if text == "off" and may_be_off:
        return None
    if not text.isdecimal() or not 0 < float(text) <= most:
        off = "`off` or " if may_be_off else ""
        raise ImproperlyConfigured(f"{name} must be {off}a number of {unit} from 1 to {most:,}, not `{text}`.")
    return int(text)


def mail() -> tuple[dict[str, Any], str]:
    """Django's `MAILERS`, which is empty where mail is not set up, and the sender."""
    example = "smtp+tls://USER:PASSWORD@HOST:587?from=rules@example.com (or smtp+ssl, or smtp)"
    if not (parts := _address("RULEWRIGHT_MAIL_URL", ("smtp", "smtp+tls", "smtp+ssl"), example)):
        return {}, ""
    key, _, sender = unquote(parts.query).partition("=")
    name, _, domain = parseaddr(sender)[1].partition("@")
    if not (parts.hostname and key == "from" and name and domain and sender.isprintable()) or "=" in domain:
        raise ImproperlyConfigured(f"RULEWRIGHT_MAIL_URL must look like {example}.")
    options = {
        "host": parts.hostname,
        "port": parts.port,
        "username": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
        # A password never travels in the clear.
        "use_tls": parts.scheme == "smtp+tls" or (parts.scheme == "smtp" and bool(parts.password)),
        "use_ssl": parts.scheme == "smtp+ssl",
        "timeout": 10,
    }
    return {"default": {"BACKEND": "django.core.mail.backends.smtp.EmailBackend", "OPTIONS": options}}, sender


def webhook_networks() -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    """The networks that webhooks may reach though they are not public."""
    words = os.environ.get("RULEWRIGHT_WEBHOOK_NETWORKS", "").replace(",", " ").split()
    try:
        return [ipaddress.ip_network(word) for word in words]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"RULEWRIGHT_WEBHOOK_NETWORKS must look like 10.1.0.0/16,127.0.0.1: {error}."
        ) from None


def single_sign_on() -> dict[str, str]:
    """The OpenID Connect client, as Authlib takes it. Empty if there is none."""
    issuer = _address("RULEWRIGHT_OIDC_ISSUER", ("http", "https"), "https://accounts.example.com")
    client = {name: os.environ.get(f"RULEWRIGHT_OIDC_{name.upper()}", "") for name in ("client_id", "client_secret")}
    if not issuer and not any(client.values()):
        return {}
    if not issuer or not all(client.values()):
        raise ImproperlyConfigured("Set all of RULEWRIGHT_OIDC_ISSUER, _CLIENT_ID and _CLIENT_SECRET, or none.")
    if issuer.scheme == "http" and issuer.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured("RULEWRIGHT_OIDC_ISSUER must begin with https.")
    return client | {"server_metadata_url": f"{issuer.geturl().rstrip('/')}/.well-known/openid-configuration"}


def proxies() -> list[str]:
    """Whose X-Forwarded-For is believed."""
    networks = environ.Env().list("RULEWRIGHT_PROXIES", default=["127.0.0.1", "::1"])
    try:
        return [str(ipaddress.ip_network(each.strip(), strict=False)) for each in networks]
    except ValueError as error:
        raise ImproperlyConfigured(f"RULEWRIGHT_PROXIES must list addresses or networks: {error}.") from None


def log_format() -> str:
    if (name := os.environ.get("RULEWRIGHT_LOG", "").strip().lower() or "plain") not in ("plain", "json"):
        raise ImproperlyConfigured(f"RULEWRIGHT_LOG must be `plain` or `json`, not `{name}`.")
    return name
