"""Ways in which other cost tools have misread bills."""

from decimal import Decimal

from readers.made_tables import SETTLED, anthropic_page, billed, document, focus, gcp, lines, openai, table, write


def test_a_new_export_of_the_same_month_is_not_added_to_the_earlier_one(cli):
    cli("import", table("tuesday.csv", focus(4, 1), focus(6, 2)), "--exported-at", "2026-10-03T09:00:00Z")
    cli("import", table("monday.csv", focus(4, 1)), "--exported-at", "2026-10-02T09:00:00Z")

    assert billed(cli) == {"aws USD": "10"}


def test_cents_are_not_read_as_dollars(cli):
    cli("import", document("page.json", anthropic_page({5: [{"amount": "1250.50", "currency": "USD"}]})))

    assert billed(cli) == {"anthropic USD": "12.505"}


def test_a_call_in_local_time_belongs_to_its_utc_day(cli):
    write("auditor.toml", '[[price]]\nprovider = "openai"\nmodel = "m"\ninput = 10\noutput = 0\n')
    usage = {"input_tokens": 1_000_000, "output_tokens": 0}
    call = {"run_id": "r1", "object": "response", "model": "m", "usage": usage, "timestamp": "2026-10-02T01:00+05:30"}
    cli("import", table("cost.csv", openai(10, 1), openai(20, 2)), lines("calls.jsonl", call), *SETTLED)

    [run] = cli("report", "--format", "json").json["runs"]
    assert Decimal(run["cost_usd"]["responses_tokens"]) == 10
    assert billed(cli) == {"openai USD": "30"}


def test_credits_do_not_repeat_the_cost_of_their_row(cli):
    labels = [{"key": "run_id", "value": "r1"}, {"key": "team", "value": "a"}]
    cli("import", lines("gcp.jsonl", gcp(10, credits=[{"amount": -2}, {"amount": "-3"}], labels=labels)), *SETTLED)

    [run] = cli("report", "--format", "json").json["runs"]
    assert billed(cli) == {"gcp USD": "5"}
    assert Decimal(run["known_usd"]) == 5


def test_two_currencies_are_never_summed_as_one(cli):
    rows = focus(2, x_RunId="r1"), focus(2600, BillingCurrency="KRW", x_RunId="r1")
    cli("import", table("focus.csv", *rows), *SETTLED)

    [run] = cli("report", "--format", "json").json["runs"]
    assert billed(cli) == {"aws USD": "2", "aws KRW": "2600"}
    assert run["cost_usd"]["compute_and_tools"] is None
    assert "fx_missing" in [reason["code"] for reason in run["reasons"]]

    write("auditor.toml", '[[fx]]\ncurrency = "KRW"\nper_usd = 1300\n')
    [run] = cli("report", "--format", "json").json["runs"]
    assert Decimal(run["cost_usd"]["compute_and_tools"]) == 4
