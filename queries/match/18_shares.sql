-- One row per pool, currency and taker. A pool's shares sum to its lines exactly.

-- A cell that a rung above took is a pool of its own, with a negative id.
create temp view pooled_cells as
select coalesce(pool_id, -cell_id) as pool_id, cells.* from cells left join members using (cell_id) where is_live;

create temp table shares as
with metered as (
    select
        pool_id, run_id, claimants, category,
        case when run_id is not null then 'run' when claimants is not null then 'contested_call' else 'unexplained_charges' end as taker,
        sum(case
            when outcome = 'bill_larger' then if(basis = 'list price', list_usd, quantity)
            when logged_usd > 0 then list_usd
            when logged_quantity > 0 then quantity
            else 1
        end) as weight
    from members join usage using (usage_id) join pools using (pool_id)
    where outcome in ('agree', 'shared', 'bill_larger') and (run_id is not null or claimants is not null or outcome = 'shared')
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
    select cell_id, usage.category, whole_sum(usage.list_usd) as list_usd, sum(usage.quantity) as quantity, min(usage.service) as service
    from absorbed join usage using (usage_id) join taken using (cell_id)
    where splits and stated_category is null and fits(taken.service, usage.service)
    group by all
),

-- Without prices only like quantities can be weighed. Else the total is the run's, but in no known category.
split as (
    select
        cell_id, category,
        bool_and(list_usd is not null) over cell and sum(list_usd) over cell > 0 as by_price,
        not by_price and min(service) over cell <> max(service) over cell as is_unpriced,
        if(by_price, list_usd, greatest(quantity, 1)) as weight
    from logged_categories
    window cell as (partition by cell_id)
),

direct as (
    select
        -cell_id as pool_id, run_id, owner, assign_rule as rule, is_unpriced,
        if(run_id is null, 'owner', 'run') as taker,
        case when run_id is not null then coalesce(stated_category, split.category, plain_category(service, provider)) end as category,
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
        pool_id, currency, sum(amount) as amount, whole_sum(usd) as usd, whole_sum(effective_usd) as effective_usd,
        plain_category(common(service), min(provider)) as plain_category
    from pooled_cells
    group by all
),

pieces as materialized (
    select
        pool_id, currency, taker, run_id, claimants, owner, category, rule, is_unpriced, plain_category,
        piece(amount, weight, upto, whole) as amount,
        piece(usd, weight, upto, whole) as usd,
        piece(effective_usd, weight, upto, whole) as effective_usd
    from weights join totals using (pool_id)
),

-- An only_unexplained rule takes the rest, up to the sum of the lines that it selects.
claims_on_rest as (
    select
        pool_id, currency, rest_rule,
        sum(amount) as selected,
        count(*) over (partition by pool_id, currency) = 1 as is_alone,
        sum(greatest(selected, 0)) over (partition by pool_id, currency order by rest_rule nulls last) as upto
    from pooled_cells
    where rung = 'metered' and amount <> 0
    group by pool_id, currency, rest_rule
),

rest as (
    select
        pieces.*, rest_rule,
        case
            when is_alone then amount
            when amount < 0 then if(rest_rule = max(rest_rule) over pool and count(rest_rule) over pool = count(*) over pool, amount, 0)
            else least(amount, upto) - least(amount, upto - greatest(selected, 0))
        end as taken
    from pieces join claims_on_rest using (pool_id, currency)
    where taker = 'unexplained_charges' and amount <> 0
    window pool as (partition by pool_id, currency)
),

signed as materialized (
    select
        pool_id, rest.currency, rules.run as run_id, rules.owner, number as rule,
        if(rules.run is null, 'owner', 'run') as taker,
        case when rules.run is not null then coalesce(rules.category, plain_category) end as category,
        taken as amount,
        piece(rest.usd, taken, taken, rest.amount) as usd,
        piece(effective_usd, taken, taken, rest.amount) as effective_usd
    from rest join rules on kind = 'assign' and number = rest_rule
    where taken <> 0
),

signed_totals as (
    select pool_id, currency, 'unexplained_charges' as taker, sum(amount) as less, sum(usd) as less_usd, sum(effective_usd) as less_effective
    from signed
    group by all
)

select * exclude (plain_category, less, less_usd, less_effective) replace (
    amount - coalesce(less, 0) as amount,
    usd - coalesce(less_usd, 0) as usd,
    effective_usd - coalesce(less_effective, 0) as effective_usd
)
from pieces left join signed_totals using (pool_id, currency, taker)
union all by name
from signed;

-- The sums that must never differ. A row here stops the program.
select provider, currency
from (select pool_id, currency, min(provider) as provider, sum(amount) as billed from pooled_cells group by all)
left join (select pool_id, currency, whole_sum(amount) as shared from shares group by all) using (pool_id, currency)
where billed is distinct from shared
limit 1;
