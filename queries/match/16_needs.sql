-- One row, saying which of the optional steps have anything to do.
select
    exists (from all_cells where currency <> 'USD') as has_foreign_money,
    exists (from all_cells where endpoint is not null) as has_usage_exports
