"""A session's screen as text, live or as it ended."""

from common.errors import Unavailable
from node.holder import client as holder
from sessions_app import checkpoints
from sessions_app.models import Session
from sessions_app.places import Places


def text_of(session: Session) -> str:
    if session.launch_id is None:
        return ""
    places = Places(session.launch_id)
    try:
        return holder.Holder(places.socket).screen().text
    except holder.HolderTimeout as error:
        raise Unavailable(f"{error} Try again, or stop the session.") from error
    except holder.HolderGone:
        ending = checkpoints.last_screen(places)
        return ending.text if ending else ""
