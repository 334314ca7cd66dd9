-- One row per file that was just read.
insert into sources by name
with new as (
    select unnest(
        from_json($sources, '[{"source_id": "integer", "sha256": "varchar", "is_cut_off": "boolean"}]'),
        recursive := true
    )
),

counts as (
    select source_id, count(*) as row_count
    from (
        select source_id from bill_lines union all select source_id from provider_usage
        union all select source_id from calls union all select source_id from meters
        union all select source_id from log_gaps union all select source_id from receipts
        union all select source_id from exchange_rates
    )
    where source_id >= $first_id
    group by source_id
)

select new.*, $reader as reader, $kind as kind, $comes_in_parts as comes_in_parts, coalesce(row_count, 0) as row_count
from new left join counts using (source_id);
