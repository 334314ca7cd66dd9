-- One row per cell: the lines of one bill or usage export that matching cannot tell apart. Replaced ones too.

-- A meter record can name a pod or an instance in any of three fields, in full or by its last part.
create table named_resources as
with logged as (
    select distinct provider, lower(unnest([resource_id, resource, record_id])) as name from meters
),

billed as (
    select distinct provider, resource_id
    from bill_lines
    where resource_id is not null and provider in (select provider from meters)
),

spellings as (
    select provider, resource_id, lower(resource_id) as name from billed
    union
    -- Without a digit, the last part could be an ordinary word such as gpu.
    select provider, resource_id, regexp_extract(lower(resource_id), '/([^/]*\d[^/]*)$', 1) from billed
)

select provider, resource_id, max(name) as name
from spellings semi join logged using (provider, name)
group by all;

create table tagged_runs as
with tags as (
    select tags, unnest(map_entries(tags::map(varchar, varchar)), recursive := true)
    from (select distinct tags from bill_lines where tags is not null)
),

ranked as (
    select
        tags, key, trim(value) as run_id,
        list_position($run_tags::varchar[], regexp_replace(lower(key), '^.*/|[-_ ]', '', 'g')) as rank
    from tags
)

select tags, arg_min(run_id, (rank, key)) as run_id from ranked where rank is not null and run_id <> '' group by tags;

create view keyed_lines as
with lines as (
    select
        lines.* exclude (tags) replace (
            coalesce(lines.run_id, tagged_runs.run_id) as run_id,
            -- Resources that no log names are all alike to matching, and are often millions.
            case when lines.resource_id is not null then coalesce(named.name, '') end as resource_id
        ),
        case when named.name is not null then description end as sku,
        null::varchar as endpoint
    from bill_lines as lines
    left join tagged_runs using (tags)
    left join named_resources as named using (provider, resource_id)
    union all by name
    select * from provider_usage
)

select *, started_at::date as first_day, greatest(started_at, ended_at - interval 1 microsecond)::date as last_day
from lines;

create table raw_cells as
select
    source_id, provider, account, project, project_is_name, api_key, billing_period, first_day, last_day, currency,
    endpoint, service, category, resource, resource_id, sku, unit, tier, is_long_context, run_id, call_id,
    amount is null and endpoint is null as is_marker,
    bool_or(is_estimate) as is_estimate,
    sum(amount) as amount,
    whole_sum(list_amount) as list_amount,
    -- What logs at list price are held against. Some bills write 0 where they have no list price.
    sum(coalesce(nullif(list_amount, 0), amount)) as undiscounted,
    sum(coalesce(effective_amount, amount)) as effective_amount,
    whole_sum(quantity) as quantity,
    -- Only ever compared with each other, so floats will do.
    min(
        if(service is distinct from 'tokens' and quantity > 0, amount::double / quantity::double, null)
    ) as lowest_price,
    max(
        if(service is distinct from 'tokens' and quantity > 0, amount::double / quantity::double, null)
    ) as highest_price,
    sum(rounding) as rounding,
    count(*) as row_count,
    min(line) as first_line,
    min(ended_at) as first_end,
    max(started_at) as last_start
from keyed_lines
group by all;

-- For grouping numbered files into deliveries.
select source_id, sha256, reader, list({'path': path, 'exported_at': exported_at}) as sightings
from sources join sightings using (source_id)
where comes_in_parts
group by all;
