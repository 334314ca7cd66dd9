-- One row, saying whether several runs logged any one call or record.
select exists (from repeats where is_claimed)
    or exists (select key from meter_copies group by key having min(run_id) <> max(run_id))
