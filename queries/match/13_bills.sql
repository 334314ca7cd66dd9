-- One row per file of a bill or usage export. The parts of one delivery share a bill_id.
create table bill_files as
with parts as (
    select
        unnest(
            from_json($parts, '[{"source_id": "integer", "bill_id": "integer", "lacks_parts": "boolean"}]'),
            recursive := true
        )
),

seen as (
    select
        source_id,
        min(exported_at) as first_export,
        max(exported_at) as last_export,
        arg_min(path, (exported_at, path)) as path,
        list(distinct path) as paths
    from sightings semi join (select source_id from sources where kind not in ('log', 'receipt')) using (source_id)
    group by source_id
)

select
    source_id, sha256, reader, kind, sources.run_id, account, project, path, paths,
    coalesce(bill_id, source_id) as bill_id,
    coalesce(lacks_parts, false) as lacks_parts,
    -- Seeing the same content again settles its days, but doesn't move it ahead of other bills.
    max(first_export) over bill as exported_at,
    min(last_export) over bill as last_export,
    min(sha256) over bill as bill_sha256,
    to_seconds($settle_seconds) as settle_time
from sources join seen using (source_id) left join parts using (source_id)
where kind <> 'rates'
window bill as (partition by coalesce(bill_id, source_id));

create table all_cells as
with labelled as (
    select
        cells.* replace (
            coalesce(cells.account, files.account) as account,
            coalesce(cells.project, files.project) as project,
            coalesce(cells.run_id, files.run_id) as run_id,
            resource_key(resource) as resource,
            unit_key(unit) as unit,
            quantity * coalesce(unit_seconds(unit), 1) as quantity,
            lowest_price / coalesce(unit_seconds(unit), 1) as lowest_price,
            highest_price / coalesce(unit_seconds(unit), 1) as highest_price,
            scaled(amount) as amount,
            scaled(list_amount) as list_amount,
            scaled(undiscounted) as undiscounted,
            scaled(effective_amount) as effective_amount,
            scaled(coalesce(rounding, 0)) as rounding
        ),
        cells.rowid as raw_cell_id,
        resource as resource_name,
        files.bill_id,
        files.kind,
        files.sha256,
        not coalesce(is_estimate, false) and not lacks_parts
            and last_day + 1 + settle_time <= last_export as is_settled,
        -- Tax for a whole month stands in bills that hold only some of its days, and must not replace the others.
        case when service = 'overhead' and kind = 'bill' then first_day else last_day end as slice_last_day
    from raw_cells as cells join bill_files as files using (source_id)
)

select
    * exclude (sha256),
    -- Ordered by content, so that rounding never depends on the order of imports.
    row_number() over (order by sha256, first_line, service, unit) as cell_id,
    -- A slice is what one bill replaces of another.
    dense_rank() over (
        order by bill_id, provider, endpoint, account, project, project_is_name, billing_period, first_day,
        slice_last_day
    ) as slice_id
from labelled;

select count(distinct bill_id) > 1 as has_rivals
from all_cells
where not is_marker
group by provider, kind, endpoint
order by has_rivals desc
limit 1;
