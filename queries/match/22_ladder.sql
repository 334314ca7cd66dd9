-- One row per cell of money, replaced ones too, with the rung that takes it and its value in USD.
create table cells as
with money as (
    select all_cells.*, coalesce(is_live, true) as is_live
    from all_cells left join fates using (slice_id)
    where amount is not null
),

callers as (
    select distinct provider, call_id, run_id from priced_calls where call_id is not null and run_id is not null
),

assigned as (
    select
        cell_id,
        min(number) filter (where not only_unexplained) as assign_rule,
        min(number) filter (where only_unexplained) as rest_rule
    from money join rules on rules.kind = 'assign' and selects(rules, money)
    group by cell_id
)

select
    money.* exclude (run_id, category, is_marker, endpoint, slice_last_day),
    case
        when coalesce(money.run_id, callers.run_id) is not null then 'tagged'
        when assign_rule is not null then 'assigned'
        when service = 'overhead' then 'overhead'
        else 'metered'
    end as rung,
    coalesce(money.run_id, callers.run_id, rules.run) as run_id,
    case rung when 'assigned' then rules.owner when 'overhead' then 'overhead' end as owner,
    case when rung = 'assigned' then assign_rule end as assign_rule,
    case when rung = 'assigned' then rules.category end as ruled_category,
    money.category,
    rest_rule,
    fx_day,
    unnest({
        'usd': if(money.currency = 'USD' or amount = 0, amount, portion(amount, usd_part, usd_whole)),
        'list_usd': if(money.currency = 'USD', undiscounted, portion(undiscounted, usd_part, usd_whole)),
        'effective_usd': if(money.currency = 'USD', effective_amount, portion(effective_amount, usd_part, usd_whole))
    })
from money
left join callers using (provider, call_id)
left join assigned using (cell_id)
left join rules on rules.kind = 'assign' and rules.number = assign_rule
left join fx on fx.currency = money.currency and fx.day = money.first_day;
