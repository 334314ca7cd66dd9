-- One row per meter record that counts. A finished record replaces a running one.
create table counted_meters as
with ranked as (
    select
        *,
        count(*) over (partition by key, source_id) as equal_records,
        case when record_id is not null then line end as copy_line,
        min(run_id) over (partition by key) as logged_by,
        case
            when quantity is null then (epoch_us(ended_at) - epoch_us(started_at))::hugeint * 1000000
            else scaled(quantity) * coalesce(unit_seconds(unit), 1)
        end as size
    from meter_copies
),

names as (select distinct provider, name from named_resources)

select
    source_id, line, ranked.provider, account, project, category, started_at, ended_at, is_open, claimants,
    case when owners.key is null then logged_by else owners.run_id end as run_id,
    resource as resource_name,
    coalesce(by_id.name, by_resource.name, by_record.name) as billed_resource,
    coalesce(billed_resource, lower(resource_id)) as resource_id,
    case when ranked.quantity is null then 'second' else unit_key(unit) end as unit,
    size as quantity,
    scaled(reported_usd) as reported_usd
from ranked
left join owners using (key)
left join names as by_id on by_id.provider = ranked.provider and by_id.name = lower(ranked.resource_id)
left join names as by_resource on by_resource.provider = ranked.provider and by_resource.name = lower(resource)
left join names as by_record on by_record.provider = ranked.provider and by_record.name = lower(record_id)
qualify rank() over (
    partition by ranked.key
    order by is_open, size desc, if(record_id is null, equal_records, 0) desc, project, account, log_rank, copy_line
) = 1;

-- One row per group of meter records alike in run, file and day. A record that crosses midnight is split by time.
create table meter_groups as
with spread as (
    select
        *,
        coalesce(ended_at, started_at) as until,
        unnest(days(started_at::date, greatest(started_at, until - interval 1 microsecond)::date)) as day
    from counted_meters
),

pieces as (
    select
        *,
        greatest(started_at, day::timestamp) as piece_start,
        least(until, (day + 1)::timestamp) as piece_end,
        epoch_us(piece_end) - epoch_us(piece_start) as micros,
        epoch_us(piece_end) - epoch_us(started_at) as upto,
        epoch_us(until) - epoch_us(started_at) as whole
    from spread
),

grouped as materialized (
    select
        run_id, claimants, source_id, provider, account, project, category, resource_name, billed_resource, resource_id,
        unit, day, is_open,
        min(piece_start) as first_at,
        max(greatest(piece_start, piece_end - interval 1 microsecond)) as last_at,
        min(line) as first_line,
        max(line) as last_line,
        count(*) as records,
        sum(piece(quantity, micros, upto, whole)) as quantity,
        whole_sum(if(piece_start = started_at, reported_usd, reported_usd * 0)) as reported_usd
    from pieces
    group by all
),

rates as (
    select
        kinds.*,
        number as rate_rule,
        scaled(usd) as usd,
        coalesce(unit_seconds(rules.unit), 1)::hugeint * 1000000000000 as per,
        -- sacct has no bill to wait for, unless the cluster's invoice was typed in.
        coalesce(
            unbilled, kinds.provider = 'slurm' and not exists (from all_cells where provider = 'slurm')
        ) as is_rated
    from (select distinct provider, resource_name, unit, day from grouped) as kinds
    join rules on kind = 'rate' and rules.provider = kinds.provider and unit_key(rules.unit) = kinds.unit
    where wanted(rules.resource, resource_key(resource_name)) and day between first_day and last_day
    qualify row_number() over (
        partition by kinds.provider, resource_name, kinds.unit, day
        order by rules.resource is null, first_day desc, number
    ) = 1
),

-- Rounding a running sum keeps a run's total exact, however its records were cut up.
running as (
    select
        grouped.*, rate_rule, usd, per,
        coalesce(is_rated, false) as is_rated,
        sum(quantity) over (
            partition by run_id, claimants, rate_rule, category
            order by grouped.day, first_at, last_at, grouped.resource_name, resource_id, project, account, quantity
            rows unbounded preceding
        ) as upto
    from grouped
    left join rates
        on (grouped.provider, grouped.resource_name, grouped.unit, grouped.day)
        is not distinct from (rates.provider, rates.resource_name, rates.unit, rates.day)
)

select * exclude (usd, per, upto), portion(upto, usd, per) - portion(upto - quantity, usd, per) as list_usd
from running;
