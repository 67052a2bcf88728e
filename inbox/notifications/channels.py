"""A user's Apprise URLs. They hold tokens and passwords, so they are sealed and never shown again."""

import logging
import re
from typing import TYPE_CHECKING

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from common import json_files
from common.errors import Refusal
from core import audit, changes, sealing
from inbox.models import CHANNELS_TOPIC, Channel

if TYPE_CHECKING:
    from apprise import Apprise

MAX_CHANNELS = 10
TIMEOUT_S = 20
HTTP_STATUS = re.compile(r"error=(\d{3})\b")


class Undelivered(Refusal):
    status = 502
    code = "UNDELIVERED"


def _notifier(url: str) -> "Apprise":
    import apprise  # its plugins take time and memory, which a server with no channel is spared

    logging.getLogger("apprise").propagate = False  # its messages quote parts of the URL
    notifier = apprise.Apprise()
    if service := apprise.Apprise.instantiate(url):
        notifier.add(service)
    if len(notifier) == 0:
        raise Refusal(
            "Apprise does not understand this URL. Give one such as ntfys://ntfy.sh/my-topic, "
            "slack://… or mailtos://user:password@example.com.",
            code="BAD_URL",
        )
    return notifier


def add(
    *, actor: User, url: str, name: str = "", only_mine: bool = True, finished_turns: bool = False
) -> Channel:
    service = str(_notifier(url)[0].service_name)[:100]
    with transaction.atomic():
        if Channel.objects.filter(user=actor).count() >= MAX_CHANNELS:
            raise Refusal(f"You have {MAX_CHANNELS} channels, which is the limit. Remove one first.")
        channel = Channel.objects.create(
            user=actor,
            name=name or service,
            service=service,
            only_mine=only_mine,
            finished_turns=finished_turns,
        )
        sealing.seal(channel, "url_enc", url)
        channel.save(update_fields=["url_enc"])
        audit.record(actor, "channel.add", channel, service=service)
        changes.announce(CHANNELS_TOPIC)
    return channel


@transaction.atomic
def change(
    *,
    actor: User,
    channel: Channel,
    name: str = "",
    only_mine: bool | None = None,
    finished_turns: bool | None = None,
) -> Channel:
    channel.name = name or channel.name
    channel.only_mine = channel.only_mine if only_mine is None else only_mine
    channel.finished_turns = channel.finished_turns if finished_turns is None else finished_turns
    channel.save(update_fields=["name", "only_mine", "finished_turns"])
    audit.record(
        actor, "channel.change", channel, only_mine=channel.only_mine, finished_turns=channel.finished_turns
    )
    changes.announce(CHANNELS_TOPIC)
    return channel


@transaction.atomic
def remove(*, actor: User, channel: Channel) -> None:
    audit.record(actor, "channel.remove", channel)
    channel.delete()
    changes.announce(CHANNELS_TOPIC)


def send(channel: Channel, *, title: str, text: str, path: str) -> None:
    """Ends with a link to the console's `path`. The outcome is kept on the channel, for its user to see."""
    address = settings.PUBLIC_URL or json_files.read(settings.HOME / "server.json").content.get("url", "")
    row = Channel.objects.filter(pk=channel.pk)
    try:
        _deliver(channel, title, f"{text}\n{address}{path}")
    except Refusal as refusal:
        row.update(last_error=str(refusal)[:300])
        raise
    else:
        row.update(last_error="", last_sent_at=timezone.now())
    finally:
        changes.announce(CHANNELS_TOPIC)


def _deliver(channel: Channel, title: str, body: str) -> None:
    notifier = _notifier(sealing.unseal(channel, "url_enc"))
    with notifier.notify(title=title, body=body, body_format="text", timeout=TIMEOUT_S) as result:
        if result:
            return
        status = HTTP_STATUS.search(" ".join(entry.message for entry in result.logs()))
    outcome = f"answered {status[1]}" if status else "could not be reached, or refused the message"
    raise Undelivered(f"{channel.service} {outcome}. Check the URL, and this server's network.")
