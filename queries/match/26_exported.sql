-- One row per pool that a usage export speaks for: its settled rows fit this pool's lines and no others.
insert into exported
select pool_id, sum(quantity) as quantity, bool_or(endpoint = 'decisions') as has_decisions
from (
    select
        pool_id, export.cell_id, export.endpoint, scaled(export.quantity) as quantity,
        export.is_settled and count(*) over (partition by export.cell_id) = 1 as is_usable
    from (
        select all_cells.*
        from all_cells left join fates using (slice_id) where endpoint is not null and is_live is not false
    ) as export
    join (select pool_id, cells.* from cells left join members using (cell_id) where is_live) as line
        on line.provider = export.provider and line.first_day = export.first_day and line.last_day = export.last_day
        and line.unit = export.unit
    where fits(line.account, export.account) and fits(line.api_key, export.api_key)
        and (fits(line.project, export.project) or line.project_is_name <> export.project_is_name)
        and fits(line.resource, export.resource) and fits(line.tier, export.tier)
        and fits(line.is_long_context, export.is_long_context)
    group by pool_id, export.cell_id, export.endpoint, export.quantity, export.is_settled
)
group by pool_id
having bool_and(is_usable)
