-- Tables that optional steps fill. Planning a query takes longer than running it on a small ledger, so a step is
-- skipped where it has nothing to do.
create table fates (slice_id bigint, is_live boolean, is_restated boolean);
create table owners (key bigint, run_id varchar, claimants varchar[]);
create table fx (currency varchar, day date, usd_part hugeint, usd_whole hugeint, fx_day date);
create table shared (pool_id bigint, share_rule integer);
create table exported (pool_id bigint, quantity hugeint, has_decisions boolean);
