-- One row per pool, currency and taker. A pool's shares sum to its lines exactly.

-- A cell that a rung above took is a pool of its own, with a negative id.
create view pooled_cells as
select coalesce(pool_id, -cell_id) as pool_id, cells.* from cells left join members using (cell_id) where is_live;

create table shares as
with metered as (
    select
        pool_id, run_id, claimants, category,
        case
            when run_id is not null then 'run'
            when claimants is not null then 'contested_call'
            else 'unexplained_charges'
        end as taker,
        sum(case
            when outcome = 'bill_larger' then if(basis = 'list price', list_usd, quantity)
            when logged_usd > 0 then list_usd
            when logged_quantity > 0 then quantity
            else 1
        end) as weight
    from members join usage using (usage_id) join pools using (pool_id)
    where outcome in ('agree', 'shared', 'bill_larger')
        and (run_id is not null or claimants is not null or outcome = 'shared')
    group by all
),

unmatched as (
    select
        pool_id,
        if(outcome = 'bill_larger', 'unexplained_charges', outcome) as taker,
        if(outcome = 'bill_larger', coalesce(billed_measure - logged_measure, 1), 1) as weight
    from pools
    where outcome not in ('agree', 'shared')
),

-- A typed line that says "tokens" may hold Decisions calls too, unless these have a line of their own.
taken as (
    select
        *,
        coalesce(ruled_category, case
            when category <> 'responses_tokens'
                or bool_or(category = 'decision_calls') over (partition by run_id, provider) then category
        end) as stated_category
    from cells
    where is_live and rung <> 'metered'
),

logged_categories as (
    select
        cell_id, usage.category, whole_sum(usage.list_usd) as list_usd, sum(usage.quantity) as quantity,
        min(usage.service) as service
    from absorbed join usage using (usage_id) join taken using (cell_id)
    where splits and stated_category is null and fits(taken.service, usage.service)
    group by all
),

-- Without prices only like quantities can be weighed. Else the total is the run's, but in no known category.
split as (
    select
        cell_id, category,
        bool_and(list_usd is not null) over cell and sum(list_usd) over cell > 0 as by_price,
        bool_or(list_usd is null) over cell and min(service) over cell <> max(service) over cell as is_unpriced,
        case
            when by_price then list_usd
            when is_unpriced then (list_usd is null)::integer
            else greatest(quantity, 1)
        end as weight
    from logged_categories
    window cell as (partition by cell_id)
),

direct as (
    select
        -cell_id as pool_id, run_id, owner, assign_rule as rule, is_unpriced,
        if(run_id is null, 'owner', 'run') as taker,
        case
            when run_id is not null then coalesce(stated_category, split.category, plain_category(service, provider))
        end as category,
        coalesce(weight, 1) as weight
    from taken left join split using (cell_id)
),

weights as (
    select *, sum(weight) over (partition by pool_id) as whole, sum(weight) over (
        partition by pool_id order by taker, run_id, claimants, category rows unbounded preceding
    ) as upto
    from (from metered union all by name from unmatched union all by name from direct)
),

totals as (
    select
        pool_id, currency, sum(amount) as amount, whole_sum(usd) as usd, whole_sum(effective_usd) as effective_usd
    from pooled_cells
    group by all
)

select
    pool_id, currency, taker, run_id, claimants, owner, category, rule, is_unpriced,
    piece(amount, weight, upto, whole) as amount,
    piece(usd, weight, upto, whole) as usd,
    piece(effective_usd, weight, upto, whole) as effective_usd
from weights join totals using (pool_id);
