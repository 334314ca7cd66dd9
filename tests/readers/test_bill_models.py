"""What the bills and usage exports of model providers put in the ledger."""

from itertools import product
from random import Random

from readers.made_tables import anthropic_page, document, openai, openai_page, stored, table, write

TOKENS = "service, resource, unit, tier, is_long_context"


def test_openai_line_items_are_parsed_in_every_known_spelling(cli):
    tiers = {"": "standard", "flex | ": "flex", "Batch API | ": "batch", "priority | ": "priority"}
    kinds = {"input": "input", "input_tokens": "input", "cached input": "cache_read", "output": "output"}
    kinds |= {"cache writes": "cache_write", "cache writes - 12hr": "cache_write_long"}
    models = {"gpt-5_1-2025-11-13": "gpt-5_1-2025-11-13", "gpt-image-2.5 image": "gpt-image-2.5", "ft:a:b": "ft:a:b"}
    cases = list(product(tiers, models, kinds, ("", ", long context")))
    rows = (openai(1, line_item=f"{tier}{model}, {kind}{long}") for tier, model, kind, long in cases)

    cli("import", table("cost.csv", *rows))
    assert stored(TOKENS) == [f"tokens|{models[m]}|{kinds[k]}|{tiers[t]}|{bool(long)}" for t, m, k, long in cases]


def test_a_line_item_that_cannot_be_parsed_is_still_money(cli):
    random = Random(1)
    words = ["gpt-6", ", ", " | ", "long context", "écrit", '"', "\\", "(", "%", "training", " "]
    items = ["x" + "".join(random.choices(words, k=6)) + "x" for _ in range(300)]

    cli("import", table("cost.csv", *(openai("0.5", line_item=item) for item in items)))
    assert stored("amount, service, description") == [f"0.5|-|{item}" for item in items]


def test_openai_quantities_are_tokens_or_requests_and_an_empty_day_has_no_amount(cli):
    rows = [
        openai("0E-6176", line_item="m, output", quantity="1.5", quantity_unit="1000_tokens"),
        openai("0.02", line_item="web search tool calls", quantity=2, quantity_unit="calls"),
        openai("", 6),
    ]
    cli("import", table("cost.csv", *rows))
    assert stored("amount, service, unit, quantity") == ["0|tokens|output|1500", "0.02|search|request|2", "-|-|-|-"]
    assert "no amount" in cli("import", table("lost.csv", openai("", line_item="m, input")), exits=2).err


COST = {"amount": {"value": 0.1, "currency": "usd"}, "line_item": "odd", "model": "m", "token_type": "input_cached"}


def test_a_cost_page_prefers_model_and_token_type_and_knows_its_lines(cli):
    cli("import", document("page.json", openai_page({5: [COST], 6: []})))
    assert stored(f"line, amount, {TOKENS}") == ["8|0.1|tokens|m|cache_read|-|-", "19|-|-|-|-|-|-"]


def test_a_page_with_more_warns_unless_its_successor_is_there(cli):
    def page(day, has_more):
        return document(f"{day}.json", openai_page({day: [COST]}, has_more))

    assert "has more" not in cli("import", page(6, True), page(7, False)).err
    assert "has more" not in cli("import", page(5, True)).err
    assert "1.json: this page has more, and covers only up to 2026-10-02" in cli("import", page(1, True)).err


def test_empty_usage_never_passes_for_an_empty_bill(cli):
    times = "start_time,end_time,start_time_iso,end_time_iso\n1791244800,1791331200,,\n"
    cli("import", document("usage.json", openai_page({5: []})), write("completions.csv", times))
    assert stored("amount") == []

    cli("import", document("costs.json", openai_page({7: []})))
    cli("import", write("cost.csv", times + "\n"))
    assert stored("started_at, amount") == ["2026-10-07|-", "2026-10-06|-"]


def test_openai_usage_splits_its_input_and_keeps_endpoints_apart(cli):
    tokens = {"input_tokens": 100, "input_cached_tokens": 60, "input_cache_write_tokens": 30, "output_tokens": 5}
    results = [
        {
            "object": "organization.usage.completions.result",
            "batch": True,
            "input_cache_write_12h_tokens": 10,
            **tokens,
        },
        {"object": "organization.usage.decisions.result", "input_tokens": 7, "output_tokens": 0},
        {"object": "organization.usage.web_searches.result", "num_requests": 3, "model": "m"},
    ]
    cli("import", document("usage.json", openai_page({5: results})))
    assert stored("endpoint, unit, tier, quantity", "provider_usage") == [
        "completions|cache_read|batch|60",
        "completions|cache_write|batch|20",
        "completions|cache_write_long|batch|10",
        "completions|input|batch|10",
        "completions|output|batch|5",
        "decisions|input|-|7",
        "searches|request|-|3",
    ]
    assert stored("amount") == []


def test_anthropics_cost_csv_keeps_equal_rows_and_its_rounding(cli):
    row = {"usage_date_utc": "2026-10-05", "model": "Claude Haiku 4.5", "workspace": "Lab", "context_window": "≤ 200k"}
    row |= {"token_type": "input_cache_write_1h", "cost_usd": "0.02", "cost_type": "token"}
    cli("import", table("a.csv", row, row, row | {"model": "--", "token_type": "--", "cost_type": "web_search"}))
    assert stored(f"project_is_name, rounding, {TOKENS}") == [
        *["True|0.005|tokens|Claude Haiku 4.5|cache_write_long|-|False"] * 2,
        "True|0.005|search|-|request|-|-",
    ]


def test_anthropics_pages_name_tokens_as_its_csvs_do(cli):
    about = {"model": "m", "context_window": "200k-1M", "service_tier": "batch"}
    cost = {"amount": "5", "cost_type": "tokens", "token_type": "cache_creation.ephemeral_5m_input_tokens", **about}
    usage = {
        "uncached_input_tokens": 0,
        "output_tokens": 0,
        "cache_creation": {"ephemeral_5m_input_tokens": 9},
        **about,
    }
    usage |= {"server_tool_use": {"web_search_requests": 2}}
    cli("import", document("a.json", anthropic_page({5: [cost]})), document("b.json", anthropic_page({5: [usage]})))

    assert stored(f"amount, {TOKENS}") == ["0.05|tokens|m|cache_write|batch|True"]
    assert stored(f"quantity, {TOKENS}", "provider_usage") == [
        "2|search|-|request|-|-",
        "9|tokens|m|cache_write|batch|True",
    ]


def test_openrouters_search_fee_is_split_from_its_call_and_its_cache_saving_is_not_added(cli):
    row = {"generation_id": "gen-1", "created_at": "2026-10-05 17:23:48.836", "model_permaslug": "a/b"}
    cli("import", table("or.csv", row | {"cost_total": "0.0133", "cost_web_search": "0.01", "cost_cache": "-0.002"}))
    assert stored("line, call_id, service, amount") == ["2|gen-1|search|0.01", "2|gen-1|tokens|0.0033"]
