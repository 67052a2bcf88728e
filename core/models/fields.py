"""Kinds of column."""

from django.db import models


class SealedField(models.TextField[str, str]):
    """A column of ciphertexts. Read and write it through `core.sealing`."""
