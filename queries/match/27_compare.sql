-- One row per pool: what was billed, what was logged, how they were compared, and the outcome.
create table pools as
with lines as materialized (select pool_id, cells.* from members join cells using (cell_id)),

logs as materialized (
    select pool_id, usage.*
    from members join usage using (usage_id) left join shared using (pool_id)
    where run_id is not null or claimants is not null or share_rule is not null
),

billed as (
    select
        pool_id, min(provider) as provider, min(first_day) as first_day, max(last_day) as last_day,
        common(nullif(resource_id, '')) as anchor,
        common(unit) as unit,
        whole_sum(usd) as usd,
        whole_sum(list_usd) as list_usd,
        whole_sum(if(quantity < 1e14, scaled(least(quantity, 1e14::bigint - 1)), null)) as quantity,
        coalesce(max(highest_price) > min(lowest_price) * 1.01, false) as has_mixed_prices,
        sum(rounding) as rounding,
        min(first_end) as first_end,
        max(last_start) as last_start
    from lines
    group by pool_id
),

-- A named resource can have several lines for the same hours: the machine, its licence, its address.
billed_time as (
    select pool_id, max(seconds) as seconds
    from (
        select pool_id, whole_sum(scaled(quantity)) as seconds
        from lines
        where resource_id <> '' and unit = 'second' and quantity < 1e13
        group by pool_id, sku, resource
    )
    group by pool_id
),

logged as (
    select
        pool_id, min(provider) as provider, min(day) as day,
        common(unit) as unit,
        whole_sum(list_usd) as list_usd,
        sum(quantity) as quantity,
        -- Quantities can stand in for prices only where nothing has one, and they are alike.
        (count(list_usd) = 0 and min(service) = max(service))
            or min((run_id, category)) = max((run_id, category)) as can_weigh,
        bool_or(category = 'decision_calls') as has_decisions,
        -- Splitting a meter record by time rounds in the twelfth place.
        count(*) filter (where group_id is null) as slack,
        min(first_at) as first_at,
        max(last_at) as last_at
    from logs
    group by pool_id
),

sides as (
    select
        pool_id, share_rule, anchor, can_weigh,
        coalesce(billed.provider, logged.provider) as provider,
        coalesce(first_day, day) as first_day,
        coalesce(last_day, day) as last_day,
        logged.pool_id is not null as has_logs,
        billed.pool_id is not null as has_lines,
        if(has_lines, billed.list_usd, 0) as billed_list_usd,
        logged.list_usd as logged_usd,
        logged.quantity as logged_quantity,
        logged.unit,
        case when billed.unit = logged.unit then exported.quantity end as exported_quantity,
        coalesce(rounding, 0) as rounding,
        coalesce(slack, 0) as slack,
        case
            when anchor is not null then if(logged.unit = 'second', seconds, null)
            -- An hour's share of hours at many prices says nothing of what that hour cost.
            when has_mixed_prices and billed.quantity > logged.quantity + logged.slack then null
            when billed.unit = logged.unit then billed.quantity
        end as line_quantity,
        -- An export may be filtered, or lack the Decisions endpoint. It can show a discount, but never explain away
        -- money.
        (exported.has_decisions or not logged.has_decisions) and not coalesce(
            billed.usd - rounding > portion(logged.list_usd, exported.quantity, logged.quantity)
                + portion(billed.usd, scaled($tolerance_percent), scaled(100)), false
        ) as export_holds,
        coalesce(line_quantity, if(export_holds, exported_quantity, null)) as billed_quantity,
        first_at < first_end and last_at >= last_start as spans_lines
    from billed
    full join logged using (pool_id)
    left join billed_time using (pool_id)
    left join exported using (pool_id)
    left join shared using (pool_id)
),

measured as (
    select
        *,
        case
            when line_quantity is not null then 'quantity'
            when billed_quantity is not null then 'usage export'
            when logged_usd is not null then 'list price'
            -- With nothing to compare, a record that names the very resource in each period billed is as good as a tag.
            when anchor is not null and spans_lines then 'resource id'
        end as basis,
        if(basis = 'list price', billed_list_usd, billed_quantity) as billed_measure,
        if(basis = 'list price', logged_usd, logged_quantity) as logged_measure,
        if(basis = 'list price', rounding, 0) + slack
            + portion(abs(billed_measure), scaled($tolerance_percent), scaled(100)) as tolerance
    from sides
)

select
    * exclude (has_logs, can_weigh, spans_lines, slack, export_holds, line_quantity),
    case
        when not has_logs then 'bill_larger'
        when share_rule is not null and (logged_usd is not null or can_weigh) then 'shared'
        when share_rule is not null then 'unpriced'
        when basis = 'resource id' or (not has_lines and logged_quantity = 0) then 'agree'
        when basis is null then if(has_lines, 'unpriced', 'logs_exceed_bill')
        when billed_measure is null then 'fx_missing'
        when abs(billed_measure - logged_measure) <= tolerance then 'agree'
        when billed_measure > logged_measure then 'bill_larger'
        else 'logs_exceed_bill'
    end as outcome
from measured;
