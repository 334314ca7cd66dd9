-- One row per piece of a run's usage and cell of that run's own that it fits. Such usage only splits the cell.
create table absorbed as
with fitting as (
    select cell_id, usage_id, cells.unit = usage.unit as has_its_unit
    from cells
    join usage on usage.run_id = cells.run_id and usage.provider = cells.provider
        and usage.day between cells.first_day and cells.last_day
    where is_live and cells.call_id is null
        and fits(cells.account, usage.account) and fits(cells.project, usage.project)
        and fits(cells.api_key, usage.api_key)
        and fits(cells.service, usage.service) and fits(cells.resource, usage.resource)
        and fits(cells.resource_id, usage.resource_id)
        and (cells.category is distinct from 'decision_calls' or usage.category = 'decision_calls')
    union all
    -- A line that names a call explains that call and no other.
    select cell_id, usage_id, case when fits(cells.service, usage.service) then true end
    from cells join usage using (run_id, provider, call_id)
    where is_live
)

select
    cell_id, usage_id,
    coalesce(has_its_unit, false) or not coalesce(bool_or(has_its_unit) over (partition by cell_id), false) as splits
from fitting;
