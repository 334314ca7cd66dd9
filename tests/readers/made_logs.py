"""Made-up log lines in each format. Every writer takes the same counts, which do not overlap."""

import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import duckdb

NOON = "2026-03-01T12:00:00Z"
PRICES = "input = 3\noutput = 15\ncached_input = 0.30\ncache_write = 3.75\ncache_write_1h = 6\nsearch = 10\n"


def price(prices=PRICES, more=""):
    providers = ("openai", "anthropic", "gcp")
    return "".join(f'[[price]]\nprovider = "{provider}"\nmodel = "m"\n{prices}{more}\n' for provider in providers)


def write(name, *records, end=""):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records) + end)
    return str(name)


def query(sql, ledger="auditor.duckdb"):
    with duckdb.connect(ledger, read_only=True) as db:
        return db.execute(sql).fetchall()


def runs(cli):
    return {run["run_id"]: run for run in cli("report", "--format", "json").json["runs"]}


def estimates(cli):
    return {name: run["estimate_usd"] and Decimal(run["estimate_usd"]) for name, run in runs(cli).items()}


def anthropic_usage(uncached=0, output=0, reads=0, writes=0, long=0, searches=0, tier="standard"):
    return {
        "input_tokens": uncached,
        "output_tokens": output,
        "cache_read_input_tokens": reads,
        "cache_creation_input_tokens": writes + long,
        "cache_creation": {"ephemeral_5m_input_tokens": writes, "ephemeral_1h_input_tokens": long},
        "server_tool_use": {"web_search_requests": searches},
        "service_tier": tier,
    }


def responses(
    call, *, run="r1", at=NOON, model="m", uncached=0, output=0, reads=0, writes=0, long=0, searches=0, tier="default"
):
    details = {"cached_tokens": reads, "cache_write_tokens": writes + long}
    details["cache_write_tokens_details"] = {"ttl_30m_tokens": writes, "ttl_12h_tokens": long}
    return {
        "run_id": run,
        "id": call,
        "object": "response",
        "created_at": int(datetime.fromisoformat(at).timestamp()),
        "model": model,
        "service_tier": tier,
        "output": [{"type": "web_search_call", "status": "completed"}] * searches,
        "usage": {
            "input_tokens": uncached + reads + writes + long,
            "input_tokens_details": details,
            "output_tokens": output,
            "output_tokens_details": {"reasoning_tokens": output * 4 // 5},
            "total_tokens": uncached + reads + writes + long + output,
        },
    }


def chat(call, *, run="r1", at=NOON, model="m", uncached=0, output=0, reads=0, writes=0, tier="default"):
    usage = {
        "prompt_tokens": uncached + reads + writes,
        "prompt_tokens_details": {"cached_tokens": reads},
        "cache_creation_input_tokens": writes,
        "completion_tokens": output,
        "completion_tokens_details": {"reasoning_tokens": output * 4 // 5},
        "total_tokens": uncached + reads + writes + output,
    }
    body = {"id": call, "object": "chat.completion", "model": model, "service_tier": tier, "usage": usage}
    return {"run_id": run, "timestamp": at, **body}


def messages(call, *, run="r1", at=NOON, model="m", **counts):
    body = {"id": call, "type": "message", "model": model, "usage": anthropic_usage(**counts)}
    return {"run_id": run, "timestamp": at, **body}


def gemini(call, *, run="r1", at=NOON, model="m", uncached=0, output=0, reads=0):
    usage = {
        "promptTokenCount": uncached + reads,
        "cachedContentTokenCount": reads,
        "candidatesTokenCount": output - output * 4 // 5,
        "thoughtsTokenCount": output * 4 // 5,
        "totalTokenCount": uncached + reads + output,
    }
    return {"run_id": run, "timestamp": at, "responseId": call, "modelVersion": model, "usageMetadata": usage}


def claude(call, *, run="r1", at=NOON, model="m", **counts):
    message = {"id": call, "model": model, "role": "assistant", "usage": anthropic_usage(**counts)}
    return {"parentUuid": None, "sessionId": run, "type": "assistant", "timestamp": at, "message": message}


def litellm(call, *, run="r1", at=NOON, model="m", uncached=0, output=0, **counts):
    usage = anthropic_usage(uncached, output, **counts)
    return {
        "request_id": call,
        "call_type": "acompletion",
        "api_key": "88dc28d0f030c55ed4ab77ed8faf098196cb1c05df778539800c9f1243fe6b4b",
        "spend": 0.0,
        "prompt_tokens": uncached + usage["cache_read_input_tokens"] + usage["cache_creation_input_tokens"],
        "completion_tokens": output,
        "startTime": at,
        "model": f"anthropic/{model}",
        "custom_llm_provider": "anthropic",
        "session_id": run,
        "request_tags": [],
        "metadata": {"usage_object": usage},
        "status": "success",
        "cache_hit": "None",
    }


def span(name, attributes, *, parent="", at=NOON):
    return {
        "traceId": "t1",
        "spanId": name,
        "parentSpanId": parent,
        "startTimeUnixNano": str(int(datetime.fromisoformat(at).timestamp()) * 10**9),
        "attributes": [
            {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
            for key, value in attributes.items()
        ],
    }


def otlp(*spans):
    return {"resourceSpans": [{"resource": {"attributes": []}, "scopeSpans": [{"spans": list(spans)}]}]}


def model_span(
    call, *, run="r1", at=NOON, model="m", uncached=0, output=0, reads=0, writes=0, tier="default", parent=""
):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": model,
        "gen_ai.response.id": call,
        "gen_ai.conversation.id": run,
        "gen_ai.usage.input_tokens": uncached + reads + writes,
        "gen_ai.usage.output_tokens": output,
        "gen_ai.usage.reasoning.output_tokens": output * 4 // 5,
        "gen_ai.usage.cache_read.input_tokens": reads,
        "gen_ai.usage.cache_creation.input_tokens": writes,
        "openai.response.service_tier": tier,
    }
    return span(f"span-{call}", attributes, parent=parent, at=at)


def otel(call, **fields):
    return otlp(model_span(call, **fields))


def rollout(conversation, *events, parent=None, model="m"):
    meta = {"id": conversation, "forked_from_id": parent}
    return [
        {"timestamp": NOON, "type": "session_meta", "payload": meta},
        {"timestamp": NOON, "type": "turn_context", "payload": {"model": model}},
        *events,
    ]


def token_count(last, total, at=NOON):
    """A bare number is that many input tokens."""
    last, total = ({"input_tokens": n, "output_tokens": 0} if isinstance(n, int) else n for n in (last, total))
    info = {"last_token_usage": last, "total_token_usage": total}
    return {"timestamp": at, "type": "event_msg", "payload": {"type": "token_count", "info": info}}
