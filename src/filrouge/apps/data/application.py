"""What the command and the server know of the data analyst."""

from pathlib import Path

from filrouge import Application

APPLICATION = Application(
    name="data",
    summary="Profile, query and plot your datasets.",
    build="filrouge.apps.data.agent:build_app",
    client_tools="filrouge.apps.data.agent:CLIENT_TOOLS",
    schema="filrouge.apps.data.storage:DATA",
    command="filrouge.apps.data.cli:command",
    routes="filrouge.apps.data.routes:router",
    uploads="filrouge.apps.data.uploads:DatasetUploads",
    web=Path(__file__).with_name("web"),
    on_delete="filrouge.apps.data.opening:clear_conversation",
    on_erase="filrouge.apps.data:erase_files",
    order=4,
)
