"""The bodies of the review routes."""

from typing import Any

from rest_framework import serializers


class FileDiffSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(help_text="From the top of the repository.")
    old_path = serializers.CharField(allow_null=True, help_text="If it was renamed.")
    status = serializers.CharField(help_text="`added`, `modified`, `deleted` or `renamed`.")
    additions = serializers.IntegerField()
    deletions = serializers.IntegerField()
    patch = serializers.CharField(allow_blank=True, help_text="As `git diff` prints it.")
    summary = serializers.CharField(allow_null=True, help_text="Why there is no patch, if there is none.")


class DiffSerializer(serializers.Serializer[Any]):
    results = FileDiffSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    base = serializers.CharField(allow_blank=True, help_text="The commit that the work began from.")
    omitted = serializers.IntegerField(help_text="How many more files have changed than are listed.")


class RemovalQuery(serializers.Serializer[Any]):
    confirm = serializers.CharField(default="", help_text="From the 409 that named the work at risk.")
