from django.apps import AppConfig
from django.contrib.admin import apps as admin
from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed


class AccessConfig(AppConfig):
    name = "access"
    verbose_name = "Accounts"

    def ready(self) -> None:
        from access import tracked
        from access.accounts import actions
        from audit import states

        states.register(tracked.ACCOUNTS)
        states.register(tracked.TOKENS)
        user_logged_in.connect(actions.log_sign_in)
        user_logged_out.connect(actions.log_sign_out)
        user_login_failed.connect(actions.log_failed_sign_in)


class AdminConfig(admin.AdminConfig):
    default = False
    default_site = "access.pages.admin_site.AdminSite"
