"""What is different about the launch of an evaluation's run, which works in a throwaway checkout."""

from dataclasses import replace

from common.errors import Conflict
from sessions_app.launch.context import LaunchContext
from worktrees.models import Checkout
from worktrees.pooled import borrowing


def checkout_for(context: LaunchContext) -> Checkout:
    """Refuses any launch but the evaluation's own, which would work in the project itself."""
    if checkout := Checkout.objects.filter(pk=context.options.checkout_id or 0).first():
        return checkout
    raise Conflict(
        "This was a run of an evaluation, in a checkout that is thrown away, so it cannot go on. "
        "Read it in the evaluation's report.",
        code="EVALUATION_RUN",
    )


def place(context: LaunchContext, checkout: Checkout) -> LaunchContext:
    context = replace(context, checkout=checkout, cwd=str(checkout.cwd))
    if checkout.pool_host_id is None:
        return context
    borrowing.require_token(context.account)
    return replace(context, account=context.account.on(checkout.host_id), host_id=checkout.host_id)
