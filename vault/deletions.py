"""The vault's rows that people can delete."""

from core import deletion, roles
from core.deletion import Deletable, Dependants, Outcome
from vault.models import Integration, VaultEntry

deletion.register(
    Deletable("vault-entry", VaultEntry, "Its secret cannot be recovered afterwards.", roles.OPERATE),
    Deletable("integration", Integration, "Its secrets cannot be recovered afterwards."),
    Dependants(
        "vault.ReplacedSecret.entry", Outcome.DELETED, "Earlier secrets that could be brought back", name=None
    ),
)
