from django.conf import settings
from django.db import models
from django.utils import timezone

from core.models import Account, Project
from personas.models import Persona
from sessions_app.models import Launch, QueuedPrompt, Session, SharedBudget
from worktrees.models import Worktree

TASKS_TOPIC = "tasks"


class Work(models.Model):
    """One prompt, followed until its turn and that turn's sub-agents have finished."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        INTERRUPTED = "interrupted"
        CANCELLED = "cancelled"
        # Never those of a task that a polling session takes.
        DENIED = "denied"
        WAITING = "waiting"
        OVER_BUDGET = "over_budget"
        TIMED_OUT = "timed_out"

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    detail = models.TextField(blank=True, help_text="What it waits for, or why it did not finish.")
    answer = models.TextField(blank=True)
    cost_usd = models.FloatField(null=True, blank=True, help_text="Null if a model has no price.")
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True, db_index=True)

    session = models.ForeignKey(Session, models.SET_NULL, null=True, blank=True, related_name="+")
    prompt = models.ForeignKey(QueuedPrompt, models.SET_NULL, null=True, blank=True, related_name="+")
    # Where it began, and what the session had spent until then.
    launch = models.ForeignKey(Launch, models.SET_NULL, null=True, blank=True, related_name="+")
    claude_session_id = models.CharField(max_length=36, blank=True)
    spent_before_usd = models.FloatField(default=0.0)

    # For unattended work, whose session is stopped at its end.
    wait_in_inbox = models.BooleanField(default=False, help_text="What needs a person waits for one.")
    tolerate_denials = models.BooleanField(default=False, help_text="It is done even with denials.")
    deadline = models.DateTimeField(null=True, blank=True)
    denied = models.JSONField(default=list, blank=True, help_text="What it was refused.")
    is_ending = models.BooleanField(
        default=False, help_text="Its outcome stands, and its session is to stop."
    )

    class Meta:
        abstract = True

    def begin(self, session: Session, *, spent_usd: float = 0.0) -> None:
        self.state, self.started_at, self.spent_before_usd = self.State.RUNNING, timezone.now(), spent_usd
        self.session, self.launch_id = session, session.launch_id
        self.claude_session_id = session.claude_session_id
        self.save()


class Task(Work):
    """Work that waits in a queue: for a polling session of its `task_owner`, or to launch its own."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks")
    task_owner = models.CharField(max_length=64)
    text = models.TextField()
    attempt = models.PositiveIntegerField(default=1)
    created_by = models.CharField(max_length=150)

    # For a task that launches.
    launches = models.BooleanField(default=False, help_text="It gets a session and a worktree of its own.")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    persona = models.ForeignKey(Persona, models.SET_NULL, null=True, blank=True, related_name="+")
    account = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, related_name="+")
    names_account = models.BooleanField(default=False, help_text="No other pays if that one is deleted.")
    title = models.CharField(max_length=200, blank=True)
    options = models.JSONField(default=dict, blank=True, help_text="The LaunchOptions that were chosen.")
    allowed_tools = models.JSONField(default=list, blank=True)
    budget_usd = models.FloatField(null=True, blank=True, help_text="Null is the persona's default.")
    shared_budget = models.ForeignKey(SharedBudget, models.PROTECT, null=True, blank=True, related_name="+")
    timeout_s = models.PositiveIntegerField(null=True, blank=True)
    key = models.CharField(max_length=255, null=True, blank=True, unique=True)
    worktree = models.ForeignKey(Worktree, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        db_table = "tasks"
        ordering = ["id"]
        indexes = [models.Index(fields=["state", "project", "task_owner"], name="tasks_to_take")]
        constraints = [
            models.UniqueConstraint(
                fields=["session"], condition=models.Q(state="running"), name="one_task_a_session"
            )
        ]

    def __str__(self) -> str:
        return f"for {self.task_owner or self.persona_id}"

    @property
    def unattended(self) -> bool:
        return self.launches


class Run(Work):
    """Work that is given a new session of its own. `commander run` makes one."""

    unattended = models.BooleanField(default=False)

    class Meta:
        db_table = "runs"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"in session {self.session_id}"
