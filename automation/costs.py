"""What a task or a run has cost."""

from automation import meters
from automation.models import Run, Task
from sessions_app import family
from sessions_app.models import Session
from usage.live import Spend


def of(work: Task | Run, session: Session, own: Spend, *, is_over: bool) -> float | None:
    """None if a model has no price. A polling session's children outlast its tasks, and are left out."""
    spends = [own]
    if isinstance(work, Run) or work.launches:
        for child in Session.objects.filter(pk__in=family.descendant_ids(session.pk)).exclude(launch=None):
            spends.append(meters.of(child).read_at_end(child) if is_over else meters.spend_of(child))
    if any(spend.unpriced_models for spend in spends):
        return None
    return round(max(sum(spend.usd for spend in spends) - work.spent_before_usd, 0.0), 6)
