-- One row per pool whose logs a [[share]] or a [[plan]] declares complete. It must select every line of the pool or,
-- with no lines, all its usage.
insert into shared
with lines as (select pool_id, cells.* from members join cells using (cell_id))

select pool_id, min(number) as share_rule
from (
    select pool_id, number
    from (
        select pool_id, provider, account, project, api_key, resource, first_day, last_day from lines
        union all
        select pool_id, provider, account, project, api_key, resource, first_day, last_day
        from members join usage using (usage_id) anti join lines using (pool_id)
    ) as member
    join rules on kind = 'share' or kind = 'plan'
    group by pool_id, kind, number
    having bool_and(if(kind = 'plan', rules.name = member.provider, selects(rules, member)) and (
        -- A plan's calls are never free: some charge must run over their day.
        member.provider not in (select name from rules where kind = 'plan') or exists (
            from lines
            where lines.provider = member.provider and member.first_day between lines.first_day and lines.last_day
        )
    ))
)
group by pool_id
