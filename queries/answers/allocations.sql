-- One row per cell of a bill and taker of its money. For each cell, the rows sum to the cell.
create or replace temp table allocation_lots as select *, cell_id as lot_id from invoiced_cells;

create or replace temp table allocation_takers as
select *, row_number() over (order by taker, run_id, owner, category, claimants, rule, pool_id, currency) as taker_id
from shares;

create or replace temp table allocations as
select
    lot.cell_id, lot.raw_cell_id, lot.pool_id, lot.source_id, lot.first_line, lot.provider, lot.account, lot.project,
    lot.api_key,
    lot.month, lot.billing_period, lot.first_day, lot.last_day, lot.service, lot.resource_name as resource, lot.unit,
    lot.tier,
    lot.is_settled, lot.rung, lot.currency,
    if(taker in ('run', 'owner'), taker, 'unattributed') as taker,
    case when taker not in ('run', 'owner') then taker end as reason,
    taken.run_id, taken.owner, taken.category,
    unscaled(spread.amount) as amount,
    unscaled(
        if(
            lot.currency = 'USD' or spread.amount = 0, spread.amount,
            piece(lot.usd, spread.amount, spread.amount, lot.amount)
        )
    ) as usd
from spread(allocation_lots, allocation_takers) as spread
join allocation_lots as lot using (lot_id)
join allocation_takers as taken using (taker_id);
