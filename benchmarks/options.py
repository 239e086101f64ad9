"""The command line of the benchmarks that read published images."""

import argparse
import tempfile
from pathlib import Path


def data_parser(description: str | None, folders: str) -> argparse.ArgumentParser:
    """The cache of features is the same for all of them, so an image is encoded once."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=f"the folder that holds {folders}")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "affectmap-benchmark-features")
    return parser
