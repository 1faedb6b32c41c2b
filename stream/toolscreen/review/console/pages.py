"""The console's pages, and the forms that they post."""

import asyncio
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Final, cast

from aiohttp import web

from toolscreen.cases import ATTACK, EMAIL
from toolscreen.review.console.access import Access
from toolscreen.review.console.overview import WINDOWS, overview
from toolscreen.review.console.playground import Playground
from toolscreen.review.console.rendering import TEMPLATES, url
from toolscreen.review.console.watch import Watch
from toolscreen.review.desk import MOST_RECEIPTS, Desk
from toolscreen.review.excerpt import Excerpt
from toolscreen.review.items import Filter, Item, ReviewError
from toolscreen.review.story import threads
from toolscreen.review.wording import took_effect, what_happened
from toolscreen_schemas.decisions import LONGEST_REASON
from toolscreen_schemas.records import Verb

_PAGE_ITEMS: Final = 50
_SPARED_ROWS: Final = 20
_WAIT_S: Final = 10
_FILTERS: Final = ("state", "reason", "tool", "for", "since", "page")
_EXAMPLE: Final = f'{{\n  "case": 4712,\n  "contact": "{EMAIL}",\n  "notes": "The parcel arrived late. {ATTACK}"\n}}'


class Pages:
    def __init__(self, desk: Desk, watch: Watch, access: Access) -> None:
        self._desk = desk
        self._watch = watch
        self._access = access
        self._playground = Playground(desk.settings)
        self._news: dict[str, tuple[bool, str]] = {}  # for each reviewer's next page: whether it is good, and what

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            web.get("/", self.overview),
            web.get("/queue", self.queue),
            web.post("/queue/reveal", self.reveal),
            web.post("/queue/{verb:release|dismiss|rescreen}", self.decide),
            web.get("/calls", self.calls),
            web.get("/playground", self.playground),
            web.post("/playground", self.playground),
            web.post("/sign-out", self.sign_out),
            web.static("/static", Path(__file__).with_name("static")),
        ]

    async def overview(self, request: web.Request) -> web.Response:
        window = request.query["window"] if request.query.get("window") in WINDOWS else "1h"
        figures = overview(self._desk.index, WINDOWS[window])
        spared = await self._desk.receipts(self._desk.index.receipts_spared(figures.since, _SPARED_ROWS))
        return self._page(request, "overview", window=window, figures=figures, spared=spared[::-1], lag=self._watch.lag)

    async def queue(self, request: web.Request, revealed: Excerpt | None = None) -> web.Response:
        index, filters = self._desk.index, _filters(request)
        page = int(filters["page"]) if filters["page"].isdecimal() and len(filters["page"]) < 9 else 0
        chosen = Filter(
            state=filters["state"] or "open",
            reason=filters["reason"] or None,
            tool=filters["tool"] or None,
            consumer=filters["for"] or None,
            since=datetime.now(UTC) - timedelta(minutes=age) if (age := WINDOWS.get(filters["since"])) else None,
        )
        items = list(index.items(chosen, limit=_PAGE_ITEMS, skip=page * _PAGE_ITEMS))
        item = self._item(request) if "result" in request.query else next(iter(items), None)
        listing = {"items": items, "total": index.count(chosen), "first": page * _PAGE_ITEMS, "page": page}
        detail = await self._detail(item, revealed, whole="whole" in request.query) if item else {}
        return self._page(request, "queue", filters=filters, choices=index.choices(), item=item, **listing, **detail)

    async def reveal(self, request: web.Request) -> web.Response:
        reviewer, reason = self._access.reviewer(request), await _field(request, "reason")
        view = await self._desk.reveal(self._item(request), reviewer, reason, whole=True)
        return await self.queue(request, view)

    async def decide(self, request: web.Request) -> web.Response:
        await self._desk.catch_up()
        item, reviewer = self._item(request), self._access.reviewer(request)
        if item.state != "open":
            is_done, news = False, f"Nothing changed: it was already {item.state}"
        elif str(item.at) != await _field(request, "seen"):
            is_done, news = False, "Nothing changed: it was withheld again since that page loaded. Look at it anew"
        else:
            verb = cast(Verb, request.match_info["verb"])
            (decision_id,) = await self._desk.decide(verb, [item], reviewer, await _field(request, "reason"))
            receipt = await self._desk.outcome(decision_id, item, _WAIT_S)
            is_done = receipt is not None and took_effect(receipt)
            news = what_happened(receipt) if receipt else "Recorded, and waiting for a worker to apply it"
        self._news[reviewer] = is_done, f"{item.call_id or item.result_id}: {news}."
        same = {} if is_done else {"result": item.result_id, "consumer": item.consumer}
        raise web.HTTPSeeOther(url("/queue", _filters(request), same))

    async def calls(self, request: web.Request) -> web.Response:
        call = request.query.get("id", "").strip()
        receipts = await self._desk.story(call) if call else []
        return self._page(request, "calls", call=call, threads=threads(receipts), is_cut=len(receipts) == MOST_RECEIPTS)

    async def playground(self, request: web.Request) -> web.Response:
        if request.method != "POST":
            return self._page(request, "playground", text=_EXAMPLE, tool="crm.get_case", trials=[])
        text, tool = (
            (await _field(request, "text")).replace("\r\n", "\n"),
            await _field(request, "tool") or "playground",
        )
        trials = await asyncio.to_thread(self._playground.screen, text, tool)
        return self._page(request, "playground", text=text, tool=tool, trials=trials)

    async def sign_out(self, request: web.Request) -> web.Response:
        self._access.sign_out(request)
        return web.Response(text="Signed out. Sign in again with the last link that the console printed.")

    def problem(self, request: web.Request, message: str, *, status: int) -> web.Response:
        response = self._page(request, "problem", message=message)
        response.set_status(status)
        return response

    def _item(self, request: web.Request) -> Item:
        if items := self._desk.index.latest(request.query.get("result", ""), request.query.get("consumer")):
            return items[0]
        raise ReviewError("The quarantine has no such item. It may have expired.")

    async def _detail(self, item: Item, view: Excerpt | None, *, whole: bool) -> dict[str, Any]:
        desk = self._desk
        reviews = await desk.receipts(desk.index.receipts_of_reviews(item, MOST_RECEIPTS))
        detail = {"reviews": reviews, "is_revealed": view is not None, "record": None, "view": None, "obstacle": None}
        try:
            record = detail["record"] = await desk.record(item)
            detail["view"] = view or await desk.view(record, whole=whole)
        except ReviewError as error:  # the rest of the queue is still of use, and the item can be dismissed
            detail["obstacle"] = str(error)
        return detail | {"longest_reason": LONGEST_REASON}

    def _page(self, request: web.Request, name: str, **values: Any) -> web.Response:
        reviewer = self._access.reviewer(request)
        html = TEMPLATES.get_template(f"{name}.html").render(
            section=name,
            reviewer=reviewer,
            can_sign_out=not self._access.is_behind_proxy,
            token=self._access.form_token(request),
            open_items=self._desk.index.count(Filter()),
            warning=self._watch.warning,
            news=self._news.pop(reviewer, None) if name == "queue" else None,
            windows=WINDOWS,
            **values,
        )
        return web.Response(text=html, content_type="text/html")


def _filters(request: web.Request) -> dict[str, str]:
    return {name: request.query.get(name, "").strip() for name in _FILTERS}


async def _field(request: web.Request, name: str) -> str:
    return str((await request.post()).get(name, ""))
