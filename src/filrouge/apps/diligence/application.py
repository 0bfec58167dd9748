"""What the command and the server know of due diligence."""

from pathlib import Path

import click

from filrouge import Application

APPLICATION = Application(
    name="diligence",
    summary="Vet a French supplier.",
    build="filrouge.apps.diligence.agent:build_app",
    needs_model=False,
    client_keys={"demo": (False, True), "summarise": (False, True)},
    schema="filrouge.apps.diligence.archive:SCHEMA",
    command="filrouge.apps.diligence.cli:command",
    serve_options=[
        click.Option(
            ["--sanctions"],
            type=click.Path(exists=True, dir_okay=False),
            multiple=True,
            help="A sanctions list for every diligence dossier. Repeatable.",
        )
    ],
    routes="filrouge.apps.diligence.routes:router",
    uploads="filrouge.apps.diligence.uploads:DocumentUploads",
    web=Path(__file__).with_name("web"),
    on_delete="filrouge.apps.diligence.filing:forget_unfiled",
    order=3,
)
