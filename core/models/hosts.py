"""Other machines, and the pools that make them."""

import secrets

from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

POOL_VOLUME = "/volume"  # where a pool's host has all that outlives its container
POOL_REPOSITORY = f"{POOL_VOLUME}/repository"
HOSTS_TOPIC, POOLS_TOPIC = "hosts", "pools"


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
    reachable = models.JSONField(
        default=list,
        blank=True,
        help_text="What agents may reach besides the public web, such as 10.0.4.0/24 or db.internal:5432.",
    )
    open_network = models.BooleanField(
        default=False,
        help_text="Filters nothing, so agents reach the local network and a cloud's metadata address.",
    )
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
