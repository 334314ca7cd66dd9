-- Stands in for the steps that read bills, where there are none and only verdicts are asked for.
-- Each table is empty, and has only the columns that pricing and judging read.
create temp table named_resources (provider varchar, name varchar);
create temp table bill_files (bill_id integer, path varchar, kind varchar, lacks_parts boolean);
create temp table all_cells (
    cell_id bigint, pool_id bigint, bill_id integer, run_id varchar, provider varchar, account varchar, project varchar,
    api_key varchar, call_id varchar, first_day date, last_day date, last_settled_day date, service varchar,
    resource_name varchar, tier varchar, is_long_context boolean, quantity decimal(38, 12), currency varchar,
    rung varchar, rest_rule integer, is_live boolean, is_settled boolean, is_estimate boolean
);
create temp view cells as from all_cells;
create temp view pooled_cells as select * exclude (run_id) from all_cells;
create temp view coverage as from all_cells;
create temp view withdrawn as from all_cells;
create temp table absorbed (usage_id bigint);
create temp table members (pool_id bigint, usage_id bigint);
create temp table pools (
    pool_id bigint, outcome varchar, billed_measure hugeint, logged_measure hugeint, tolerance hugeint
);
create temp table shares (
    pool_id bigint, currency varchar, taker varchar, run_id varchar, category varchar, rule integer,
    is_unpriced boolean, usd hugeint, effective_usd hugeint
);
