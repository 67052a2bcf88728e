"""The pages around the console: login, first run, health and errors."""

import functools
import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import BaseUserCreationForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView, redirect_to_login
from django.core.exceptions import DisallowedHost
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from common.errors import Refusal
from core import changes, first_run, roles
from operations import invites

logger = logging.getLogger(__name__)

BACKEND = "django.contrib.auth.backends.ModelBackend"


def banner(request: HttpRequest) -> dict[str, str]:
    return {"banner": settings.BANNER}


def notice(request: HttpRequest, status: int, code: str, title: str, message: str) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"error": message, "code": code}, status=status)
    return render(request, "notice.html", {"title": title, "message": message}, status=status)


def for_members(view: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if roles.role_of(request.user) is None:
            if roles.follows_groups(request.user):  # signing in again renews the role, or says why not
                return redirect_to_login(request.get_full_path())
            return notice(request, 403, "FORBIDDEN", "No role yet", "Ask an admin to give you a role.")
        return view(request, *args, **kwargs)

    return guarded


@require_safe
@never_cache
@for_members
def console(request: HttpRequest) -> HttpResponse:
    bootstrap = {
        "base": settings.BASE_PATH,
        "csrf_token": get_token(request),
        "banner": settings.BANNER,
        "version": settings.VERSION,
        "me": {"username": request.user.get_username(), "role": roles.role_of(request.user)},
    }
    return render(request, "console.html", {"bootstrap": bootstrap})


class Login(LoginView):
    template_name = "login.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if first_run.is_pending() and not settings.OIDC:
            message = "No admin exists yet. Open the link that `commander serve` printed when it started."
            return notice(request, 200, "FIRST_RUN", "Almost ready", message)
        return super().get(request, *args, **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not settings.HAS_PASSWORDS:
            return notice(request, 403, "FORBIDDEN", "Passwords are off", "Use single sign-on instead.")
        return super().post(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        ways = {
            "provider_name": settings.OIDC and settings.OIDC.name,
            "has_passwords": settings.HAS_PASSWORDS,
        }
        return super().get_context_data(**kwargs, **ways)


@require_safe
@never_cache
def login_status(request: HttpRequest) -> HttpResponse:
    """Who is logged in, and the CSRF token. Each login replaces the token that older pages hold."""
    return JsonResponse({"username": request.user.get_username(), "csrf_token": get_token(request)})


class Logout(LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        changes.announce(changes.ACCESS)
        response.set_cookie("commander_logged_out", "1", max_age=60, samesite="Lax")  # for logged-out.js
        return response


def admin_login(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated and not request.user.is_staff:
        return notice(request, 403, "FORBIDDEN", "Admins only", "Your role does not include the admin site.")
    return redirect_to_login(request.GET.get("next") or reverse("admin:index"))


@never_cache
def setup(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token", "")
    form: BaseUserCreationForm[User] = BaseUserCreationForm(request.POST or None)
    try:
        first_run.check_token(token)
        if form.is_valid():
            admin = first_run.create_admin(token=token, user=form.save(commit=False))
            login(request, admin, backend=BACKEND)
            return redirect("console")
    except Refusal as refusal:
        return notice(request, refusal.status, refusal.code, "This link does not work", str(refusal))
    return render(request, "setup.html", {"form": form, "token": token, "home": settings.HOME})


@never_cache
def invite(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token", "")
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    try:
        offer = invites.find(token)
        if form.is_valid():
            login(request, invites.accept(token=token, user=form.save(commit=False)), backend=BACKEND)
            return redirect("console")
    except Refusal as refusal:
        return notice(request, refusal.status, refusal.code, "This link does not work", str(refusal))
    return render(request, "invite.html", {"form": form, "invite": offer})


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"error": "The database does not answer.", "code": "DATABASE_DOWN"}, status=503)
    return JsonResponse({"status": "ok"})


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    return render(request, "locked_out.html", {"minutes": minutes}, status=429)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if request.path == reverse("login") and request.user.is_authenticated:
        # Another tab has logged in since this form was drawn.
        if request.POST.get("username") == request.user.get_username():
            return redirect(Login(request=request).get_success_url())
        return redirect_to_login(Login(request=request).get_success_url())
    message = f"{reason} Reload the page and try again. Behind a proxy, set COMMANDER_PUBLIC_URL."
    return notice(request, 403, "FORBIDDEN", "The form was refused", message)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request could not be read."
    if isinstance(exception, DisallowedHost):
        message = "Commander does not know this host name. Set COMMANDER_PUBLIC_URL to this address."
        logger.warning("Refused a request for %.200r. %s", request.headers.get("Host"), message)
    return notice(request, 400, "INVALID", "Bad request", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return notice(request, 403, "FORBIDDEN", "Not allowed", "Your role does not allow this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    hint = " Routes have no trailing slash." if request.path.endswith("/") else ""
    return notice(request, 404, "NOT_FOUND", "Not found", f"Nothing is here.{hint}")


def server_error(request: HttpRequest) -> HttpResponse:
    return notice(request, 500, "SERVER_ERROR", "Something broke", "Commander failed. Its log has the cause.")
