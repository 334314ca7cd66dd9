-- One row, saying which of the optional steps have anything to do.
select
    exists (from repeats where is_claimed)
        or exists (select key from meter_copies group by key having min(run_id) <> max(run_id)) as has_claims,
    exists (from all_cells where currency <> 'USD') as has_foreign_money,
    exists (from all_cells where endpoint is not null) as has_usage_exports
