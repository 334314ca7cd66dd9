"""Takes from a provider's reply what prices the call, and leaves every word of prompt and output behind."""

import re
from collections.abc import Mapping
from typing import Any

_NAMES = ("id", "object", "type", "model", "service_tier")
_TIMES = ("created", "created_at")
_NAMES_IN_USAGE = frozenset({"type", "model", "service_tier", "inference_geo", "speed"})
_NAME = re.compile(r"[\w.:/@+=~-]{1,200}")
_LAST_EVENTS = frozenset({"response.completed", "response.incomplete", "response.failed", "response.cancelled"})


def is_name(value: object) -> bool:
    return isinstance(value, str) and _NAME.fullmatch(value) is not None


def _counts(value: Any) -> Any:
    """Usage grows new counters often, so all numbers stay. Of its text, only the keys that we know do."""
    if isinstance(value, dict):
        return {
            key: item if isinstance(item, str) else _counts(item)
            for key, item in value.items()
            if not isinstance(item, str) or (key in _NAMES_IN_USAGE and is_name(item))
        }
    if isinstance(value, list):
        return [_counts(item) for item in value if not isinstance(item, str)]
    return value


def _searches(body: Mapping[str, Any]) -> int:
    """For a body without tool_usage. Opening a page is no billable search."""
    calls = [item for item in body.get("output") or () if item.get("type") == "web_search_call"]
    return sum((call.get("action") or {}).get("type", "search") == "search" for call in calls)


class Reply:
    """One reply, whole or as the events of a stream."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {}
        self.usage: dict[str, Any] = {}
        self.tool_usage: dict[str, Any] = {}
        self.is_final = False

    def _merge(self, body: Mapping[str, Any]) -> None:
        self.names |= {key: body[key] for key in _NAMES if is_name(body.get(key))}
        self.names |= {key: body[key] for key in _TIMES if isinstance(body.get(key), int | float) and body[key] > 0}
        self._merge_usage(body.get("usage"))
        if isinstance(body.get("tool_usage"), dict):
            self.tool_usage = _counts(body["tool_usage"])
        elif body.get("object") == "response" and (searches := _searches(body)):
            self.tool_usage = {"web_search": {"num_requests": searches}}

    def _merge_usage(self, usage: object) -> None:
        if isinstance(usage, dict):
            self.usage |= {key: count for key, count in _counts(usage).items() if count is not None}

    def take_body(self, body: Mapping[str, Any]) -> None:
        self._merge(body)
        self.is_final = body.get("status") not in ("queued", "in_progress")

    def take_event(self, event: Mapping[str, Any]) -> None:
        kind = event.get("type")
        if isinstance(event.get("response"), dict):
            self._merge(event["response"])
            self.is_final = kind in _LAST_EVENTS
        elif kind == "message_start":
            self._merge(event["message"])
        elif kind == "message_delta":
            self._merge_usage(event.get("usage"))  # Its counts replace the provisional ones.
            self.is_final = bool((event.get("delta") or {}).get("stop_reason"))
        elif kind == "message_stop":
            self.is_final = True
        elif "choices" in event:
            self._merge(event)
            self.is_final = is_usage_chunk(event)
            if self.names.get("object") == "chat.completion.chunk":
                self.names["object"] = "chat.completion"

    def fields(self) -> dict[str, Any]:
        """Provisional counts are dropped, because they would pass for the whole call."""
        if not (self.is_final and self.usage):
            return self.names | {"usage": None}
        return self.names | {"usage": self.usage} | ({"tool_usage": self.tool_usage} if self.tool_usage else {})


def is_usage_chunk(event: Mapping[str, Any]) -> bool:
    """The extra chunk that ends a chat stream when the request sets stream_options.include_usage."""
    return event.get("choices") == [] and bool(event.get("usage"))
