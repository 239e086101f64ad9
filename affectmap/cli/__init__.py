"""The `affectmap` command. Results go to standard output, and everything else to standard error.

Each command imports what it needs once Django has started, which also keeps `--help` quick.
"""

import os
import sys

import click

from jobs.errors import Refusal

from . import analysis, backups, data, layers, maps, results, sets, site, tokens


@click.group(
    commands=[
        each
        for module in (site, tokens, backups, data, analysis, layers, results, maps, sets)
        for each in module.COMMANDS
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="affectmap")
def affectmap() -> None:
    """Measure how images make people feel.

    All state lives in the folder that AFFECTMAP_DATA names; by default, in your user data directory.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A failure is one sentence and a non-zero exit."""
    try:
        affectmap.main(arguments, prog_name="affectmap", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        sys.exit(error.format_message())
    except click.ClickException as error:
        click.echo(" ".join(error.format_message().split()), err=True)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit("Interrupted.")
    except Refusal as refusal:
        sys.exit(str(refusal))
    except OSError as error:
        where = f": {os.fsdecode(error.filename)}" if error.filename else ""
        sys.exit(f"{error.strerror or error}{where}.")
