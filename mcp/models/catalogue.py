"""MCP servers, and the personas' bindings to them."""

import hashlib
import json
import re
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from core.models import Host, Pool
from personas import validators
from personas.governance.models import Subscription
from personas.models import Persona

TOPIC = "mcp"
DEFAULT_VARIABLE, AUTHORIZATION = "MCP_AUTH_TOKEN", "Authorization"
OFF, ALLOWED, ASKS = TOOL_MODES = ("off", "allowed", "asks")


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

    signs_in = models.BooleanField(
        "signs in through the browser",
        default=False,
        help_text="Each person connects on the console's Connections page, or an admin does for everyone.",
    )
    client_id = models.CharField(
        "client id",
        max_length=1000,
        blank=True,
        validators=[validators.one_line],
        help_text="Left empty, Commander registers itself.",
    )
    client_secret_entry = models.CharField(
        "client secret", max_length=200, blank=True, help_text="The vault entry that holds it, if it has one."
    )
    sign_in_scope = models.CharField(
        "scopes",
        max_length=1000,
        blank=True,
        validators=[validators.one_line],
        help_text="Left empty, those that the server asks for.",
    )
    authorization_server = models.CharField(
        max_length=2000,
        blank=True,
        validators=[validators.one_line],
        help_text="Its address, or that of its metadata. Left empty, the one that the server names.",
    )
    callback_port = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(65535)],
        help_text="Only for a client that is registered with http://localhost:PORT/callback.",
    )
    client_issuer = models.TextField(blank=True, editable=False)  # where `client_id` was first used
    # The machines that may be given the access tokens of its connections. See `vault.grants`.
    hosts = models.ManyToManyField(Host, editable=False, related_name="mcp_servers")
    pools = models.ManyToManyField(Pool, editable=False, related_name="mcp_servers")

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
    def audience(self) -> str:
        """A digest of all that says whom a connection's tokens are for, and who gave them."""
        facts = [self.endpoint, self.resource, self.client_id, self.authorization_server]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()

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
    tool_modes = models.JSONField(default=dict, db_default={}, blank=True)  # by tool, one of TOOL_MODES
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
