from django.db import models


class Persona(models.Model):
    """A stored launch recipe: a boot prompt, a model and the defaults to start with."""

    class Source(models.TextChoices):
        BUILTIN = "builtin"
        LOCAL = "local"
        GOVERNED = "governed"

    id = models.SlugField(primary_key=True, max_length=64)
    name = models.CharField(max_length=100)
    role = models.CharField(max_length=200, blank=True)
    emoji = models.CharField(max_length=32, blank=True)
    color = models.CharField(max_length=64, blank=True)
    bg_color = models.CharField(max_length=64, blank=True)
    description = models.TextField(blank=True)
    shortcut = models.CharField(max_length=1, blank=True)
    sort_order = models.IntegerField(default=1000)
    enabled = models.BooleanField(default=True)

    model = models.CharField(max_length=200, blank=True)
    current_prompt = models.TextField(blank=True)
    # Null leaves the choice to whoever launches.
    default_sandbox = models.BooleanField(null=True, blank=True)
    default_dangerous = models.BooleanField(null=True, blank=True)
    default_polling = models.BooleanField(null=True, blank=True)

    task_owner = models.CharField(max_length=64, blank=True)
    skill_tags = models.JSONField(default=list, blank=True)
    subagent_eligible = models.BooleanField(default=False)
    can_use_subagents = models.BooleanField(default=True)
    publish_to_registry = models.BooleanField(default=False)

    source = models.CharField(max_length=16, choices=Source, default=Source.LOCAL)
    factory_version = models.PositiveIntegerField(default=0)
    operator_modified = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "personas"
        ordering = ["sort_order", "id"]

    def __str__(self) -> str:
        return self.name
