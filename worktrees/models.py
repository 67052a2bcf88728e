import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from core import nodes
from core.models import POOL_REPOSITORY, Host, Project
from node.checkouts.data import Throwaway
from node.git.data import Base, Landed, WorktreePlace

REVIEW_TOPIC = "review"
FIRST_CHECKOUT_PORT = 65400  # far from the worktrees' ranges


class Worktree(models.Model):
    """A checkout of a project's repository on a branch of its own, outside the project.

    The row outlives the folder, so that resuming a conversation can put it back.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="worktrees")
    pool_host = models.OneToOneField(Host, models.PROTECT, null=True, blank=True, related_name="worktree")
    name = models.CharField(max_length=100, unique=True, help_text="Of its folder.")
    parent = models.TextField(
        blank=True, db_default="", help_text="The folder that holds it. Empty for worktrees/ in the home."
    )
    branch = models.CharField(max_length=200)
    first_branch = models.CharField(
        max_length=200, blank=True, default="", db_default="", help_text="Empty until it leaves that one."
    )
    subfolder = models.TextField(blank=True, help_text="Where the project is within its repository.")
    base_commit = models.CharField(max_length=64)
    base_branch = models.TextField(blank=True)
    base_remote = models.TextField(
        blank=True, default="", db_default="", help_text="Empty if it had none at the start."
    )
    start_commit = models.CharField(
        max_length=64, blank=True, default="", db_default="", help_text="Its first HEAD."
    )
    adopted_branch = models.BooleanField(db_default=False, default=False, help_text="It was there before.")
    pull_request_number = models.PositiveIntegerField(null=True, blank=True, help_text="It started from it.")
    is_from_fork = models.BooleanField(db_default=False, default=False)
    port = models.PositiveIntegerField(
        null=True, blank=True, unique=True, help_text="The first of its range."
    )
    last_commit = models.CharField(max_length=64, blank=True, help_text="Its HEAD when it was removed.")
    had_sandbox = models.BooleanField(
        default=False, db_default=False, help_text="A sandboxed agent has been launched in it."
    )
    brought_bytes = models.BigIntegerField(
        default=0, db_default=0, help_text="Of the commits that have come to the project from its pool."
    )
    is_set_up = models.BooleanField(default=False)
    set_up_stamps = models.TextField(
        default="{}", help_text="JSON: the ignored files that the set-up command made, as it left them."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    landed_at = models.DateTimeField(null=True, blank=True, help_text="Null again once new work follows.")
    landed_commit = models.CharField(
        max_length=64, blank=True, db_default="", help_text="Its own last commit that is in the base."
    )
    landed_within = models.CharField(
        max_length=64,
        blank=True,
        db_default="",
        help_text="A commit of the base that has that one's changes.",
    )
    removed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "worktrees"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.branch

    @staticmethod
    def home() -> Path:
        return Path(settings.HOME).resolve() / "worktrees"

    @property
    def path(self) -> Path:
        return Path(self.parent or self.home()) / self.name

    @property
    def cwd(self) -> Path:
        return self.path / self.subfolder

    @property
    def is_pooled(self) -> bool:
        return self.pool_host_id is not None or self.pool_host is not None  # a draft's is not saved yet

    @property
    def lives_in_pool(self) -> bool:
        return self.pool_host_id is not None and self.removed_at is None

    @property
    def host_id(self) -> int | None:
        """Before and after its time in a pool it is its project's, where it looks like any removed one."""
        return self.pool_host_id if self.lives_in_pool else self.project.host_id

    @property
    def repository(self) -> str:
        """The folder, on its host, of the repository that it is linked to."""
        return POOL_REPOSITORY if self.is_pooled else self.project.path

    @property
    def node(self) -> "nodes.Node":
        """The machine that has its files."""
        return nodes.of(self.host_id)

    @property
    def exists(self) -> bool:
        return self.node.git.has_worktree(str(self.path))

    @property
    def place(self) -> WorktreePlace:
        has_switched = self.first_branch not in ("", self.branch)
        return WorktreePlace(
            self.repository,
            str(self.path),
            self.branch,
            keeps_branch=self.adopted_branch or has_switched,
            left_branch=self.first_branch if has_switched and not self.adopted_branch else "",
            is_trusted=not self.is_from_fork,
            had_sandbox=self.had_sandbox,
        )

    @property
    def base(self) -> Base:
        return Base(self.base_branch, self.base_remote)

    @property
    def landed(self) -> Landed:
        return Landed(self.landed_commit, self.landed_within)

    @property
    def variables(self) -> dict[str, str]:
        """What every program that works in it is given."""
        return {"COMMANDER_PORT": str(self.port)} if self.port else {}


class Checkout(models.Model):
    """A throwaway repository with one commit of a project, and nothing later. It is no worktree, and no work.

    The row is saved before its folder is made, and deleted after that is, so a crash leaves none unknown.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    pool_host = models.OneToOneField(Host, models.PROTECT, null=True, blank=True, related_name="+")
    job = models.UUIDField(default=uuid.uuid4, help_text="Names its folder and its processes.")
    slot = models.PositiveSmallIntegerField()
    commit = models.CharField(max_length=64)
    path = models.TextField(blank=True, help_text="Empty until it is made.")
    pristine_path = models.TextField(blank=True, help_text="A bare copy, which its agent cannot reach.")
    subfolder = models.TextField(blank=True, help_text="Where the project is within its repository.")
    session_id = models.BigIntegerField(null=True, blank=True, help_text="The one that works in it.")

    class Meta:
        db_table = "checkouts"
        ordering = ["id"]

    def __str__(self) -> str:
        return self.job.hex

    @property
    def host_id(self) -> int | None:
        return self.pool_host_id or self.project.host_id

    @property
    def node(self) -> "nodes.Node":
        return nodes.of(self.host_id)

    @property
    def cwd(self) -> Path:
        return Path(self.path, self.subfolder)

    @property
    def place(self) -> Throwaway:
        return Throwaway(self.job.hex, self.slot, self.commit)

    @property
    def variables(self) -> dict[str, str]:
        return {"COMMANDER_PORT": str(FIRST_CHECKOUT_PORT + 10 * self.slot)}
