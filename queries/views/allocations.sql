-- One row per group of like bill lines and taker of their money. The amounts sum to the bills.
select
    allocations.provider, allocations.account, allocations.project, month, first_day, last_day, service, resource, unit,
    rung, taker, allocations.run_id, owner, category, reason, currency, amount, usd, path as file, first_line
from temp.allocations join bill_files using (source_id)
