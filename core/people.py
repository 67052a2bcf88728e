"""What other apps ask about a person: whether they may still operate, and who they are to git and a forge."""

from dataclasses import dataclass, field

from django.contrib.auth.models import User

from core import audit, roles, sealing
from core.models import Profile
from node.git.data import Identity

TOPIC = "profiles"

Someone = audit.Actor | None  # a user, or the user name that a row has kept


@dataclass(frozen=True)
class ForgeToken:
    """A person's token, and the one site that may be sent it."""

    site: str
    token: str = field(repr=False)


def current(someone: Someone) -> User | None:
    """The user as the database has them now. None for a deleted one, and for whatever is no person."""
    if isinstance(someone, str):
        return User.objects.filter(username=someone).first()
    return User.objects.filter(pk=someone.pk).first() if isinstance(someone, User) else None


def may_operate(someone: Someone) -> bool:
    """Whether work may still start in this person's name."""
    user = current(someone)
    return user is not None and user.has_perm(roles.OPERATE)


def profile_of(someone: Someone) -> Profile:
    """The person's profile, or a blank one."""
    if isinstance(someone, str):
        return Profile.objects.filter(user__username=someone).first() or Profile()
    if isinstance(someone, User):
        return Profile.objects.filter(user=someone.pk).first() or Profile(user_id=someone.pk)
    return Profile()


def git_identity(someone: Someone) -> Identity:
    profile = profile_of(someone)
    return Identity(profile.git_name, profile.git_email)


def forge_token(someone: Someone) -> ForgeToken | None:
    """The person's own token. That of someone who may no longer operate is not used."""
    profile = profile_of(someone)
    if not (profile.forge_token_enc and may_operate(someone)):
        return None
    return ForgeToken(profile.forge_url, sealing.unseal(profile, "forge_token_enc"))
