"""What deleting a project, an account, a user or a token does to this app's rows."""

from django.contrib.auth.models import User
from django.db.models import Q

from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from core.models import Account, ApiToken, Host, Project, SignOn

DECLARATIONS: list[Declaration] = [
    Deletable("project", Project, "Its folder and its conversations stay.", roles.OPERATE),
    Deletable("account", Account, "Its stored variables go. Its config folder stays."),
    Deletable("user", User, "Their entries in the audit log stay."),
    Deletable("sign-on", SignOn, "The user stays, and an admin sets their role from now on."),
    Deletable(
        "token",
        ApiToken,
        "Whatever uses this token is refused from now on.",
        roles.WATCH,
        visible=lambda user: user.api_tokens.all(),
    ),
    Dependants(
        "core.Conversation.project", Consequence.CHANGED, "Conversations that lose their project", name=None
    ),
    Dependants(
        "core.Conversation.account", Consequence.CHANGED, "Conversations that lose their account", name=None
    ),
    Dependants(
        "core.BorrowedAccount.account",
        Consequence.BROKEN,
        "Pools' hosts, whose conversations on it can no longer be resumed",
        where=Q(host__phase=Host.Phase.READY),
        name=lambda loan: loan.host.name,
    ),
    Dependants("core.Account.owner", Consequence.BROKEN, "Private accounts"),
    Dependants("core.Profile.default_account", Consequence.CHANGED, "People who lose their default account"),
    Dependants(
        "core.Profile.user",
        Consequence.DELETED,
        "Forge tokens",
        where=~Q(forge_token_enc=""),
        name=lambda profile: profile.forge_url,
    ),
    Dependants(
        "core.SignOn.user",
        Consequence.DELETED,
        "Sign-ons, with which a rule may admit them again as a new user",
        name=lambda sign_on: sign_on.issuer,
    ),
    Dependants("core.ApiToken.user", Consequence.DELETED, "API tokens", name=lambda token: token.name),
    Unlisted(["knox.AuthToken.user", "core.ApiToken.secret"], because="listed as API tokens"),
    Unlisted(["auth.User_groups.user", "auth.User_user_permissions.user"], because="the role"),
    Unlisted(["admin.LogEntry.user"], because="the audit log has the same"),
    Unlisted(["core.KeyedRequest.user"], because="only that user could repeat a request"),
    Unlisted(
        ["core.Conversation.persona_id", "core.Conversation.session_id"], because="history keeps the id"
    ),
]
