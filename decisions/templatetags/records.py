from django import template

from decisions.records.reasons import which_items

register = template.Library()
register.filter(which_items)
