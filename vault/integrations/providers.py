"""One descriptor for each kind of integration. It drives the form, storage, masking and the probe."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from vault.integrations import probes
from vault.integrations.calls import ServiceCaller

COLUMNS = ("base_url", "org_id")


@dataclass(frozen=True)
class ProviderField:
    name: str
    label: str
    kind: Literal["text", "url", "password"] = "text"
    required: bool = False
    help: str = ""

    @property
    def secret(self) -> bool:
        return self.kind == "password"

    @property
    def store(self) -> str:
        return "secrets" if self.secret else "column" if self.name in COLUMNS else "metadata"


@dataclass(frozen=True)
class Provider:
    type: str
    label: str
    default_url: str
    fields: tuple[ProviderField, ...]
    probe: Callable[[ServiceCaller, probes.Values], probes.ProbeResult]
    # If given, at least one group must be filled in, and each either wholly or not at all.
    groups: tuple[tuple[str, ...], ...] = ()


def _service(
    kind: str,
    label: str,
    url: str,
    probe: Callable[[ServiceCaller, probes.Values], probes.ProbeResult],
    *fields: ProviderField,
) -> Provider:
    address = ProviderField("base_url", "API address", "url", help=f"{url}, if left empty.")
    return Provider(kind, label, url, (*fields, address), probe)


API_KEY = ProviderField("api_key", "API key", "password", required=True)
TOKEN = ProviderField("token", "Token", "password", required=True)
FORGE_FIELDS = (
    TOKEN,
    ProviderField(
        "org_id", "Owner", help="If given, it serves only this user's or organisation's repositories."
    ),
    ProviderField("git_host", "Git host", help="The host in your remotes, if it is not that of the address."),
)
SITE = ProviderField("base_url", "Address", "url", required=True, help="Such as https://git.example.com.")

ALL = (
    _service("anthropic", "Anthropic", "https://api.anthropic.com", probes.anthropic, API_KEY),
    _service(
        "openai",
        "OpenAI",
        "https://api.openai.com/v1",
        probes.openai,
        API_KEY,
        ProviderField("org_id", "Organisation id"),
    ),
    _service("github", "GitHub", "https://api.github.com", probes.github, *FORGE_FIELDS),
    Provider("gitea", "Gitea", "", (SITE, *FORGE_FIELDS), probes.gitea),
    Provider("forgejo", "Forgejo", "", (SITE, *FORGE_FIELDS), probes.gitea),
    _service("gitlab", "GitLab", "https://gitlab.com", probes.gitlab, TOKEN),
    _service(
        "slack",
        "Slack",
        "https://slack.com/api",
        probes.slack,
        ProviderField("bot_token", "Bot token", "password", required=True),
        ProviderField(
            "signing_secret", "Signing secret", "password", help="Stored only: no request can test it."
        ),
        ProviderField("channel", "Default channel"),
    ),
    _service("hetzner", "Hetzner Cloud", "https://api.hetzner.cloud/v1", probes.hetzner, TOKEN),
    _service("digitalocean", "DigitalOcean", "https://api.digitalocean.com", probes.digitalocean, TOKEN),
    Provider(
        "datashield_auth",
        "OAuth 2 client or manifest source",
        "",
        (
            ProviderField("base_url", "OAuth issuer", "url", help="It must publish its metadata."),
            ProviderField("client_id", "Client id"),
            ProviderField("client_secret", "Client secret", "password"),
            ProviderField("scope", "Scope", help="Asked for when an MCP server names none."),
            ProviderField(
                "manifest_url", "Manifest address", "url", help="Another Commander's /api/manifest."
            ),
            ProviderField("manifest_token", "Manifest token", "password"),
            ProviderField(
                "manifest_public_key", "Manifest public key", help="Pinned: no other signature is accepted."
            ),
        ),
        probes.datashield_auth,
        groups=(
            ("base_url", "client_id", "client_secret"),
            ("manifest_url", "manifest_token", "manifest_public_key"),
        ),
    ),
)

BY_TYPE = {provider.type: provider for provider in ALL}
