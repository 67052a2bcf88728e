"""Which folders' files may be stored and served."""

from artifacts import options
from core import instances, nodes
from core.models import Account, Project
from node.files.data import RootChoice, Roots


def current() -> Roots:
    chosen = options.ROOTS.get()
    choice = RootChoice(
        folders=[root for root in chosen if root != options.PROJECTS],
        projects=list(Project.objects.values_list("path", flat=True)) if options.PROJECTS in chosen else None,
        config_dirs=list(Account.objects.values_list("config_dir", flat=True)),
        is_nested_home=instances.current() == "dev",
        max_bytes=options.MAX_BYTES.get(),
    )
    return nodes.local().files.roots(choice)
