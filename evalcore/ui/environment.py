"""Where the server runs, and what its operator has set."""

from __future__ import annotations

import ipaddress
import math
import os

from evalcore.phrases import quoted
from evalcore.study.notes import InputError


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def number_in(variable: str, *, zero: bool = False) -> float | None:
    """A positive number, or 0 if `zero` allows it. None if the variable is not set."""
    if not (given := os.environ.get(variable)):
        return None
    try:
        number = float(given)
    except ValueError:
        number = math.nan
    if not (0 < number < math.inf or (zero and number == 0)):
        least = "of 0 or more" if zero else "above 0"
        raise InputError(f"{variable} cannot be {quoted(given)}. Set it to a number {least}.", code="bad-variable")
    return number
