"""MCP servers, the personas' bindings to them, and the tokens that launches hold."""

import re
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import models

from core.models import SealedField
from personas import validators
from personas.governance.models import Subscription
from personas.models import Persona

TOPIC = "mcp"
DEFAULT_VARIABLE, AUTHORIZATION = "MCP_AUTH_TOKEN", "Authorization"


def server_slug(value: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", value):
        raise ValidationError("Use letters, digits, - and _.")
    if "__" in value or value.endswith("_"):
        raise ValidationError("Claude Code splits tool names at __, so leave that out, and any _ at the end.")


@dataclass(frozen=True)
class Tool:
    """One tool of a server, as the server listed it."""

    name: str
    description: str = ""
    hint: str = ""  # read_only, additive or destructive; empty if the server gives none

    @property
    def is_destructive(self) -> bool:
        """Whether the tool may destroy something. The protocol says to assume so of one with no hint."""
        return self.hint not in ("read_only", "additive")


class McpServer(models.Model):
    """A tool server: registered here, or an entitlement from a manifest. It never holds a secret."""

    class Transport(models.TextChoices):
        STDIO = "stdio", "stdio"
        HTTP = "http", "HTTP"
        SSE = "sse", "SSE"

    class Trust(models.TextChoices):
        UNTRUSTED = "untrusted"
        TRUSTED = "trusted"

    slug = models.CharField(
        max_length=64, validators=[server_slug], help_text="Names its tools, as mcp__slug__tool."
    )
    name = models.CharField(max_length=100, blank=True, validators=[validators.one_line])
    description = models.TextField(blank=True, validators=[validators.description])
    enabled = models.BooleanField(default=True)
    trust = models.CharField(
        max_length=16,
        choices=Trust,
        default=Trust.UNTRUSTED,
        help_text="An untrusted server's tools ask first, unless a binding says otherwise.",
    )

    transport = models.CharField(max_length=8, choices=Transport, default=Transport.STDIO)
    command = models.CharField(
        max_length=8000, blank=True, help_text="The program and its arguments, quoted as for a shell."
    )
    endpoint = models.CharField(max_length=2000, blank=True, validators=[validators.one_line])
    env = models.JSONField("variables", default=dict, blank=True)
    headers = models.JSONField(default=dict, blank=True)

    auth_ref = models.CharField(
        "credential",
        max_length=210,
        blank=True,
        validators=[validators.one_line],
        help_text="The name of a vault entry, or of an OAuth 2 integration.",
    )
    auth_target = models.CharField(
        "passed in",
        max_length=100,
        blank=True,
        help_text=f"A header or variable. Left empty, Authorization, or {DEFAULT_VARIABLE} for stdio.",
    )
    scope = models.CharField(
        "OAuth scope",
        max_length=1000,
        blank=True,
        validators=[validators.one_line],
        help_text="Left empty, the integration's.",
    )
    resource = models.CharField(
        "OAuth resource",
        max_length=2000,
        blank=True,
        validators=[validators.one_line],
        help_text="Limits a token to this server (RFC 8707). Usually its endpoint.",
    )

    subscription = models.ForeignKey(
        Subscription, models.CASCADE, null=True, editable=False, related_name="mcp_servers"
    )
    entitled_tools = models.JSONField(null=True, blank=True, editable=False)  # null is every tool

    listed_tools = models.JSONField(null=True, blank=True, editable=False)  # null until it has answered
    checked_at = models.DateTimeField(null=True, blank=True, editable=False)
    problem = models.TextField(blank=True, editable=False, help_text="Why the last test failed.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "mcp_available_servers"
        ordering = ["slug", "id"]
        verbose_name = "MCP server"
        constraints = [
            models.UniqueConstraint(
                fields=["slug"], condition=models.Q(subscription=None), name="one_local_server_a_slug"
            ),
            models.UniqueConstraint(fields=["slug", "subscription"], name="one_entitlement_a_slug"),
        ]

    def __str__(self) -> str:
        return self.slug

    @property
    def is_stdio(self) -> bool:
        return self.transport == self.Transport.STDIO

    @property
    def credential_target(self) -> str:
        return self.auth_target or (DEFAULT_VARIABLE if self.is_stdio else AUTHORIZATION)

    @property
    def source(self) -> str:
        return "local" if self.subscription_id is None else "entitlement"

    @property
    def tools(self) -> list[Tool]:
        return [Tool(**tool) for tool in self.listed_tools or []]


class McpBinding(models.Model):
    """Lets a persona reach a server, which it names by slug so that it can move between machines."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="mcp_bindings")
    server_slug = models.CharField(max_length=64, validators=[server_slug])
    tool_allow = models.JSONField(null=True, blank=True)  # null is every entitled tool
    require_approval = models.BooleanField(null=True, blank=True)  # null leaves it to the policy
    enabled = models.BooleanField(default=True)
    importance = models.IntegerField(default=0, validators=validators.SMALL_NUMBER)

    class Meta:
        db_table = "persona_mcp_bindings"
        ordering = ["-importance", "server_slug"]
        verbose_name = "MCP server"
        constraints = [
            models.UniqueConstraint(fields=["persona", "server_slug"], name="one_binding_a_server")
        ]

    def __str__(self) -> str:
        return self.server_slug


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
