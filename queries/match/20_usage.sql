-- One row per run, file, day and kind of logged usage. quantity and list_usd are scaled.
create table usage as
with units as (
    select *, unnest([
        {'unit': 'input', 'units': input, 'price': input_price},
        {'unit': 'cache_read', 'units': cache_read, 'price': cache_read_price},
        {'unit': 'cache_write', 'units': cache_write, 'price': cache_write_price},
        {'unit': 'cache_write_long', 'units': cache_write_long, 'price': cache_write_long_price},
        {'unit': 'output', 'units': output, 'price': output_price},
        {'unit': 'request', 'units': search, 'price': search_price}
    ], recursive := true)
    from priced_calls
),

logged as (
    select
        group_id, run_id, claimants, source_id, provider, priced_as, account, project, api_key, call_id, day,
        first_at, last_at, first_line, last_line, records, unit, price_rule,
        unit = 'request' as is_search,
        case
            when is_search then 'web_search'
            when is_decision then 'decision_calls'
            else 'responses_tokens'
        end as category,
        if(is_search, null, resource) as resource,
        if(is_search, null, model) as resource_name,
        if(is_search, null, tier) as tier,
        if(is_search, null, is_long_context) as is_long_context,
        units * 1000000000000 as quantity,
        units * price // 1000000 as list_usd,
        false as is_rated
    from units
    where units > 0
    union all by name
    select
        * exclude (is_open, reported_usd),
        -- On a bill, a named pod has lines for its time, its disk and its traffic, whatever the log calls it.
        if(billed_resource is null, resource_key(resource_name), null) as resource
    from meter_groups
    where not is_open
)

select
    * exclude (is_search),
    row_number() over () as usage_id,
    service_of(category) as service,
    day as first_day,
    day as last_day
from logged;
