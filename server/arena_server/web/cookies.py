"""The site's two cookies, and the CSRF token that follows from either."""

import hashlib
import re

from starlette.requests import Request
from starlette.responses import Response

SESSION = "arena_session"
BEFORE_SIGN_IN = "arena_sign_in"
"""A random value, from which the sign-in form takes its CSRF token."""


def read(request: Request, cookie: str) -> str:
    """Empty if it is missing, or is nothing that the site could have set."""
    value = request.cookies.get(_name(request, cookie), "")
    return value if re.fullmatch("[a-z0-9_]{32,64}", value) else ""


def write(request: Request, response: Response, cookie: str, value: str, age_s: int | None) -> None:
    secure = request.url.scheme == "https"
    name = _name(request, cookie)
    response.set_cookie(name, value, age_s, secure=secure, httponly=True, samesite="lax")


def csrf_token(cookie_value: str) -> str:
    """Another site can't read the cookie, so it can't make this. Nor does this give the cookie."""
    return hashlib.sha256(f"csrf:{cookie_value}".encode()).hexdigest()


def _name(request: Request, cookie: str) -> str:
    # Browsers let no other host of the same domain set a cookie that has this prefix.
    return f"__Host-{cookie}" if request.url.scheme == "https" else cookie
