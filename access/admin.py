"""Accounts in Django's admin. Nothing else of consequence is registered there."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest

from access.accounts import actions
from access.models import Account
from access.pages.decorators import person
from access.roles import Role

admin.site.unregister(Group)


class AccountForm(forms.ModelForm[Account]):
    roles = forms.MultipleChoiceField(choices=Role.choices, widget=forms.CheckboxSelectMultiple)
    new_password = forms.CharField(
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[validate_password],
        help_text="For a person. Leave it empty to keep the present one.",
    )

    class Meta:
        model = Account
        fields = ["username", "email", "roles", "new_password", "is_active", "owner", "identity", "is_demo"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        super().clean()
        roles = data.get("roles", [])
        if data.get("new_password") and Role.AGENT in roles:
            self.add_error("new_password", "An agent uses tokens, and has no password.")
        steps_down = self.instance.is_staff and not (Role.ADMIN in roles and data.get("is_active"))
        if steps_down and not any(other.is_staff for other in Account.objects.exclude(pk=self.instance.pk)):
            self.add_error(None, "This is the last administrator. Make another one first.")
        return data


@admin.register(Account)
class AccountAdmin(admin.ModelAdmin[Account]):
    form = AccountForm
    list_display = ["username", "role_names", "owner", "is_active", "last_login"]
    list_select_related = ["owner"]
    search_fields = ["username", "email"]
    ordering = ["username"]

    @admin.display(description="roles")
    def role_names(self, account: Account) -> str:
        return ", ".join(account.roles)

    def get_readonly_fields(self, request: HttpRequest, obj: Account | None = None) -> list[str]:
        # The audit log knows its actors by name.
        return ["username"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Account | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Account, form: AccountForm, change: bool) -> None:
        actions.save_account(obj, actor=person(request))
        if password := form.cleaned_data["new_password"]:
            actions.set_password(obj, password, actor=person(request))
