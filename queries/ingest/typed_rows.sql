-- One row per typed file and other source with rows to warn of: equal ones, or leftovers of an earlier version.
with versions as (
    select
        path, source_id, row_number() over (partition by path order by max(exported_at) desc, max(sequence) desc) as age
    from sightings semi join (from sources where kind = 'charges') using (source_id)
    group by path, source_id
),

typed as (
    select * from bill_lines join versions using (source_id)
    qualify age = min(age) over (partition by path, provider, started_at::date)
),

pairs as (
    select
        one.source_id, true as is_equal, one.line, other.source_id as other_source_id, other.path,
        other.line as other_line
    from typed as one
    join typed as other using (provider, started_at, ended_at, currency, amount)
    where one.path <> other.path and one.source_id <> other.source_id and one.age = 1
        and (one.resource, one.project, one.run_id) is not distinct from (other.resource, other.project, other.run_id)
    union all
    select latest.source_id, false, null, typed.source_id, typed.path, typed.line
    from typed join versions as latest on latest.path = typed.path and latest.age = 1
    where typed.age > 1
)

select
    source_id, is_equal, other_source_id, min(line) as line, min(path) as other_path,
    arg_min(other_line, (line, other_line)) as other_line, count(distinct other_line) as rows
from pairs
group by all
order by all
