"""Answers with a file that anyone may have written, so that it can do nothing in a browser."""

import re
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import AnyAcceptHeader, Guarded
from core.api.policies import Entitled

POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; font-src data:; "
    "media-src 'self' data:; sandbox"
)
# 'self' would let a page call Commander's own routes as images or prefetches. A browser obeys both policies.
POLICY_FOR_PAGES = POLICY.replace("'self' ", "").removesuffix("; sandbox")
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "no-referrer",
    "X-Frame-Options": "SAMEORIGIN",
    "X-DNS-Prefetch-Control": "off",
    "Connection-Allowlist": "()",  # or Chromium connects to a frame's host before it refuses the frame
}
MAX_FILENAME = 120


class OperatesOrRejoins(BasePermission):
    message = Entitled.message
    least_entitlement = roles.OPERATE  # for the schema

    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.has_perm(roles.OPERATE) or request.user.has_perm(roles.REJOIN)


class InertView(Guarded):
    """Its refusals carry the same headers as its files."""

    content_negotiation_class = AnyAcceptHeader

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        response = super().finalize_response(request, response, *args, **kwargs)
        is_page = "text/html" in request.headers.get("Accept", "")
        response["Content-Security-Policy"] = f"{POLICY}, {POLICY_FOR_PAGES}" if is_page else POLICY
        for name, value in HEADERS.items():
            response[name] = value
        return response


def file_response(content: bytes, media_type: str, filename: str, *, download: bool = False) -> HttpResponse:
    safe_name = re.sub(r"[^\w.()+ -]", "_", filename)[-MAX_FILENAME:]
    return HttpResponse(
        content,
        content_type=f"{media_type}; charset=utf-8" if media_type.startswith("text/") else media_type,
        headers={"Content-Disposition": content_disposition_header(download, safe_name)},
    )
