-- Stands in for the steps that read bills, where there are none and only verdicts are asked for.
-- Each table is empty, and has only the columns that pricing and judging read.
create table named_resources (provider varchar, name varchar);
create table bill_files (bill_id integer, path varchar, kind varchar, lacks_parts boolean);
create table all_cells (
    cell_id bigint, pool_id bigint, bill_id integer, run_id varchar, provider varchar, account varchar, project varchar,
    api_key varchar, call_id varchar, first_day date, last_day date, last_settled_day date, service varchar,
    resource_name varchar, tier varchar, is_long_context boolean, quantity decimal(38, 12), currency varchar,
    rung varchar, rest_rule integer, is_live boolean, is_settled boolean, is_estimate boolean
);
create view cells as from all_cells;
create view pooled_cells as select * exclude (run_id) from all_cells;
create view coverage as from all_cells;
create view withdrawn as from all_cells;
create table absorbed (usage_id bigint);
create table members (pool_id bigint, usage_id bigint);
create table pools (
    pool_id bigint, outcome varchar, billed_measure hugeint, logged_measure hugeint, tolerance hugeint
);
create table shares (
    pool_id bigint, currency varchar, taker varchar, run_id varchar, category varchar, rule integer,
    is_unpriced boolean, usd hugeint, effective_usd hugeint
);
