from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class AccessConfig(AppConfig):
    name = "access"
    verbose_name = "Accounts"

    def ready(self) -> None:
        from access.actions import log_sign_in

        user_logged_in.connect(log_sign_in)
