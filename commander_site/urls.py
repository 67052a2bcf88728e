"""Every page and route. Each app's `urls.py` is included under /api/."""

from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from commander_site import own_password, pages, sign_on_pages
from scorecards.urls import admin_pages as scorecard_pages

api_reference = SpectacularSwaggerSplitView.as_view(url_name="schema", template_name="api_reference.html")

api: list[URLPattern | URLResolver] = [
    path("", include("core.urls")),
    path("", include("vault.urls")),
    path("", include("personas.urls")),
    path("", include("personas.governance.urls")),
    path("", include("mcp.urls")),
    path("", include("sessions_app.urls")),
    path("", include("inbox.urls")),
    path("", include("review.urls")),
    path("", include("landing.urls")),
    path("", include("accounts_app.urls")),
    path("", include("automation.urls")),
    path("", include("starters.urls")),
    path("", include("automation.budgets.urls")),
    path("", include("workflows.urls")),
    path("", include("scorecards.urls")),
    path("", include("evaluations.urls")),
    path("", include("hosts.urls")),
    path("", include("hosts.pools.urls")),
    path("", include("usage.urls")),
    path("", include("artifacts.urls")),
    path("", include("prompts.urls")),
    path("", include("transcripts.urls")),
    path("", include("people.urls")),
    path("", include("operations.urls")),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs", pages.for_members(api_reference), name="api-docs"),
]

admin.site.index_title = "Admin"

urlpatterns = [
    path("healthz", pages.health),
    path("login", pages.Login.as_view(), name="login"),
    path("login/status", pages.login_status),
    path("login/sso", sign_on_pages.begin, name="sign-on"),
    path("login/sso/callback", sign_on_pages.callback),
    path("login/link", sign_on_pages.link),
    path("logout", pages.Logout.as_view(), name="logout"),
    path("setup", pages.setup, name="setup"),
    path("invite", pages.invite, name="invite"),
    path("api/", include(api)),
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/login/", pages.admin_login),
    path("admin/logout/", pages.Logout.as_view()),
    path("admin/password_change/", admin.site.admin_view(own_password.page)),
    path("admin/personas/persona/<slug:persona_id>/scorecard/", include(scorecard_pages)),
    path("admin/", admin.site.urls),
    path("", pages.console, name="console"),
    re_path(r"^(?!api/|static/|favicon\.ico$)", pages.console),
]

handler400 = pages.bad_request
handler403 = pages.forbidden
handler404 = pages.not_found
handler500 = pages.server_error
