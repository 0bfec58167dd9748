"""What the command and the server know of the shop."""

from pathlib import Path

from filrouge import Application

APPLICATION = Application(
    name="shop",
    summary="Run the shop assistant and its back office.",
    build="filrouge.apps.shop.agent:build_served_app",
    needs_model=False,
    client_tools="filrouge.apps.shop.agent:CLIENT_TOOLS",
    schema="filrouge.apps.shop.schema:SHOP",
    command="filrouge.apps.shop.cli:command",
    routes="filrouge.apps.shop.routes:router",
    uploads="filrouge.apps.shop.uploads:StaffUploads",
    web=Path(__file__).with_name("web"),
    order=2,
)
