"""Django's admin, behind the same check as every other page."""

from django.contrib import admin
from django.http import HttpRequest

from access.authorization import Permission, authorize
from access.pages.decorators import person
from access.refusals import Forbidden


class AdminSite(admin.AdminSite):
    site_header = site_title = "Rulewright"
    index_title = "Administration"

    def has_permission(self, request: HttpRequest) -> bool:
        try:
            authorize(person(request), Permission.MANAGE_SETTINGS)
        except Forbidden:
            return False
        return True
