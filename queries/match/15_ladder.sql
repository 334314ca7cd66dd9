-- One row per cell of money, replaced ones too, with the rung that takes it and its value in USD.
create temp table cells as
with money as (
    select all_cells.*, coalesce(is_live, true) as is_live
    from all_cells left join fates using (slice_id)
    where amount is not null
),

callers as (select distinct provider, call_id, run_id from priced_calls where call_id is not null and run_id is not null),

assigned as (
    select
        cell_id,
        min(number) filter (where not only_unexplained) as assign_rule,
        min(number) filter (where only_unexplained) as rest_rule
    from money join rules on rules.kind = 'assign' and selects(rules, money)
    group by cell_id
),

foreign_days as (select distinct currency, first_day as day from money where currency <> 'USD'),

ecb as (
    select day, currency, per_eur from exchange_rates
    union all
    select distinct day, 'EUR', 1 from exchange_rates
),

-- The policy wins. The ECB has no rates for weekends and holidays, so its last rate of the past week stands in.
fx as (
    select currency, day, unnest(arg_min({'usd_part': usd_part, 'usd_whole': usd_whole, 'fx_day': fx_day}, (rank, age, tie)))
    from (
        select
            foreign_days.*, 1 as rank, day - first_day as age, number::hugeint as tie, null::date as fx_day,
            scaled(coalesce(usd, '1')) as usd_part, scaled(coalesce(per_usd, '1')) as usd_whole
        from foreign_days join rules using (currency)
        where day between first_day and last_day
        union all
        select foreign_days.*, 2, foreign_days.day - ecb.day, scaled(ecb.per_eur + dollar.per_eur), ecb.day,
            scaled(dollar.per_eur), scaled(ecb.per_eur)
        from foreign_days
        join ecb on ecb.currency = foreign_days.currency and foreign_days.day - ecb.day between 0 and 7
        join ecb as dollar on dollar.currency = 'USD' and dollar.day = ecb.day
    )
    group by currency, day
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
        'list_usd': if(money.currency = 'USD', list_amount, portion(list_amount, usd_part, usd_whole)),
        'effective_usd': if(money.currency = 'USD', effective_amount, portion(effective_amount, usd_part, usd_whole))
    })
from money
left join callers using (provider, call_id)
left join assigned using (cell_id)
left join rules on rules.kind = 'assign' and rules.number = assign_rule
left join fx on fx.currency = money.currency and fx.day = money.first_day;

-- One row per piece of a run's usage and cell of that run's own that it fits. Such usage only splits the cell.
create temp table absorbed as
with fitting as (
    select cell_id, usage_id, cells.unit = usage.unit as has_its_unit
    from cells
    join usage on usage.run_id = cells.run_id and usage.provider = cells.provider
        and usage.day between cells.first_day and cells.last_day
    where is_live and cells.call_id is null
        and fits(cells.account, usage.account) and fits(cells.project, usage.project) and fits(cells.api_key, usage.api_key)
        and fits(cells.service, usage.service) and fits(cells.resource, usage.resource)
        and fits(cells.resource_id, usage.resource_id)
    union all
    -- A line that names a call explains that call and no other.
    select cell_id, usage_id, case when fits(cells.service, usage.service) then true end
    from cells join usage using (run_id, provider, call_id)
    where is_live
)

select cell_id, usage_id, coalesce(has_its_unit, false) or not coalesce(bool_or(has_its_unit) over (partition by cell_id), false) as splits
from fitting;
