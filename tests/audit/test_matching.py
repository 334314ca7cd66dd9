"""How billed money reaches runs."""

import json

import pytest
from month import at, billed, bucket, call, decision, focus, job, table

GPU = {"provider": "gpucloud", "category": "compute_and_tools", "start": "2026-10-05"}


def usage_export(tokens, day=5, **fields):
    counts = {"num_model_requests": 1, "input_tokens": tokens, "output_tokens": 0, "input_cached_tokens": 0}
    return bucket(day) | {"model": "gpt-6-sol", "project_id": ""} | counts | fields


def test_a_run_gets_what_its_logs_explain_and_no_more(month):
    month.runs("r")
    month.csv("cost.csv", billed("0.5"))

    run = month.run()
    assert (run.responses_tokens, run.known_usd, run.at_most_usd) == (None, "0.2", "0.5")
    assert month.sums() == ("0.5", "0.2", "0", "0.3")


def test_usage_that_names_no_run_explains_nothing_even_under_a_share(month):
    month.runs("r")
    month.log(call(None), name="stray.jsonl")
    month.csv("cost.csv", billed("0.2"), billed("0.2"))
    assert month.run().codes == {"unexplained_charges"}

    month.policy(table("share", provider="openai"))
    assert (month.run().codes, month.run().known_usd) == ({"unexplained_charges"}, "0.2")


def test_a_share_of_one_project_does_not_take_a_bill_that_names_none(month):
    month.runs("r", project="eval")
    month.csv("cost.csv", billed("90", item=""))
    month.policy(table("share", provider="openai", project="eval"))

    assert (month.run().total_usd, month.run().known_usd) == (None, "0.2")


def test_free_tokens_under_a_share_cost_nothing_once_the_bill_is_in(month):
    month.runs("r")
    month.policy(table("share", provider="openai"))
    assert month.run().codes == {"bill_missing"}

    month.csv("cost.csv", billed(""))
    assert month.run().total_usd == "0"


def test_a_cut_off_log_cannot_divide_a_shared_pool(month):
    month.runs("a", "b")
    month.write("more.jsonl", json.dumps(call("a")) + "\n" + json.dumps(call("a"))[:50])
    month.csv("cost.csv", billed("0.4"))
    month.policy(table("share", provider="openai"))

    assert month.run("a").codes == {"log_incomplete"}


def test_a_rule_for_the_rest_takes_no_more_than_its_own_lines(month):
    month.runs("r")
    month.csv("cost.csv", billed("0.7", project="a"), billed("2", project="support"))
    month.policy(table("assign", project="support", only_unexplained=True, owner="bot"))

    assert month.sums() == ("2.7", "0.2", "2", "0.5")
    assert month.run().at_most_usd == "0.7"


def test_the_first_rule_that_selects_a_line_takes_it(month):
    month.csv(
        "cost.csv", billed("1", project="a"), billed("2", day=6, project="a"), billed("4", item="gpt-6-luna, input")
    )
    rules = [table("assign", project="a", to="2026-10-05", owner="x"), table("assign", model="GPT-6 Sol", owner="y")]
    month.policy(*rules)

    [line] = month.json("statement")["lines"]
    assert (line["by_owner"], line["unattributed"]) == ({"x": "1", "y": "2"}, "4")


def test_an_assigned_line_is_split_by_the_logs_of_its_run(month):
    month.log(call("r", searches=2), decision("r"))
    month.receipt("r")
    month.csv("cost.csv", billed("0.45", item=""))
    month.policy(table("assign", provider="openai", run="r"))

    run = month.run()
    assert (run.responses_tokens, run.decision_calls, run.web_search, run.total_usd) == ("0.4", "0.01", "0.04", "0.45")


def test_a_usage_export_carries_a_discount(month):
    month.runs("a", "b")
    month.csv("cost.csv", billed("0.3"))
    assert month.run("a").codes == {"logs_exceed_bill"}

    month.csv("usage.csv", usage_export(200_000))
    assert month.run("a").total_usd == "0.15"


def test_a_usage_export_shows_calls_that_a_discount_would_hide(month):
    month.runs("r")
    month.csv("cost.csv", billed("0.2"))
    month.csv("usage.csv", usage_export(200_000))

    assert (month.run().codes, month.run().known_usd) == ({"unexplained_charges"}, "0.1")


def test_a_filtered_usage_export_does_not_explain_away_money(month):
    month.runs("r")
    month.csv("cost.csv", billed("5"))
    month.csv("usage.csv", usage_export(100_000))

    assert (month.run().codes, month.run().known_usd) == ({"unexplained_charges"}, "0.2")


def test_an_export_without_decisions_is_not_held_against_them(month):
    month.runs("r", model="gpt-6-luna")
    month.log(decision("r"), name="decisions.jsonl")
    month.csv("cost.csv", billed("0.015", item="gpt-6-luna, input"))
    month.csv("usage.csv", usage_export(100_000, model="gpt-6-luna"))

    assert month.run().total_usd == "0.015"


@pytest.mark.parametrize("naming", [{"resource": "i-0abc"}, {"resource_id": "I-0ABC"}, {"id": "i-0abc"}])
def test_a_record_that_names_an_instance_takes_its_lines(month, naming):
    instance = {"ResourceId": "arn:aws:ec2:eu:111:instance/i-0abc"}
    hours = instance | {
        "ConsumedQuantity": "3",
        "ConsumedUnit": "Hours",
        "PricingQuantity": "3",
        "PricingUnit": "Hours",
    }
    month.csv("aws.csv", focus("6", **hours), focus("0.3", **instance, ChargeDescription="traffic"))
    month.csv("meter.csv", job("a", "aws") | naming, job("b", "aws", at(time="14:00"), at(time="16:00")) | naming)

    runs = month.report()
    assert (runs["a"].compute_and_tools, runs["b"].compute_and_tools) == ("2.1", "4.2")


def test_an_instance_billed_for_longer_than_logged_is_not_all_the_runs(month):
    hours = {"ResourceId": "i-0abc", "ConsumedQuantity": "4", "ConsumedUnit": "Hours"}
    month.csv("aws.csv", focus("8", **hours))
    month.csv("meter.csv", job("r", "aws", resource="i-0abc"))

    assert (month.run().compute_and_tools, month.run().known_usd) == (None, "2")


def test_prepaid_capacity_shows_its_effective_cost(month):
    month.csv("aws.csv", focus("0", EffectiveCost="7.5", Tags='{"run_id": "r"}'))

    assert (month.run().compute_and_tools, month.run().effective_usd) == ("0", "7.5")
    assert "effective cost $7.50" in month.ask("report").out


def test_run_tags_come_from_the_policy_with_no_new_import(month):
    month.csv("aws.csv", focus("3", Tags='{"Job_Name": "r"}'))
    assert month.report() == {}

    month.policy('[match]\nrun_tags = ["job-name"]')
    assert month.run().compute_and_tools == "3"


def test_a_monthly_line_and_daily_lines_of_one_provider_keep_their_own_pools(month):
    month.csv("meter.csv", job("r", "gpucloud"), job("r", "gpucloud", resource="disk", quantity=10, unit="GB"))
    monthly = {"start": "2026-10-01", "end": "2026-10-31", "resource": "disk", "quantity": 10, "unit": "gb"}
    month.csv(
        "charges.csv",
        GPU | {"amount": 2, "resource": "cpu", "quantity": 60, "unit": "minutes"},
        GPU | monthly | {"amount": 5},
    )

    assert month.run().compute_and_tools == "7"


def test_many_short_records_round_once(month):
    month.policy(table("rate", provider="local", unit="hour", usd=0.04, unbilled=True))
    month.csv("meter.csv", *(job("r", start=at(day), end=at(day, "12:01")) for day in (5, 6, 7)))

    assert month.run().compute_and_tools == "0.002"


def test_equal_meter_records_of_one_file_sum_but_a_grown_copy_does_not(month):
    month.policy(table("rate", provider="local", unit="hour", usd=1, unbilled=True))
    month.csv("a.csv", job("r"), job("r"))
    month.csv("b.csv", job("r"), job("r"), job("r", resource="gpu"))

    assert month.run().compute_and_tools == "3"


@pytest.mark.parametrize("naming", [{}, {"id": "j1"}])
def test_a_finished_record_closes_the_running_one(month, naming):
    month.policy(table("rate", provider="local", unit="hour", usd=1, unbilled=True))
    month.csv("early.csv", job("r", end="", **naming))
    assert "log_incomplete" in month.run().codes

    month.csv("late.csv", job("r", **naming))
    assert month.run().compute_and_tools == "1"


def test_a_rated_log_that_is_cut_off_stays_unknown_until_a_whole_copy_comes(month):
    month.policy(table("rate", provider="local", unit="hour", usd=1, unbilled=True))
    first, second = json.dumps(job("r")), json.dumps(job("r", resource="gpu"))
    month.write("cut.jsonl", f"{first}\n{second[:30]}")
    assert (month.run().compute_and_tools, month.run().estimate_usd) == (None, None)

    month.write("whole.jsonl", f"{first}\n{second}\n")
    assert month.run().compute_and_tools == "2"


def test_a_plan_shares_its_monthly_charge_by_list_price(month):
    for name, tokens in (("a", 1000), ("b", 3000)):
        message = {
            "id": f"msg_{name}",
            "model": "claude-sonnet-4-6",
            "usage": {"input_tokens": 0, "output_tokens": tokens},
        }
        month.log({"type": "assistant", "sessionId": name, "timestamp": at(), "message": message}, name=f"{name}.jsonl")
        month.receipt(name)
    month.runs("api")
    month.policy(table("plan", name="claude-max"))
    month.csv("charges.csv", {"provider": "claude-max", "start": "2026-10-01", "end": "2026-10-31", "amount": 200})

    runs = month.report()
    assert (runs["a"].total_usd, runs["b"].total_usd, runs["a"].estimate_usd) == ("50", "150", "0.015")
    assert runs["api"].codes == {"bill_missing"}


def test_a_foreign_bill_is_compared_in_dollars_and_stated_in_its_own_currency(month):
    month.csv("meter.csv", job("r", "gpucloud"))
    month.csv("charges.csv", GPU | {"amount": "2600", "currency": "KRW"})
    rate = table("rate", provider="gpucloud", unit="hour", usd=2)
    month.policy(rate)
    assert "fx_missing" in month.run().codes

    month.policy(rate, table("fx", currency="krw", per_usd=1300))
    assert (month.run().compute_and_tools, month.sums()) == ("2", ("2600", "2600", "0", "0"))


def test_the_ecbs_last_rate_stands_in_for_a_week_and_no_longer(month):
    month.write("eurofxref-hist.csv", "Date,USD,JPY,GBP,CHF,\n2026-10-02,1.2,160,0.9,0.8,\n")
    francs = GPU | {"amount": "10", "currency": "CHF"}
    month.csv("charges.csv", francs | {"run_id": "near"}, francs | {"run_id": "far", "start": "2026-10-20"})

    runs = month.report()
    assert (runs["near"].compute_and_tools, runs["far"].compute_and_tools) == ("15", None)


def test_very_large_sums_stay_exact(month):
    tokens = 9 * 10**11
    month.csv("meter.csv", *(job(name, "gpucloud", quantity=tokens, unit="byte") for name in "abc"))
    month.csv("charges.csv", GPU | {"amount": "900000000000.000000000003", "quantity": 3 * tokens, "unit": "byte"})

    assert {run.compute_and_tools for run in month.report().values()} == {"300000000000.000000000001"}


@pytest.mark.parametrize(
    ("fields", "estimate"),
    [({"service_tier": "flex"}, "0.1"), ({"service_tier": "priority"}, "0.4"), ({"service_tier": "ultrafast"}, None)],
)
def test_a_tier_has_its_own_price_or_none(month, fields, estimate):
    month.log(call("r", **fields))

    assert month.run().estimate_usd == estimate
