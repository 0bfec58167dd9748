"""What the command and the server know of the tutor."""

from pathlib import Path

from filrouge import Application

APPLICATION = Application(
    name="tutor",
    summary="Revise Python, SQL or your team's own questions.",
    build="filrouge.apps.tutor.agent:build_app",
    client_tools="filrouge.apps.tutor.agent:CLIENT_TOOLS",
    schema="filrouge.apps.tutor.schema:TUTOR",
    command="filrouge.apps.tutor.cli:command",
    routes="filrouge.apps.tutor.routes:router",
    uploads="filrouge.apps.tutor.trainer.routes:Banks",
    web=Path(__file__).with_name("web"),
    order=1,
)
