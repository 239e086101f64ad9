"""The command that looks after tokens for the API."""

import click

from .console import say, show, with_django


@click.command()
@click.argument("name", required=False)
@click.option("--user", "username", metavar="USERNAME", help="Whose it is; by default, the site owner's.")
@click.option("--revoke", is_flag=True, help="End the token with this NAME.")
@with_django
def token(name: str | None, username: str | None, revoke: bool) -> None:
    """Print a new token for the API, once. NAME says what it is for; without one, the names are listed."""
    from affectmap.accounts.services import account
    from affectmap.api import tokens

    user = account(username)
    if revoke:
        tokens.revoke(user, name or "")
        say("That token no longer works.")
    elif name is None:
        show(*user.api_tokens.order_by("pk").values_list("name", flat=True))
    else:
        show(tokens.new_token(user, name))


COMMANDS = [token]
