-- One row per metered cell and per piece of usage that could have caused one, with its pool.
create table members as
with sides as (
    select
        cell_id, null::bigint as usage_id, provider, first_day, last_day, nullif(resource_id, '') as anchor,
        account, project, api_key, call_id, service, resource_id, resource, unit, tier, is_long_context
    from cells
    where is_live and rung = 'metered'
    union all
    select
        null, usage_id, provider, first_day, last_day, billed_resource,
        account, project, api_key, call_id, service, resource_id, resource, unit, tier, is_long_context
    from usage
    anti join absorbed using (usage_id)
    -- Usage that names no run explains nothing. It only keeps a [[share]] from giving its money to the others.
    where not is_rated and (run_id is not null or claimants is not null or exists (
        from rules where kind = 'share' and selects(rules, usage)
    ))
),

-- Members that are alike go the same way, and there are far fewer kinds than members.
shapes as materialized (
    select
        * exclude (cell_id, usage_id) replace (
            if(anchor is null, resource, null) as resource,
            if(anchor is null, unit, null) as unit
        ),
        cell_id is not null as is_line,
        list(coalesce(cell_id, usage_id)) as ids
    from sides
    group by all
),

numbered as materialized (select *, row_number() over () as shape_id from shapes),

-- Usage joins the shortest period that has a line it could have caused.
periods as (
    select logged.shape_id, unnest(arg_min(
        {'period_start': billed.first_day, 'period_end': billed.last_day},
        (billed.last_day - billed.first_day, billed.first_day)
    ))
    from numbered as logged
    join (
        select *, unnest(days(first_day, last_day)) as day from numbered
        where is_line and provider in (select provider from numbered where first_day < last_day)
    ) as billed on billed.provider = logged.provider and billed.day = logged.first_day
        and billed.anchor is not distinct from logged.anchor
    where not logged.is_line
        and fits(billed.account, logged.account) and fits(billed.project, logged.project)
        and fits(billed.api_key, logged.api_key)
        and fits(billed.service, logged.service) and fits(billed.resource, logged.resource)
    group by logged.shape_id
),

-- Each step splits by one more field, where every member knows it.
by_period as (
    select numbered.*, dense_rank() over (
        order by provider, coalesce(period_start, first_day), coalesce(period_end, last_day), anchor
    ) as pool
    from numbered left join periods using (shape_id)
),
by_account as (select * replace (narrowed(pool::varchar, account) as pool) from by_period),
by_project as (select * replace (narrowed(pool, project) as pool) from by_account),
by_key as (select * replace (narrowed(pool, api_key) as pool) from by_project),
by_call as (select * replace (narrowed(pool, call_id) as pool) from by_key),
by_service as (select * replace (narrowed(pool, service) as pool) from by_call),
by_resource_id as (select * replace (narrowed(pool, resource_id) as pool) from by_service),
by_resource as (select * replace (narrowed(pool, resource) as pool) from by_resource_id),
by_unit as (select * replace (narrowed(pool, unit) as pool) from by_resource),
by_tier as (select * replace (narrowed(pool, tier) as pool) from by_unit),
by_context as (select * replace (narrowed(pool, is_long_context::varchar) as pool) from by_tier),

pooled as (select dense_rank() over (order by pool) as pool_id, is_line, ids from by_context)

select pool_id, if(is_line, id, null) as cell_id, if(is_line, null, id) as usage_id
from (select pool_id, is_line, unnest(ids) as id from pooled);
