from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError
from django.db import transaction

from core import audit, roles, tokens
from core.commands import ServiceCommand


class Command(ServiceCommand):
    help = "Create the user if need be, and print a token for `Authorization: Bearer`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--role", choices=roles.ROLES, help="set the user's role (a new user: operator)")
        parser.add_argument("--name", default="command line", help="a label for the token")

    def handle(self, *args: Any, user: str, role: str | None, name: str, **options: Any) -> None:
        try:
            User._meta.get_field("username").clean(user, None)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        with transaction.atomic():
            owner, is_new = User.objects.get_or_create(
                username=user, defaults={"password": make_password(None)}
            )
            if is_new and (twin := User.objects.filter(username__iexact=user).exclude(pk=owner.pk).first()):
                raise CommandError(f"{user} differs only in case from the user {twin}. Give that name.")
            if not owner.is_active:
                raise CommandError(f"{user} is disabled. Enable the user in admin first.")
            before = roles.role_of(owner)
            if role or is_new:
                roles.set_role(actor=audit.COMMAND_LINE, user=owner, role=role or "operator")
            _, text = tokens.issue(actor=audit.COMMAND_LINE, user=owner, name=name[:100])
        if is_new:
            self.stderr.write(f"Created the {role or 'operator'} {user}.")
        elif role and role != before:
            self.stderr.write(
                f"{user} is now {role}, for every token and login. The role was {before or 'none'}."
            )
        self.stdout.write(text)
