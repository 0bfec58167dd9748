"""A progress bar. A script that reads `--json` pays for none of the terminal's imports."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str, *, counts: bool = True) -> Iterator[Callable[..., None]]:
    """A bar on standard error, if that is a terminal. Call it with `done` and `total`.

    Without `counts`, give only the fraction that is done. The bar then shows the time spent.
    """
    if not sys.stderr.isatty():
        yield lambda done, total=1: None
        return
    from rich import progress

    from filrouge.kit.terminal import clean, console

    counters = [progress.TimeRemainingColumn(), progress.MofNCompleteColumn()]
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn("{task.percentage:>3.0f}%"),
        *(counters if counts else [progress.TimeElapsedColumn()]),
        console=console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task(clean(label), total=None if counts else 1)
        yield lambda done, total=1: bar.update(task, completed=done, total=total)
