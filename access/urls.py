from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from access.views import accounts, log

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="access/sign_in.html"), name="login"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("account/", accounts.account, name="account"),
    path("tokens/", accounts.tokens, name="tokens"),
    path("tokens/<int:id>/revoke/", accounts.revoke, name="revoke-token"),
    path("audit/export", log.export, name="audit-export"),
    path("audit/", log.entries, name="audit"),
]
