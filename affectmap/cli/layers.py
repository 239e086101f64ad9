"""Commands that look into the predictor: by which layers it reaches a feeling, and how it bears degraded images."""

import click

from .console import progress_bar, say, show, show_table, with_django

features_option = click.option(
    "--features", type=click.Choice(["encoder", "classic"], False), default="encoder", show_default=True
)


@click.command()
@click.argument("study")
@click.option("--seen", multiple=True, metavar="SCALE", help="A scale of what is seen, such as gloss.")
@click.option("--judged", multiple=True, metavar="SCALE", help="A scale of how it is judged, such as naturalness.")
@click.option("--felt", multiple=True, metavar="SCALE", help="A scale of what is felt, such as liking.")
@features_option
@with_django
def layers(study: str, features: str, **sorted_scales: tuple[str, ...]) -> None:
    """Show how much of each feeling in STUDY passes through what is seen and how it is judged.

    Repeat an option for each of its scales; the others stay out. The tables layer_routes, layer_scales,
    layer_accuracy and layer_held_out hold the details.
    """
    from emotionspace.reports.layers import findings
    from emotionspace.selectors.layers import required
    from emotionspace.services.layers import fit_layers
    from surveys.selectors.studies import get_study

    found = get_study(study)
    with progress_bar() as progress:
        problems = fit_layers(found, sorted_scales, features, progress)
    show(*["These ratings are simulated."] * found.simulated, *findings(required(found, "layers")))
    say(*problems)


@click.command()
@click.argument("study")
@features_option
@with_django
def robustness(study: str, features: str) -> None:
    """Print STUDY's held-out accuracy under noise, blur and JPEG compression, as CSV.

    The encoder is compared with the classic features alone. The table robustness_by_scale holds the details.
    """
    from emotionspace.reports.robustness import findings
    from emotionspace.selectors.layers import required
    from emotionspace.services.robustness import check_robustness
    from emotionspace.tables import layers as tables
    from surveys.selectors.studies import get_study

    found = get_study(study)
    with progress_bar() as progress:
        problems = check_robustness(found, features, progress)
    show_table(tables.robustness(result := required(found, "robustness")), found)
    say(*["These ratings are simulated."] * found.simulated, *findings(result), *problems)


COMMANDS = [layers, robustness]
