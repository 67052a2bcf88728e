"""Filters a container's network. `containers.py` sends this file to Python, with a call of `main` at its end.

It may use the standard library only. It runs in a short-lived container that shares the agent's network, and
may change that, which the agent may not. Names are looked up here, since some are known only on that network.
"""

import contextlib
import ipaddress
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
Place = tuple[str, int | None]  # a name, an address or a range, and a port. None is every port.

USUAL_PORTS = {
    "http": 80,
    "https": 443,
    "ws": 80,
    "wss": 443,
    "postgres": 5432,
    "postgresql": 5432,
    "mysql": 3306,
    "redis": 6379,
    "mongodb": 27017,
    "amqp": 5672,
}
# deploy/kubernetes/pool.yaml leaves out the same.
NOT_PUBLIC = (
    *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"),
    *("192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3"),
)
# Where clouds hand out a machine's credentials. Azure's second address looks public.
METADATA = (
    *("169.254.169.254", "169.254.170.2", "169.254.170.23", "100.100.100.200", "168.63.129.16"),
    *("192.0.0.192", "fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254"),
)
# This unused loopback port is blocked, so that a program without rights can tell that the filter is on.
TELLTALE = ("127.0.0.9", 9)
NO_NFT = "The image has no nft. Install nftables in it, as deploy/agent.Containerfile does."


def main(listed: list[Place], given: list[Place], *, keeps_earlier: bool) -> None:
    """`listed` is the pool's list, and `given` a launch's. That may add to what earlier ones were given."""
    nft = shutil.which("nft") or shutil.which("nft", path="/usr/sbin:/sbin") or sys.exit(NO_NFT)
    given = [*given, *places_in(os.environ.values())]  # such as a proxy that the image or the engine sets
    script = "\n".join(_commands(listed, given, keeps_earlier))
    sys.exit(subprocess.run([nft, "--file", "-"], input=script, text=True, check=False).returncode)


def places_in(texts: Iterable[str]) -> Iterator[Place]:
    """The host and port of each text that is a URL, if it has a port or its scheme has a usual one."""
    for text in texts:
        with contextlib.suppress(ValueError):
            url = urlsplit(text.strip())
            port = url.port or USUAL_PORTS.get(url.scheme)
            if url.scheme and url.hostname and "%" not in url.hostname and port:
                yield url.hostname, port


def _commands(listed: list[Place], given: list[Place], keeps_earlier: bool) -> Iterator[str]:
    """nft applies them all at once, so there is no moment without a filter."""
    yield "add table inet commander"
    yield "add set inet commander given_ip { type ipv4_addr . inet_service; }"
    yield "add set inet commander given_ip6 { type ipv6_addr . inet_service; }"
    if not keeps_earlier:
        yield from ("flush set inet commander given_ip", "flush set inet commander given_ip6")
    for network, port in _looked_up(given):
        yield f"add element inet commander given_{_family(network)} {{ {network[0]} . {port} }}"
    yield "add chain inet commander out { type filter hook output priority 0; policy drop; }"
    yield "flush chain inet commander out"
    for rule in _rules(listed):
        yield f"add rule inet commander out {rule}"


def _rules(listed: list[Place]) -> Iterator[str]:
    """The first rule that fits a packet decides."""
    yield f"ip daddr {TELLTALE[0]} udp dport {TELLTALE[1]} drop"
    yield "oif lo accept"
    yield "icmpv6 type { nd-router-solicit, nd-neighbor-solicit, nd-neighbor-advert } accept"
    yield "meta l4proto { tcp, udp } th dport 53 accept"
    for network, port in _looked_up(listed):
        only_port = f"meta l4proto {{ tcp, udp }} th dport {port}" if port else ""
        yield f"{_family(network)} daddr {network} {only_port} accept"
    # Before what was given, since whoever owns a name can point it anywhere.
    for address in METADATA:
        yield f"{_family(ipaddress.ip_network(address))} daddr {address} reject"
    yield "ip daddr . tcp dport @given_ip accept"
    yield "ip6 daddr . tcp dport @given_ip6 accept"
    # Machines on a local network have public IPv6 addresses, so IPv6 reaches only what is named.
    yield f"ip daddr != {{ {', '.join(NOT_PUBLIC)} }} tcp dport {{ 80, 443 }} accept"
    yield "meta l4proto tcp reject with tcp reset"
    yield "reject"


def _looked_up(places: list[Place]) -> Iterator[tuple[Network, int | None]]:
    """A name that is not known is left out, so that one dead service stops no launch."""
    for where, port in places:
        try:
            yield ipaddress.ip_network(where, strict=False), port
        except ValueError:
            with contextlib.suppress(OSError, UnicodeError):
                for *_, address in socket.getaddrinfo(where, None, type=socket.SOCK_STREAM):
                    yield ipaddress.ip_network(address[0]), port


def _family(network: Network) -> str:
    return "ip" if network.version == 4 else "ip6"
