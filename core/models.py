"""What every app refers to: hosts, projects, accounts, conversations, settings, tokens and the audit log."""

import copy
import secrets
from collections.abc import Collection

from django.conf import settings
from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from claude_code.config_folder.config import ConfigDir

MAX_PATH = 1024
POOL_VOLUME = "/work"  # where a pool's host has all that outlives its container
POOL_REPOSITORY = f"{POOL_VOLUME}/repository"
HOSTS_TOPIC, POOLS_TOPIC = "hosts", "pools"
MAX_CHECK_ROUNDS = 10


class SealedField(models.TextField[str, str]):
    """A column of ciphertexts. Read and write it through `core.sealing`."""


def new_host_key() -> str:
    return secrets.token_hex(4)


def _between(least: float, most: float) -> list[BaseValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def _engines_name(help_text: str) -> "models.CharField[str, str]":
    plain = RegexValidator(r"^[A-Za-z0-9][\w.-]*\Z", "Use letters, digits, dots and dashes.")
    return models.CharField(max_length=63, blank=True, validators=[plain], help_text=help_text)


class Pool(models.Model):
    """Makes a host for each worktree: a container, or a pod with a volume."""

    class Engine(models.TextChoices):
        PODMAN = "podman"
        DOCKER = "docker"
        KUBERNETES = "kubernetes"

    name = models.CharField(max_length=60, unique=True)
    engine = models.CharField(max_length=16, choices=Engine)
    image = models.CharField(
        max_length=300,
        validators=[RegexValidator(r"^\w[\w.:/@-]*\Z", "Give an image's name, such as localhost/agent:1.")],
        help_text="Built from deploy/agent.Containerfile, or on top of it.",
    )
    cpus = models.FloatField("CPUs", default=2, validators=_between(0.1, 1024), help_text="For each host.")
    memory_mb = models.IntegerField(
        "memory in MB", default=4096, validators=_between(256, 1 << 24), help_text="For each host."
    )
    max_size = models.IntegerField(
        "largest size", default=10, validators=_between(0, 10_000), help_text="How many hosts it may have."
    )
    wait_s = models.IntegerField(
        "longest wait in seconds",
        default=900,
        validators=_between(1, 86_400),
        help_text="For a host to start.",
    )
    command = models.JSONField(
        default=list, blank=True, help_text="The engine's client with its options, if not the plain one."
    )
    network = _engines_name("Empty is the engine's default.")
    namespace = _engines_name("Empty is commander-agents.")
    storage_class = _engines_name("Empty is the cluster's default.")
    volume_gb = models.IntegerField(
        "volume in GB", default=20, validators=_between(1, 1 << 16), help_text="For each host."
    )
    key = models.CharField(
        max_length=32, unique=True, default=new_host_key, editable=False, help_text="Labels what it makes."
    )
    problem = models.TextField(blank=True, editable=False, help_text="What the last sweep found wrong.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "pools"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Host(models.Model):
    """Another machine that runs agents: a command whose standard input and output reach `commander node`."""

    class State(models.TextChoices):
        ONLINE = "online"
        OFFLINE = "offline"
        LOST = "lost"  # an admin has said that it will not return

    class Phase(models.TextChoices):
        """How far a pool's host is. Each is saved before the engine is asked, so a crash loses no track."""

        MAKING = "making"
        READY = "ready"  # it holds a worktree
        LEAVING = "leaving"
        GONE = "gone"

    name = models.CharField(max_length=100, unique=True)
    command = models.JSONField(help_text="The program and its arguments. No shell runs it.")
    key = models.CharField(
        max_length=32, unique=True, default=new_host_key, editable=False, help_text="Names the node's home."
    )
    program = models.TextField(
        blank=True,
        default="",
        db_default="",
        editable=False,
        help_text="The `commander` that was installed there.",
    )
    state = models.CharField(max_length=16, choices=State, default=State.OFFLINE, editable=False)
    problem = models.TextField(blank=True, editable=False, help_text="Why it is offline.")
    pool = models.ForeignKey(Pool, models.SET_NULL, null=True, editable=False, related_name="hosts")
    phase = models.CharField(
        max_length=16, choices=Phase, blank=True, default="", db_default="", editable=False
    )
    engine_says = models.TextField(
        blank=True, db_default="", editable=False, help_text="Why its container does not run."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "hosts"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_pooled(self) -> bool:
        return bool(self.phase)

    @property
    def is_absent(self) -> bool:
        """Whether it is a pool's, and either not made yet or destroyed."""
        return self.is_pooled and self.phase != self.Phase.READY

    @property
    def entrance(self) -> list[str] | None:
        """The words before `commander node`, which run any program there. None if it ends otherwise."""
        words: list[str] = self.command
        is_usual = len(words) > 1 and words[-1] == "node" and words[-2].rpartition("/")[2] == "commander"
        return words[:-2] if is_usual else None

    @property
    def node_command(self) -> list[str]:
        entrance = self.entrance
        return [*entrance, self.program, "node"] if self.program and entrance is not None else self.command


class Project(models.Model):
    """A folder in which agents work."""

    name = models.CharField(max_length=200, blank=True, help_text="The folder's name, if left empty.")
    host = models.ForeignKey(Host, models.PROTECT, null=True, blank=True, related_name="projects")
    path = models.CharField(max_length=MAX_PATH)
    worktree_setup = models.TextField(
        blank=True, max_length=10_000, help_text="A shell command that runs once in each new worktree."
    )
    check_command = models.TextField(
        blank=True,
        db_default="",
        default="",
        max_length=10_000,
        help_text="A shell command that exits with 0 if a worktree's files are good.",
    )
    check_after_turn = models.BooleanField(
        default=False, db_default=False, help_text="Run the check after each turn that changed files."
    )
    check_rounds = models.PositiveSmallIntegerField(
        blank=True,
        default=0,
        db_default=0,
        validators=[MaxValueValidator(MAX_CHECK_ROUNDS)],
        help_text="How many times in a row such a check's failure goes back to the agent by itself.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "projects"
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(fields=["host", "path"], name="one_project_a_folder"),
            models.UniqueConstraint(
                fields=["path"], condition=models.Q(host=None), name="one_project_a_local_folder"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Account(models.Model):
    """A Claude config folder, and the variables that its agents start with. It is what gets billed."""

    name = models.CharField(max_length=100, unique=True)
    host = models.ForeignKey(Host, models.PROTECT, null=True, blank=True, related_name="accounts")
    config_dir = models.CharField(max_length=MAX_PATH, blank=True, help_text="A new one, if left empty.")
    names_config_dir = models.BooleanField(default=True, editable=False)
    is_default = models.BooleanField(default=False)
    env_enc = SealedField(blank=True, editable=False)
    env_names = models.JSONField(default=list, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "accounts"
        ordering = ["-is_default", "name"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"], condition=models.Q(is_default=True), name="one_default_account"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        """Lets a form choose a new default: `core.accounts.save` takes it from the account that has it."""
        super().validate_constraints(exclude={*(exclude or ()), "is_default"})

    @property
    def config(self) -> ConfigDir:
        return ConfigDir(self.config_dir, is_named=self.names_config_dir)

    def on(self, host_id: int | None) -> "Account":
        """This account as a launch on that host has it. Only a pool's host has another's account."""
        return self if host_id is None or host_id == self.host_id else self.borrowed_on(host_id)

    def borrowed_on(self, host_id: int) -> "Account":
        """This account as a pool's host has it, with a folder there. The copy must not be saved."""
        borrowed = copy.copy(self)
        borrowed.host_id, borrowed.names_config_dir = host_id, True
        borrowed.config_dir = f"{POOL_VOLUME}/accounts/{self.pk}"
        return borrowed


class BorrowedAccount(models.Model):
    """Says that a pool's host has, or had, a config folder for an account."""

    host = models.ForeignKey(Host, models.CASCADE, related_name="borrowed_accounts")
    account = models.ForeignKey(Account, models.CASCADE, related_name="loans")

    class Meta:
        db_table = "account_loans"
        constraints = [models.UniqueConstraint(fields=["host", "account"], name="one_loan_a_host")]

    def __str__(self) -> str:
        return f"{self.account} on {self.host}"


class Conversation(models.Model):
    """Ties a Claude session id to where it ran. It outlives the session, the persona and the transcript."""

    claude_session_id = models.CharField(primary_key=True, max_length=36)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="conversations")
    account = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="conversations")
    # Plain values, because those tables belong to apps above this one.
    persona_id = models.CharField(max_length=64, blank=True, db_index=True)
    session_id = models.BigIntegerField(null=True, db_index=True)
    host_id = models.BigIntegerField(null=True, blank=True, help_text="Null is the server's own machine.")
    cwd = models.TextField(blank=True)
    name = models.CharField(
        max_length=200, blank=True, db_default="", help_text="As its session was renamed."
    )
    has_messages = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "conversations"

    def __str__(self) -> str:
        return self.claude_session_id


class AuditEvent(models.Model):
    """Who did what. Rows are only ever added."""

    at = models.DateTimeField(auto_now_add=True, db_index=True)
    actor = models.CharField(max_length=150, db_index=True)
    action = models.CharField(max_length=64, db_index=True)
    target = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        db_table = "audit_log"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.target}"


class ChangeCounter(models.Model):
    """How often a topic has changed. Any process bumps it, and the server watches it."""

    topic = models.CharField(primary_key=True, max_length=40)
    count = models.BigIntegerField(default=0)

    class Meta:
        db_table = "change_counters"

    def __str__(self) -> str:
        return self.topic


class Setting(models.Model):
    """The stored value of an option that `core.options` declares. Null means its default."""

    key = models.CharField(primary_key=True, max_length=100)
    value = models.JSONField(null=True, blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "settings"
        ordering = ["key"]

    def __str__(self) -> str:
        return self.key


class ApiToken(models.Model):
    """A name for a Bearer token, of which only a hash is kept."""

    secret = models.OneToOneField("knox.AuthToken", models.CASCADE, related_name="api_token")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    scope = models.CharField(
        max_length=32,
        blank=True,
        db_default="",
        default="",
        help_text="If set, the one thing that it may read.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "api_tokens"
        ordering = ["-id"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.name} of {self.user}"


class KeyedRequest(models.Model):
    """A request that came with an Idempotency-Key, and its answer once it has one."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    status = models.SmallIntegerField(null=True)
    body = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        db_table = "keyed_requests"
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_request_a_key")]

    def __str__(self) -> str:
        return self.key


class Entitlement(models.Model):  # noqa: DJ008
    """No table: only a place for the permissions that roles grant."""

    class Meta:
        managed = False
        default_permissions = ()
        permissions = [
            ("session-watch", "List and watch sessions, and read personas"),
            ("session-manager", "Launch, type and approve"),
            ("session-rejoin", "Resume conversations and read history"),
            ("token-analytics", "Read usage and cost"),
            ("administer", "Change personas, accounts, users and settings"),
        ]
