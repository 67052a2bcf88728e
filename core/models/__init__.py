"""What every app refers to."""

from core.models.access import ApiToken, AuditEvent, Entitlement
from core.models.accounts import Account, BorrowedAccount, Conversation
from core.models.bookkeeping import ChangeCounter, KeyedRequest, Setting
from core.models.fields import SealedField
from core.models.hosts import HOSTS_TOPIC, POOL_REPOSITORY, POOL_VOLUME, POOLS_TOPIC, Host, Pool, new_host_key
from core.models.people import Profile, SignOn
from core.models.projects import MAX_CHECK_ROUNDS, MAX_PATH, Project

__all__ = [
    "HOSTS_TOPIC",
    "MAX_CHECK_ROUNDS",
    "MAX_PATH",
    "POOLS_TOPIC",
    "POOL_REPOSITORY",
    "POOL_VOLUME",
    "Account",
    "ApiToken",
    "AuditEvent",
    "BorrowedAccount",
    "ChangeCounter",
    "Conversation",
    "Entitlement",
    "Host",
    "KeyedRequest",
    "Pool",
    "Profile",
    "Project",
    "SealedField",
    "Setting",
    "SignOn",
    "new_host_key",
]
