"""The ways in that take no password: single sign-on, and the link that `commander admit` prints."""

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from commander_site.pages import notice
from common.errors import Refusal
from people import admission
from people.backends import WITHOUT_PASSWORD
from people.sign_on import flow


@require_GET
@never_cache
def begin(request: HttpRequest) -> HttpResponse:
    try:
        return HttpResponseRedirect(flow.begin(request, request.GET.get("next", "")))
    except Refusal as refusal:
        return notice(request, refusal.status, refusal.code, "Single sign-on does not work", str(refusal))


@require_GET
@never_cache
def callback(request: HttpRequest) -> HttpResponse:
    try:
        return HttpResponseRedirect(flow.finish(request))
    except Refusal as refusal:
        return notice(request, refusal.status, refusal.code, "This sign-in was refused", str(refusal))


@never_cache
def link(request: HttpRequest) -> HttpResponse:
    """Only the button logs in, so that a preview of the link does not use it up."""
    try:
        user = admission.holder_of(request.GET.get("token", ""))
    except Refusal as refusal:
        return notice(request, refusal.status, refusal.code, "This link does not work", str(refusal))
    if request.method != "POST":
        return render(request, "admitted.html", {"username": user.username})
    login(request, user, backend=WITHOUT_PASSWORD)
    return redirect("console")
