-- One row per pool and only_unexplained rule, which takes the rest up to the sum of the lines that it selects.
create table signed as
with claims_on_rest as (
    select
        pool_id, currency, rest_rule,
        sum(amount) as selected,
        plain_category(common(service), min(provider)) as plain_category,
        count(*) over (partition by pool_id, currency) = 1 as is_alone,
        sum(greatest(selected, 0)) over (partition by pool_id, currency order by rest_rule nulls last) as upto
    from pooled_cells
    where rung = 'metered' and amount <> 0
    group by pool_id, currency, rest_rule
),

rest as (
    select
        shares.*, rest_rule, plain_category,
        case
            when is_alone then amount
            when amount < 0 then if(
                rest_rule = max(rest_rule) over pool and count(rest_rule) over pool = count(*) over pool, amount, 0
            )
            else least(amount, upto) - least(amount, upto - greatest(selected, 0))
        end as taken
    from shares join claims_on_rest using (pool_id, currency)
    where taker = 'unexplained_charges' and amount <> 0
    window pool as (partition by pool_id, currency)
)

select
    pool_id, rest.currency, rules.run as run_id, rules.owner, number as rule,
    if(rules.run is null, 'owner', 'run') as taker,
    case when rules.run is not null then coalesce(rules.category, plain_category) end as category,
    taken as amount,
    piece(rest.usd, taken, taken, rest.amount) as usd,
    piece(effective_usd, taken, taken, rest.amount) as effective_usd
from rest join rules on kind = 'assign' and number = rest_rule
where taken <> 0;

update shares
set amount = shares.amount - less.amount, usd = shares.usd - less.usd,
    effective_usd = shares.effective_usd - less.effective_usd
from (
    select pool_id, currency, sum(amount) as amount, sum(usd) as usd, sum(effective_usd) as effective_usd
    from signed
    group by all
) as less
where taker = 'unexplained_charges' and shares.pool_id = less.pool_id and shares.currency = less.currency;

insert into shares by name from signed;
