"""The commands that write files for others: the demo, exports and templates."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="Where to put it.")] = Path("auditor-demo"),
) -> None:
    """Audit a made-up month, and leave it in a folder to explore."""
    from auditor.demo import run_demo

    run_demo(folder)
