-- One row per amount that went to the run $run_id, or that is in doubt for it, with its lines in bills and logs.
with own_pools as materialized (
    select pool_id, category, currency, sum(amount) as amount, whole_sum(usd) as usd, min(rule) as rule
    from shares
    where run_id = $run_id
    group by all
),

own_usage as materialized (
    select usage.*, coalesce(members.pool_id, -absorbed.cell_id) as pool_id
    from usage left join members using (usage_id) left join absorbed using (usage_id)
    where run_id = $run_id or list_contains(claimants, $run_id)
),

own_calls as materialized (from banded_calls where run_id = $run_id or list_contains(claimants, $run_id)),

log_lines as (
    select usage_id, call.line
    from own_usage
    join call_groups as kind on kind.rowid = own_usage.group_id
    join own_calls as call
        on call.source_id = kind.source_id and call.day = kind.day and call.band = kind.band
        and call.provider = kind.provider and call.tier = kind.tier and call.is_decision = kind.is_decision
        and call.model is not distinct from kind.model and call.account is not distinct from kind.account
        and call.project is not distinct from kind.project and call.api_key is not distinct from kind.api_key
        and call.call_id is not distinct from kind.call_id and call.claimants is not distinct from kind.claimants
    where 0 < case unit
        when 'input' then input_tokens when 'cache_read' then cache_read_tokens
        when 'cache_write' then cache_write_tokens
        when 'cache_write_long' then cache_write_long_tokens when 'output' then output_tokens else searches
    end
    union
    select usage_id, record.line
    from own_usage as kind
    join counted_meters as record
        on record.source_id = kind.source_id and record.provider = kind.provider and record.category = kind.category
        and record.run_id is not distinct from kind.run_id
        and record.resource_name is not distinct from kind.resource_name
        and record.resource_id is not distinct from kind.resource_id and record.unit is not distinct from kind.unit
        and record.project is not distinct from kind.project
    where group_id is null and not is_open and started_at <= last_at and coalesce(ended_at, started_at) >= first_at
),

paths as (select source_id, arg_min(path, (exported_at, path)) as path from sightings group by source_id),

-- Usage in no pool is rated: it is one amount per rule and day.
keyed_usage as materialized (
    select *, coalesce(pool_id::varchar, 'rate ' || rate_rule || ' ' || day) || ' ' || category as item from own_usage
),

logs as (
    select item, list({'path': path, 'lines': lines} order by path) as log_files
    from (
        select item, path, list_sort(list(distinct line)) as lines
        from keyed_usage join log_lines using (usage_id) join paths using (source_id)
        group by all
    )
    group by item
),

logged as (
    select
        item, pool_id, category, min(provider) as provider, min(day) as day, min(rate_rule) as rate_rule,
        min(price_rule) as price_rule, common(resource_name) as name, common(unit) as unit, sum(quantity) as quantity,
        whole_sum(list_usd) as list_usd
    from keyed_usage
    group by all
),

items as materialized (
    select
        coalesce(logged.item, own_pools.pool_id || ' ' || own_pools.category) as item,
        coalesce(own_pools.pool_id, logged.pool_id) as pool_id,
        coalesce(own_pools.category, logged.category) as category,
        logged.* exclude (item, pool_id, category), currency, amount, usd, rule
    from own_pools full join logged using (pool_id, category)
    where own_pools.pool_id is not null or coalesce(logged.pool_id, 1) > 0
    union all by name
    select 'doubt ' || pool_id as item, pool_id
    from run_doubts join pool_doubts using (doubt_id) anti join logged using (pool_id)
    where run_id = $run_id and list_contains($doubt_ids::bigint[], doubt_id)
),

own_cells as materialized (from pooled_cells semi join items using (pool_id)),

bills as (
    select pool_id, list({'path': path, 'lines': lines} order by path) as bill_files
    from (
        select pool_id, path, list_sort(list(distinct line.line)) as lines
        from own_cells
        join raw_cells as raw on raw.rowid = raw_cell_id
        join keyed_lines as line
            on line.source_id = raw.source_id and line.first_day = raw.first_day and line.last_day = raw.last_day
            and line.provider = raw.provider and line.amount is not null
            and line.run_id is not distinct from raw.run_id and line.call_id is not distinct from raw.call_id
            and line.account is not distinct from raw.account and line.project is not distinct from raw.project
            and line.api_key is not distinct from raw.api_key
            and line.billing_period is not distinct from raw.billing_period
            and line.currency is not distinct from raw.currency and line.service is not distinct from raw.service
            and line.category is not distinct from raw.category and line.resource is not distinct from raw.resource
            and line.resource_id is not distinct from raw.resource_id and line.sku is not distinct from raw.sku
            and line.unit is not distinct from raw.unit and line.tier is not distinct from raw.tier
            and line.is_long_context is not distinct from raw.is_long_context
        join paths on paths.source_id = raw.source_id
        group by all
    )
    group by pool_id
),

billed as (
    select
        pool_id, min(provider) as provider, min(first_day) as first_day, max(last_day) as last_day, min(rung) as rung,
        common(project) as project, common(resource_name) as name, common(unit) as unit, whole_sum(usd) as usd,
        max(fx_day) as fx_day
    from own_cells
    group by pool_id
),

rest as (
    select pool_id, whole_sum(usd) as usd
    from shares semi join items using (pool_id) where taker not in ('run', 'owner') group by pool_id
)

select
    items.category,
    unscaled(if(items.pool_id is null, items.list_usd, items.usd)) as usd,
    unscaled(items.amount) as amount,
    items.currency,
    billed.fx_day,
    coalesce(billed.provider, items.provider) as provider,
    billed.project,
    coalesce(billed.first_day, items.day) as first_day,
    coalesce(billed.last_day, items.day) as last_day,
    coalesce(items.name, billed.name) as resource,
    coalesce(items.unit, billed.unit) as unit,
    unscaled(case when items.unit is not null then items.quantity end) as quantity,
    unscaled(items.list_usd) as list_usd,
    case when items.pool_id is null then 'rated' else coalesce(billed.rung, 'metered') end as rung,
    list_filter([
        '[[assign]] ' || items.rule,
        '[[' || (select any_value(kind) from rules where kind = 'plan' and name = items.provider) || ']]',
        case
            when outcome = 'shared'
                and items.provider not in (select name from rules where kind = 'plan') then '[[share]] ' || share_rule
        end,
        '[[rate]] ' || rate_rule,
        '[[price]] ' || price_rule
    ], lambda rule: rule is not null) as rules,
    outcome,
    basis,
    unscaled(billed.usd) as pool_billed_usd,
    unscaled(logged_usd) as pool_list_usd,
    unscaled(
        case when rest.pool_id is null and items.pool_id is not null then 0 else rest.usd end
    ) as pool_unattributed_usd,
    unscaled(
        case when outcome = 'agree' and basis = 'list price' then billed_measure - logged_measure end
    ) as pool_absorbed_usd,
    coalesce(bill_files, []) as bill_lines,
    coalesce(log_files, []) as log_lines
from items
left join billed using (pool_id)
left join pools using (pool_id)
left join rest using (pool_id)
left join bills using (pool_id)
left join logs using (item)
order by items.category nulls last, first_day, provider, resource, unit, usd, items.pool_id, items.item, currency
