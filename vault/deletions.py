"""The vault's rows that people can delete."""

from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants
from vault.models import Integration, VaultEntry

DECLARATIONS: list[Declaration] = [
    Deletable("vault-entry", VaultEntry, "Its secret cannot be recovered afterwards.", roles.OPERATE),
    Deletable("integration", Integration, "Its secrets cannot be recovered afterwards."),
    Dependants(
        "vault.ReplacedSecret.entry",
        Consequence.DELETED,
        "Earlier secrets that could be brought back",
        name=None,
    ),
]
