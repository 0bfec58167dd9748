"""The data analyst's own route, for the images that its tool draws."""

from fastapi import APIRouter, HTTPException, Response

from filrouge.apps.data import load_plot
from filrouge.kit.server import TheUser

router = APIRouter()


@router.get(
    "/users/{user_id}/plots/{plot_id}",
    response_class=Response,
    responses={200: {"content": {"image/png": {}}}},
)
async def plot(user: TheUser, plot_id: str) -> Response:
    """The image whose `plot_id` the tool `plot` returned."""
    png = await load_plot(user.store, app_name=user.app_name, user_id=user.user_id, plot_id=plot_id)
    if not png:
        raise HTTPException(404, "Plot not found")
    return Response(png, media_type="image/png")
