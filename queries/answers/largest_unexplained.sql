-- One row per provider, period, project and resource with the most unexplained money: the largest five.
with described as (
    select pool_id, currency, common(project) as project, common(resource_name) as name, common(service) as service
    from invoiced_cells
    where rung = 'metered' and ($month::date is null or month = $month)
    group by all
)

select
    provider, first_day, last_day, currency, project, coalesce(name, service) as name, unscaled(sum(amount)) as amount
from shares join described using (pool_id, currency) join pools using (pool_id)
where taker = 'unexplained_charges' and amount <> 0
group by all
order by abs(coalesce(sum(usd), sum(shares.amount))) desc, provider, first_day, project, name
limit 5
