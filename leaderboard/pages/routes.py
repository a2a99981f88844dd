"""What the server answers beside the Gradio app: `irg submit`, status pages and files."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from irg_bench.archive import MAX_ARCHIVE_BYTES, Refused
from irg_bench.errors import InputError
from irg_bench.games.presentation import Drawing
from irg_bench.images import png_bytes
from leaderboard import results
from leaderboard.board import Board, TryLater
from leaderboard.contents import Contents
from leaderboard.pages import browsing, views
from leaderboard.ranking import Row

_NO_SNIFFING = {"X-Content-Type-Options": "nosniff"}


class _TurnedAway(Exception):
    def __init__(self, status: int, problem: str) -> None:
        super().__init__(problem)
        self.status = status


def router(board: Board) -> APIRouter:
    routes = APIRouter()

    @routes.post("/api/submissions")
    async def submit(request: Request) -> Response:
        try:
            return await _take_in(board, request)
        except Refused as refusal:
            return _problems(422, *refusal.problems)
        except TryLater as limit:
            return _problems(429, str(limit), headers={"Retry-After": str(limit.seconds)})
        except _TurnedAway as error:
            return _problems(error.status, str(error))
        except InputError as error:
            return _problems(400, str(error))
        except ClientDisconnect:
            return _problems(400, "The upload was cut short.")
        except OSError as error:
            return _problems(503, error.strerror or str(error))

    @routes.get("/views/{name}")
    def view(name: str, request: Request) -> Response:
        if name not in browsing.VIEWS:
            raise HTTPException(404)
        html = browsing.render(board, name, request.query_params)
        return HTMLResponse(html, headers={"Cache-Control": "no-store"})

    @routes.get("/submissions/{id}")
    def status(id: str) -> Response:
        standings = board.standings()
        if (row := standings.rows.get(id)) is None:
            text = views.notice("This board has no such submission.")
            return HTMLResponse(views.document("Not found", [text], home="/"), 404)
        parts = [views.entry(standings, row, board.activity.get(id, ""))]
        title = "Hidden" if row.status == "hidden" else row.entry.title
        home = f"/?table={table.key}" if (table := standings.table_of(id)) else "/"
        return HTMLResponse(views.document(title, parts, home=home, refresh=row.status == "queued"))

    @routes.get("/pictures/{id}/{hash}.png")
    def picture(id: str, hash: str) -> Response:
        return _picture(board, id, lambda contents: hash)

    @routes.get("/pictures/{id}/{episode:int}/{frame:int}.png")
    def drawing(id: str, episode: int, frame: int) -> Response:
        return _picture(
            board,
            id,
            lambda c: c.game.presentation.view(c.transcript.episodes[episode])[frame].image,
        )

    @routes.get("/results.csv")
    def csv(request: Request) -> Response:
        return _download(results.as_csv(_chosen(board, request)), "text/csv")

    @routes.get("/results.parquet")
    def parquet(request: Request) -> Response:
        return _download(
            results.as_parquet(_chosen(board, request)), "application/vnd.apache.parquet"
        )

    # Gradio would hand out uploads and its cache, and relay other addresses. No page needs that.
    @routes.api_route("/gradio_api/file{rest:path}", methods=["GET", "HEAD"], response_model=None)
    @routes.api_route("/gradio_api/proxy{rest:path}", methods=["GET", "HEAD"], response_model=None)
    def closed(rest: str) -> NoReturn:
        raise HTTPException(404)

    return routes


def _chosen(board: Board, request: Request) -> list[Row]:
    """The rows of the table that the query names, or else of all, that fit its filters."""
    standings, query = board.standings(), request.query_params
    tables = {table.key: table.rows for table in standings.tables}
    if (key := query.get("table")) and key not in tables:
        raise HTTPException(404, "This board has no such table.")
    rows = tables[key] if key else results.all_rows(standings)
    return [row for row in rows if results.fits(row, query)]


def _picture(board: Board, id: str, find: Callable[[Contents], str | Drawing | None]) -> Response:
    try:
        row = board.row(id)
        if row.status == "hidden" or not (found := find(contents := board.contents(row.entry))):
            raise HTTPException(404)
        with contents.pictures() as load:
            png = png_bytes(load(found) if isinstance(found, str) else found(load))
    except (InputError, IndexError):
        raise HTTPException(404) from None
    return Response(png, 200, {**_NO_SNIFFING, "Cache-Control": "max-age=3600"}, "image/png")


async def _take_in(board: Board, request: Request) -> Response:
    # Otherwise any page that a maintainer visits could post to their local board.
    if (origin := request.headers.get("origin")) and urlsplit(origin).netloc != request.url.netloc:
        raise _TurnedAway(403, "Another site's page cannot submit here.")
    user = None
    if board.on_space:
        user = await run_in_threadpool(_hub_user, request.headers.get("authorization", ""))
        await run_in_threadpool(board.check_limits, user)
    too_large = _TurnedAway(413, "The archive is over the limit of 1 GB.")
    if int(request.headers.get("content-length", 0)) > MAX_ARCHIVE_BYTES:
        raise too_large
    with tempfile.TemporaryDirectory(dir=board.store.work("uploads")) as folder:
        path = Path(folder) / "upload.zip"
        with path.open("wb") as file:
            async for block in request.stream():
                if file.tell() + len(block) > MAX_ARCHIVE_BYTES:
                    raise too_large
                file.write(block)
        receipt = await run_in_threadpool(board.submit, path, user)
    return JSONResponse({**asdict(receipt), "url": receipt.url}, 200 if receipt.duplicate else 201)


def _hub_user(authorization: str) -> str:
    """Whose token this is. The token goes to the Hub and nowhere else."""
    from huggingface_hub import HfApi

    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise _TurnedAway(401, "This board needs a Hub token. Run: hf auth login")
    try:
        account = HfApi().whoami(token=token.strip())
    except Exception as error:  # The client raises several kinds, and some quote the request.
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403):
            raise _TurnedAway(401, "The Hub refused your token. Run: hf auth login") from None
        raise _TurnedAway(503, "The board could not ask the Hub who you are. Try again.") from None
    return str(account["name"])


def _problems(status: int, *problems: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"problems": problems}, status, headers)


def _download(data: bytes, kind: str) -> Response:
    return Response(data, 200, {**_NO_SNIFFING, "Content-Disposition": "attachment"}, kind)
