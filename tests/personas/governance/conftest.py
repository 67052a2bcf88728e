import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from personas.governance import envelope
from tests.support.service import Service


class Source(Service):
    """Serves `content`, signed, with a higher sequence each time."""

    def __init__(self):
        super().__init__()
        self.key = Ed25519PrivateKey.generate()
        self.content = {"personas": {}, "skills": {}, "agents": {}, "mcp_servers": []}
        self.answer = lambda call: (200, self.signed())

    def signed(self, key=None, **changes):
        stamp = {"sequence": len(self.calls), "issued_at": "2026-01-01T00:00:00Z"}
        return envelope.sign(json.loads(json.dumps(stamp | self.content | changes)), key or self.key)

    def integration(self, token="made-up-token"):
        values = {
            "manifest_url": f"{self.url}/api/manifest",
            "manifest_token": token,
            "manifest_public_key": self.signed()["public_key"],
        }
        return {"name": "head office", "provider": "datashield_auth", "values": values}


@pytest.fixture
def source():
    source = Source()
    yield source
    source.close()


@pytest.fixture
def sync(ok, source):
    """Follows `source`. Each call syncs, and gives the source's report."""
    ok("post", "integrations", source.integration())
    return lambda: ok("post", "manifest/sync")["sources"][0]
