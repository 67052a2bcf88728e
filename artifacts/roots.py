"""Which folders' files may be stored and served."""

from dataclasses import replace

from artifacts import options
from core import accounts, instances
from core.models import POOL_REPOSITORY, Host, Project
from node.files.data import FileContent, RootChoice, Roots
from transcripts.mirror import limits


def current(host_id: int | None = None) -> Roots:
    """The roots on one machine. The same path on another is another file."""
    chosen, projects = options.ROOTS.get(), Project.objects.filter(host=host_id)
    paths = list(projects.values_list("path", flat=True))
    if host_id and Host.objects.filter(pk=host_id).exclude(phase="").exists():
        paths.append(POOL_REPOSITORY)  # it stands for the project there, and brings its worktree
    folders = accounts.folders(with_destroyed=False)
    choice = RootChoice(
        folders=[root for root in chosen if root != options.PROJECTS],
        projects=paths if options.PROJECTS in chosen else None,
        config_dirs=[account.config_dir for account in folders if account.host_id == host_id],
        is_nested_home=host_id is None and instances.current() == "dev",
        max_bytes=options.MAX_BYTES.get(),
    )
    with limits.answering(host_id) as node:
        return replace(node.files.roots(choice), max_bytes=choice.max_bytes)


def read(allowed: Roots, path: str, host_id: int | None) -> FileContent:
    """Reads a file on its own machine. A node is not taken at its word about the size."""
    with limits.answering(host_id) as node:
        live = node.files.read(allowed, path)
    allowed.check_size(path, len(live.content))
    return live


def online_hosts() -> list[int]:
    return list(Host.objects.filter(state=Host.State.ONLINE).values_list("pk", flat=True))
