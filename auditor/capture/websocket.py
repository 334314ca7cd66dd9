"""Relays a WebSocket. On the Responses API each response is a call; any other session has unknown usage."""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping

from aiohttp import ClientWebSocketResponse, WSCloseCode, WSMsgType, web

from auditor.capture.call import Call, json_object
from auditor.capture.call_log import CallLog

Socket = ClientWebSocketResponse | web.WebSocketResponse


class _Session:
    def __init__(self, log: CallLog, provider: str, headers: Mapping[str, str]) -> None:
        self.log = log
        self.provider = provider
        self.headers = headers
        self.asked: deque[Call] = deque()
        self.running: dict[str, Call] = {}

    def begin(self, api: str, model: object) -> Call:
        return Call(self.log, self.provider, api, model, self.headers)

    def sent(self, message: str | bytes) -> None:
        event = json_object(message)
        if event.get("type") == "response.create":
            self.asked.append(self.begin("responses", event.get("model")))

    def received(self, message: str | bytes) -> None:
        event = json_object(message)
        if event.get("type") == "error" and self.asked and not self.running:
            call = self.asked.popleft()
            if isinstance(status := event.get("status"), int):
                call.answered(status, {})
            call.end("failed")
        elif isinstance(response := event.get("response"), dict):
            name = str(response.get("id"))
            if name not in self.running:
                self.running[name] = self.asked.popleft() if self.asked else self.begin("responses", None)
            self.running[name].take_event(event)
            if self.running[name].reply.is_final:
                self.running.pop(name).end()

    def close(self) -> None:
        for call in (*self.asked, *self.running.values()):
            call.end("abandoned")


async def _pump(source: Socket, target: Socket, watch: Callable[[str | bytes], None] | None) -> None:
    async for message in source:
        if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            break
        if watch:
            watch(message.data)
        if message.type is WSMsgType.TEXT:
            await target.send_str(message.data)
        else:
            await target.send_bytes(message.data)
    is_broken = source.close_code == WSCloseCode.ABNORMAL_CLOSURE  # A code that may not be sent.
    await target.close(code=WSCloseCode.INTERNAL_ERROR if is_broken else source.close_code or WSCloseCode.OK)


async def relay_websocket(
    request: web.BaseRequest, upstream: ClientWebSocketResponse, log: CallLog, provider: str
) -> web.WebSocketResponse:
    agent = web.WebSocketResponse(protocols=[upstream.protocol] if upstream.protocol else (), max_msg_size=0)
    await agent.prepare(request)
    session = _Session(log, provider, request.headers)
    is_read = request.path.endswith("/responses")
    if not is_read:
        session.asked.append(session.begin("other", request.query.get("model")))
    try:
        await asyncio.gather(
            _pump(agent, upstream, session.sent if is_read else None),
            _pump(upstream, agent, session.received if is_read else None),
            return_exceptions=True,
        )
    finally:
        session.close()
    return agent
