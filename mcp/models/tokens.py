"""What gives access to a server: minted tokens, people's connections, and launches' leases on those."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from core.models import SealedField
from mcp.models.catalogue import McpServer


class MintedToken(models.Model):
    """An access token that has yet to be revoked. The row outlives its session and its server."""

    launch_id = models.UUIDField(db_index=True)
    server_slug = models.CharField(max_length=64)
    integration_id = models.BigIntegerField()
    grant_enc = SealedField(blank=True)  # the token, and how it was got
    minted_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    revoke_at = models.DateTimeField(null=True, db_index=True)  # null while its launch runs
    attempts = models.PositiveIntegerField(default=0)

    class Meta:
        db_table = "mcp_session_tokens"
        ordering = ["id"]

    def __str__(self) -> str:
        return self.server_slug


class Connection(models.Model):
    """The grant that a sign-in to a server gave: one person's, or shared.

    Once it has lost its server or its person, the row stays only until its tokens are revoked.
    """

    server = models.ForeignKey(McpServer, models.SET_NULL, null=True, related_name="connections")
    server_slug = models.CharField(max_length=64)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    is_shared = models.BooleanField(default=False)
    audience = models.CharField(max_length=64)  # the server's, at the sign-in
    tokens_enc = SealedField(blank=True)
    scope = models.CharField(max_length=1000, blank=True)
    connected_by = models.CharField(max_length=150)
    connected_at = models.DateTimeField(auto_now_add=True)
    expired_because = models.CharField(max_length=500, blank=True)
    revoke_at = models.DateTimeField(default=timezone.now)  # the next attempt, once it is given up
    attempts = models.PositiveIntegerField(default=0)

    class Meta:
        db_table = "mcp_connections"
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["server", "user"], name="one_connection_a_person"),
            models.UniqueConstraint(
                fields=["server"], condition=models.Q(is_shared=True), name="one_shared_connection"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.server_slug} ({'shared' if self.is_shared else self.user or self.connected_by})"

    @property
    def whose(self) -> str:
        return "the shared" if self.is_shared else f"{self.user}'s"


class PendingSignIn(models.Model):
    """A sign-in whose browser has not come back yet."""

    state_digest = models.CharField(max_length=64, unique=True)
    server = models.ForeignKey(McpServer, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    is_shared = models.BooleanField()
    audience = models.CharField(max_length=64)
    request_enc = SealedField(blank=True)  # with the PKCE verifier
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "mcp_sign_ins"

    def __str__(self) -> str:
        return f"{self.user} to {self.server}"


class ConnectionLease(models.Model):
    """Lets a running launch ask for a server's access token, until the server's address changes."""

    launch_id = models.UUIDField()
    server = models.ForeignKey(McpServer, models.SET_NULL, null=True, related_name="+")
    server_slug = models.CharField(max_length=64)
    audience = models.CharField(max_length=64)
    handed = models.CharField(max_length=64, blank=True)  # the mark of the token that the CLI last asked for
    held_from = models.BigIntegerField(null=True)  # the connection whose token the CLI has, if that may work
    is_personal = models.BooleanField(default=False)  # that connection is its owner's
    called_at = models.DateTimeField(null=True)
    is_cut_off = models.BooleanField(default=False)  # the CLI got no token, and has given the server up
    has_lost_call = models.BooleanField(default=False)  # a call failed because of that

    class Meta:
        db_table = "mcp_connection_leases"
        constraints = [
            models.UniqueConstraint(fields=["launch_id", "server_slug"], name="one_lease_a_server")
        ]

    def __str__(self) -> str:
        return self.server_slug
