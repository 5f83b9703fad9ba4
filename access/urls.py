from django.contrib.auth.views import LogoutView
from django.urls import path

from access.accounts import views as accounts
from access.audit_log import views as log
from access.sign_in import views as sign_in

urlpatterns = [
    path("sign-in/", sign_in.SignIn.as_view(), name="login"),
    path("sign-in/provider", sign_in.to_provider, name="to-provider"),
    path("sign-in/callback", sign_in.from_provider, name="from-provider"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("account/", accounts.account, name="account"),
    path("sign-ons/", sign_in.refused, name="refused-sign-ons"),
    path("sign-ons/<int:id>/", sign_in.link, name="link-sign-on"),
    path("tokens/", accounts.tokens, name="tokens"),
    path("tokens/<int:id>/revoke/", accounts.revoke, name="revoke-token"),
    path("audit/export", log.export, name="audit-export"),
    path("audit/<int:id>/", log.entry, name="audit-entry"),
    path("audit/", log.entries, name="audit"),
]
