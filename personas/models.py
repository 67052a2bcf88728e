"""Personas, their prompts' history, their bindings, and the catalogues that those name."""

from django.db import models
from django.utils import timezone

from core.models import Account
from personas import validators

TOPIC = "personas"


class Persona(models.Model):
    """A stored launch recipe, which other personas may also use as a sub-agent. `registry` writes it."""

    class Source(models.TextChoices):
        BUILTIN = "builtin"
        LOCAL = "local"
        GOVERNED = "governed"

    id = models.SlugField(primary_key=True, max_length=64, validators=[validators.persona_id])
    name = models.CharField(max_length=100, validators=[validators.one_line])
    role = models.CharField(max_length=200, blank=True, validators=[validators.one_line])
    emoji = models.CharField(max_length=32, blank=True, validators=[validators.one_line])
    color = models.CharField(max_length=64, blank=True, validators=[validators.colour])
    bg_color = models.CharField(max_length=64, blank=True, validators=[validators.colour])
    description = models.TextField(blank=True, validators=[validators.description])
    shortcut = models.CharField(max_length=1, blank=True, validators=[validators.one_line])
    sort_order = models.IntegerField(default=1000, validators=validators.SMALL_NUMBER)
    enabled = models.BooleanField(default=True)

    model = models.CharField(max_length=200, blank=True, validators=[validators.model_name])
    current_prompt = models.TextField(blank=True, validators=[validators.prompt])
    # Null leaves the choice to whoever launches.
    default_sandbox = models.BooleanField(null=True, blank=True)
    default_dangerous = models.BooleanField(null=True, blank=True)
    default_polling = models.BooleanField(null=True, blank=True)
    default_budget_usd = models.FloatField(null=True, blank=True, validators=[validators.budget])
    requires_pool = models.BooleanField(default=False, db_default=False)
    # Null is every tool, and an empty list is none.
    tools = models.JSONField(null=True, blank=True, validators=[validators.tool_list])
    disallowed_tools = models.JSONField(default=list, blank=True, validators=[validators.tool_list])

    task_owner = models.CharField(max_length=64, blank=True, validators=[validators.one_line])
    skill_tags = models.JSONField(default=list, blank=True, validators=[validators.tags])
    subagent_eligible = models.BooleanField(default=False)
    can_use_subagents = models.BooleanField(default=True)
    commander_tools = models.BooleanField(default=False, db_default=False)
    publish_to_registry = models.BooleanField(default=False)

    source = models.CharField(max_length=16, choices=Source, default=Source.LOCAL)
    factory_version = models.PositiveIntegerField(default=0)
    operator_modified = models.BooleanField(default=False)
    prompt_version = models.PositiveIntegerField(default=0)
    recipe_changed_at = models.DateTimeField(
        default=timezone.now, help_text="The last change to anything that reaches a launch."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "personas"
        ordering = ["sort_order", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_governed(self) -> bool:
        return self.source == self.Source.GOVERNED

    @property
    def is_withdrawn(self) -> bool:
        """Governed, and no longer in its source's manifest."""
        return self.is_governed and hasattr(self, "governed") and self.governed.is_withdrawn


class PromptVersion(models.Model):
    """One boot prompt that a persona has had. Rows are only ever added."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="history")
    version = models.PositiveIntegerField()
    prompt = models.TextField(blank=True)
    note = models.CharField(max_length=500, blank=True)
    author = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "persona_prompt_history"
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["persona", "version"], name="one_row_a_version")]

    def __str__(self) -> str:
        return f"{self.persona_id} v{self.version}"


class Discovered(models.Model):
    """Something found on disk. It stays in its catalogue when its file goes."""

    slug = models.SlugField(primary_key=True, max_length=64)
    name = models.CharField(max_length=255)
    description = models.TextField(blank=True)
    source_type = models.CharField(max_length=16)
    source_path = models.TextField()
    enabled = models.BooleanField(default=True)
    is_missing = models.BooleanField(default=False)
    problem = models.TextField(blank=True, help_text="Why it is refused.")

    class Meta:
        abstract = True
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug


class SkillPack(Discovered):
    """A folder, zip or Markdown file in SKILLS_DIR."""

    class Meta(Discovered.Meta):
        db_table = "skill_packs"


class CatalogueAgent(Discovered):
    """A sub-agent's Markdown file in CC_AGENTS_DIR. Personas are never copied here."""

    definition = models.JSONField(default=dict)

    class Meta(Discovered.Meta):
        db_table = "cc_agents"
        verbose_name = "agent file"


class Binding(models.Model):
    """Gives a persona a skill or a sub-agent.

    Names its target by slug, so that a persona can move to a machine that lacks the target.
    """

    importance = models.IntegerField(default=0, validators=validators.SMALL_NUMBER)
    sort_order = models.IntegerField(default=0, validators=validators.SMALL_NUMBER)

    class Meta:
        abstract = True
        ordering = ["sort_order", "id"]


class SkillBinding(Binding):
    class LoadMode(models.TextChoices):
        ON_DEMAND = "on_demand", "On demand"
        PRELOAD = "preload", "Preload"

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="skill_bindings")
    skill_pack_slug = models.SlugField(max_length=64)
    load_mode = models.CharField(max_length=16, choices=LoadMode, default=LoadMode.ON_DEMAND)

    class Meta(Binding.Meta):
        db_table = "persona_skill_packs"
        verbose_name = "skill"
        constraints = [
            models.UniqueConstraint(fields=["persona", "skill_pack_slug"], name="one_binding_a_pack"),
            models.CheckConstraint(
                condition=models.Q(load_mode__in=["on_demand", "preload"]), name="known_load_mode"
            ),
        ]

    def __str__(self) -> str:
        return self.skill_pack_slug


class FleetBinding(Binding):
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="fleet_bindings")
    agent_slug = models.CharField(max_length=80)
    enabled = models.BooleanField(default=True)
    overrides = models.JSONField(default=dict, blank=True)

    class Meta(Binding.Meta):
        db_table = "persona_cc_agents"
        verbose_name = "sub-agent"
        constraints = [models.UniqueConstraint(fields=["persona", "agent_slug"], name="one_binding_an_agent")]

    def __str__(self) -> str:
        return self.agent_slug


class ConfigLayer(models.Model):
    """Values for the descriptor's tunables."""

    config = models.JSONField(default=dict, blank=True)
    updated_at = models.DateTimeField(auto_now=True)
    updated_by = models.CharField(max_length=150, blank=True)

    class Meta:
        abstract = True


class PersonaConfig(ConfigLayer):
    persona = models.OneToOneField(Persona, models.CASCADE, related_name="config_layer")

    class Meta:
        db_table = "persona_cc_config"
        verbose_name = "Claude Code settings"

    def __str__(self) -> str:
        return "Persona layer"


class AccountConfig(ConfigLayer):
    account = models.OneToOneField(Account, models.CASCADE, related_name="config_layer")

    class Meta:
        db_table = "account_cc_config"
        verbose_name = verbose_name_plural = "Claude Code defaults"

    def __str__(self) -> str:
        return "Account layer"
