"""Creates a session and launches it, as a resume from History, a hand-off and a run all do."""

import contextlib
from collections.abc import Callable
from typing import Any

from common.errors import NotFound, Refusal
from core import audit
from core.models import Project
from sessions_app import services
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.preparation import LaunchStopped
from sessions_app.launch.start import launch
from sessions_app.models import Session


def create_and_launch(
    *,
    actor: audit.Actor,
    project: Project,
    options: LaunchOptions,
    around: Callable[[Session], contextlib.AbstractContextManager[object]] = contextlib.nullcontext,
    **fields: Any,
) -> Session:
    """Returns the running session. A refused launch leaves none behind, unless a person stopped it.

    The launch runs inside `around(session)`, where the caller makes its own rows and takes them back.
    """
    session = services.create(actor=actor, project=project, **fields)
    try:
        with around(session):
            return launch(actor=actor, session_id=session.pk, options=options).context.session
    except LaunchStopped:
        raise
    except Refusal:
        with contextlib.suppress(NotFound):
            services.delete(actor=actor, session_id=session.pk)
        raise
