"""Talking to the OpenID Connect provider, and reading from its claims who a person is."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse

# Where Entra ID serves many organisations at one address, its issuer has this in place of the tenant.
ANY_TENANT = "{tenantid}"

logger = logging.getLogger(__name__)

type Claims = Mapping[str, Any]


def _provider() -> Any:
    # Most installations never need it, and it is slow to import.
    from authlib.integrations.django_client import OAuth

    options = {"scope": "openid email profile", "code_challenge_method": "S256", "default_timeout": 10}
    client: dict[str, Any] = {**settings.OIDC, "client_kwargs": options}
    if shared := re.match(r"(.+)/(?:common|organizations)(/v2\.0)/\.well-known/", client["server_metadata_url"]):
        client["issuer"] = f"{shared[1]}/{ANY_TENANT}{shared[2]}"
    return OAuth().register("provider", **client)


def begin(request: HttpRequest, callback: str) -> HttpResponse:
    response: HttpResponse = _provider().authorize_redirect(request, callback)
    return response


def finish(request: HttpRequest) -> "ProviderUser":
    """This checks the state, and the ID token's signature, issuer, audience, time and nonce."""
    provider = _provider()
    issuer = provider.load_server_metadata()["issuer"]

    def is_issuer(claims: Claims, value: str) -> bool:
        return bool(value == issuer.replace(ANY_TENANT, _tenant(claims) or ANY_TENANT) and ANY_TENANT not in value)

    options = {"iss": {"essential": True, "validate": is_issuer}}
    token = provider.authorize_access_token(request, claims_options=options)
    return ProviderUser(provider, token, of_any_tenant=ANY_TENANT in issuer)


def _tenant(claims: Claims) -> str:
    """The Entra ID tenant, if the issuer is that tenant's own."""
    try:
        tenant = str(UUID(str(claims.get("tid"))))
    except ValueError:
        return ""
    return tenant if tenant in urlsplit(claims["iss"]).path.split("/") else ""


def _text(claims: Claims, name: str) -> str:
    value = claims.get(name)
    return value if isinstance(value, str) and value.isprintable() else ""


@dataclass(frozen=True)
class Profile:
    """What the provider says of a person. Only a verified email says anything about whose account is theirs."""

    name: str
    email: str
    is_verified: bool


class ProviderUser:
    """Somebody whom the provider has signed in."""

    def __init__(self, provider: Any, token: Claims, *, of_any_tenant: bool) -> None:
        self._provider, self._token, self._claims = provider, token, token["userinfo"]
        self._of_any_tenant = of_any_tenant
        if not _text(self._claims, "sub"):
            raise ValueError("The ID token names no subject.")
        self.identity = f"{self._claims['iss']} {self._claims['sub']}"

    @property
    def identities(self) -> list[str]:
        """Entra ID's subject differs for each application, so an administrator can only know the object id ahead."""
        object_id = _tenant(self._claims) and _text(self._claims, "oid")
        return [self.identity, f"{self._claims['iss']} {object_id}"] if object_id else [self.identity]

    @cached_property
    def profile(self) -> Profile:
        """This may ask the provider. An email and its mark always come from the same reply."""
        claims = self._claims
        # Entra ID has no `email_verified`, and lets others set `email`. It has this if the domain's owner vouches.
        mark = claims.get("email_verified", claims.get("xms_edov"))
        if (mark is None or not _text(claims, "email")) and _text(more := self._user_info(), "email"):
            claims, mark = {**claims, **more}, more.get("email_verified")
        name = ", ".join(filter(None, (_text(claims, "name"), _text(claims, "preferred_username"))))
        # Some providers write the mark as text.
        is_verified = mark is True or mark in ("true", "1")
        # Anybody can have a tenant of their own, so no tenant's word is taken where all are let in.
        return Profile(name, _text(claims, "email"), is_verified and not self._of_any_tenant)

    def _user_info(self) -> Claims:
        """Okta keeps the mark out of the ID token. Authlib checks that this reply is about the same subject."""
        if "userinfo_endpoint" not in self._provider.load_server_metadata():
            return {}
        try:
            return dict(self._provider.userinfo(token=self._token))
        except Exception as error:
            logger.warning("The provider's UserInfo could not be used: %s", error)
            return {}
