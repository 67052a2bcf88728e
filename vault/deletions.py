"""The vault's rows that people can delete."""

from operator import attrgetter

from core import roles
from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from vault.models import Integration, VaultEntry

GRANTS = [(secret, kind) for secret in ("VaultEntry", "Integration") for kind in ("host", "pool")]

DECLARATIONS: list[Declaration] = [
    Deletable("vault-entry", VaultEntry, "Its secret cannot be recovered afterwards.", roles.OPERATE),
    Deletable("integration", Integration, "Its secrets cannot be recovered afterwards."),
    Dependants(
        "vault.ReplacedSecret.entry",
        Consequence.DELETED,
        "Earlier secrets that could be brought back",
        name=None,
    ),
    *(
        Dependants(
            f"vault.{secret}_{kind}s.{secret.lower()}",
            Consequence.CHANGED,
            f"{kind.title()}s that were granted it",
            name=attrgetter(f"{kind}.name"),
        )
        for secret, kind in GRANTS
    ),
    Unlisted([f"vault.{secret}_{kind}s.{kind}" for secret, kind in GRANTS], because="only the grant goes"),
]
