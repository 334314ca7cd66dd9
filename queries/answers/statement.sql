-- One row per provider, account, currency, owner and value of the field $by, with where its money went.
create or replace temp table statement_lots as
select *, row_number() over (order by pool_id, currency, account, month, key) as lot_id
from (
    select
        pool_id, provider, account, currency, month,
        case $by
            when 'project' then project
            when 'model' then if(service = 'tokens' or sells_models(provider), resource, null)
            when 'day' then first_day || if(last_day > first_day, '..' || last_day, '')
        end as key,
        sum(amount) as amount,
        min(first_day) as first_day,
        max(last_day) as last_day,
        bool_and(is_settled) as is_settled
    from invoiced_cells
    group by all
);

create or replace temp table statement_takers as
with labelled as (
    select run_id, ((document->'labels')::map(varchar, varchar))[$label::varchar] as label
    from receipt_versions where is_latest
),

grouped as (
    select
        pool_id, currency, owner,
        if(taker in ('run', 'owner'), taker, 'unattributed') as kind,
        case $by when 'owner' then owner when 'run' then run_id when 'label' then label end as key,
        sum(amount) as amount
    from shares left join labelled using (run_id)
    group by all
)

select *, row_number() over (order by kind, owner, key, pool_id, currency) as taker_id from grouped;

select
    provider, account, lot.currency, owner,
    coalesce(lot.key, taker.key) as key,
    unscaled(coalesce(sum(spread.amount) filter (where kind = 'run'), 0)) as runs,
    unscaled(coalesce(sum(spread.amount) filter (where kind = 'owner'), 0)) as owners,
    unscaled(coalesce(sum(spread.amount) filter (where kind = 'unattributed'), 0)) as unattributed,
    min(first_day) as first_day,
    max(last_day) as last_day,
    bool_and(is_settled) as is_settled
from spread(statement_lots, statement_takers) as spread
join statement_lots as lot using (lot_id)
join statement_takers as taker using (taker_id)
where $month::date is null or month = $month
group by provider, account, lot.currency, owner, coalesce(lot.key, taker.key)
order by provider, account, lot.currency, owner;
