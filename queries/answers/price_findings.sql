-- One row per provider, resource and unit that was billed at another price than the list's or the policy's, and per
-- one that was billed in a larger quantity than the provider's own usage export shows.
with token_prices as (
    select
        cell_id,
        case unit
            when 'input' then input_price when 'cache_read' then cache_read_price
            when 'cache_write' then cache_write_price
            when 'cache_write_long' then cache_write_long_price when 'output' then output_price
        end as price,
        1000000000000000000 as per
    from billed_tokens as billed
    join prices on prices.provider = billed.provider and prices.model = billed.model and prices.tier = price_tier
        and prices.day = billed.day and prices.band = billed.band and not is_decision
),

other_prices as (
    select cell_id, scaled(rules.usd) as price, coalesce(unit_seconds(rules.unit), 1)::hugeint * 1000000000000 as per
    from all_cells as cell
    join rules on rules.kind = 'rate' and rules.provider = cell.provider and unit_key(rules.unit) = cell.unit
    where wanted(rules.resource, cell.resource) and cell.first_day between rules.first_day and rules.last_day
        and service is distinct from 'tokens'
    qualify row_number() over (partition by cell_id order by rules.resource is null, rules.first_day desc, number) = 1
),

priced as materialized (
    select
        all_cells.* exclude (quantity),
        case when quantity < 1e13 then scaled(quantity) end as quantity,
        case when quantity < 1e13 then portion(scaled(quantity), price, per) end as expected
    from all_cells
    left join (from token_prices union all from other_prices) using (cell_id)
    left join fates using (slice_id)
    where is_live is not false and unit is not null
),

billed as (
    select
        provider, first_day, last_day, resource, unit,
        min(resource_name) as name,
        whole_sum(usd) as usd,
        sum(rounding) as rounding,
        whole_sum(quantity) as quantity,
        whole_sum(expected) as expected
    from priced join (select cell_id, usd, month from invoiced_cells) using (cell_id)
    where $month::date is null or month = $month
    group by all
),

exported as (
    select provider, first_day, last_day, resource, unit, sum(quantity) as quantity, whole_sum(expected) as expected
    from priced
    where endpoint is not null and is_settled
    group by all
),

compared as materialized (
    select
        billed.*,
        coalesce(billed.quantity, exported.quantity) as units,
        if(billed.quantity is null, exported.expected, billed.expected) as at_list,
        billed.quantity - exported.quantity as excess
    from billed
    left join exported
        on exported.provider = billed.provider and exported.first_day = billed.first_day
        and exported.last_day = billed.last_day
        and exported.unit = billed.unit and exported.resource is not distinct from billed.resource
)

select
    'price_differs' as code, provider, min(name) as name, unit, min(first_day) as first_day, max(last_day) as last_day,
    unscaled(sum(usd - at_list)) as amount, unscaled(sum(units)) as quantity, unscaled(sum(at_list)) as at_list
from compared
where abs(usd - at_list) > rounding + 1000
group by provider, resource, unit
union all
select
    'billed_beyond_usage', provider, min(name), unit, min(first_day), max(last_day),
    unscaled(whole_sum(portion(usd, excess, quantity))), unscaled(sum(excess)), null
from compared
where excess > 0
group by provider, resource, unit
order by code desc, amount desc, provider, name, unit
