"""Tags and filters for the links, sentences and numbers of the pages."""

import math
import re
from collections.abc import Sequence

from django import template
from django.urls import reverse
from django.utils.html import format_html

from jobs import errors

register = template.Library()


@register.simple_tag(takes_context=True)
def section_link(context: template.RequestContext, name: str, label: str) -> str:
    url = reverse(name, args=[context["study"].ref])
    is_here = url == re.sub(r"\d+/$", "", context.request.path)  # a section's numbered pages belong to it
    return format_html('<a href="{}"{}>{}</a>', url, " aria-current=page" * is_here, label)


@register.filter
def without_options(message: object) -> str:
    """A message names its command-line option in brackets, which is no use on a page."""
    return re.sub(r" \(--[^)]*\)", "", str(message))


@register.filter
def counted(number: int | None, noun: str) -> str:
    return errors.counted(number or 0, noun)


@register.filter
def fixed(number: float | None, places: int = 2) -> str:
    """A number with a true minus sign and no negative zero, or a dash for none."""
    if number is None or not math.isfinite(number):
        return "–"
    return f"{number:z,.{places}f}".replace("-", "−")


@register.filter
def interval(values: Sequence[float]) -> str:
    """The last two values as the ends of an interval, or nothing if it has none."""
    low, high = values[-2:]
    return "" if math.isnan(low + high) else f"[{fixed(low)}, {fixed(high)}]"


@register.filter
def probability(p: float) -> str:
    return "< 0.001" if p < 0.001 else fixed(p, 3)


@register.filter
def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


@register.filter
def percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.0%}"


@register.filter
def dashed(scale: str) -> str:
    return scale.replace("|", "–")


@register.filter
def lower_first(label: str) -> str:
    """A label inside a sentence; an abbreviation keeps its capitals."""
    return label[0].lower() + label[1:] if label[1:2].islower() else label
