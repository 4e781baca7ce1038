"""The routes under /nextstream. Airflow guards none of a plugin's routes, so this app guards them all."""

from importlib.resources import files
from typing import Literal

from airflow.api_fastapi.core_api.security import get_user
from fastapi import Depends, FastAPI, Request, Response
from starlette.exceptions import HTTPException

from airflow_provider_nextstream.model.errors import StreamError
from airflow_provider_nextstream.plugin import list_routes, task_routes
from airflow_provider_nextstream.plugin.pages import render

_TITLES = {401: "Log in to Airflow to see this", 403: "You may not see this", 404: "Not found"}
_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript"}


def create_app() -> FastAPI:
    app = FastAPI(openapi_url=None, dependencies=[Depends(get_user)])
    app.include_router(list_routes.router)
    app.include_router(task_routes.router)
    app.get("/static/ui.{kind}")(_static_file)
    app.exception_handler(HTTPException)(_refusal)
    app.exception_handler(StreamError)(_unreadable_state)
    return app


def _static_file(kind: Literal["css", "js"]) -> Response:
    content = (files(__package__) / "static" / f"ui.{kind}").read_bytes()
    return Response(content, media_type=_MEDIA_TYPES[kind], headers={"Cache-Control": "private, max-age=300"})


def _refusal(request: Request, error: HTTPException) -> Response:
    title = _TITLES.get(error.status_code, "That did not work")
    return render(request, "notice.html", status_code=error.status_code, title=title, text=error.detail)


def _unreadable_state(request: Request, error: StreamError) -> Response:
    text = f"{error} The API server reads the state itself, so it needs the same access to it as the workers."
    return render(request, "notice.html", status_code=502, title="The run's state cannot be read", text=text)
