-- One row if the ledger is small, with the optimiser's passes that would take longer than they could save.
select string_agg(name, ',')
from duckdb_optimizers()
where name in (
    'statistics_propagation', 'common_subplan', 'common_subexpressions', 'compressed_materialization',
    'join_filter_pushdown'
)
having (select coalesce(sum(row_count), 0) from sources) < 5000
