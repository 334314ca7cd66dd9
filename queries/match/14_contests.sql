-- One row per pair of overlapping slices of two bills, with the contest that decides between them.
create table slices as
select
    slice_id, bill_id, kind, provider, endpoint, account, project, project_is_name, billing_period,
    first_day, slice_last_day as last_day,
    min(currency) as currency,
    sum(coalesce(amount, scaled(quantity))) as size,
    sum(rounding) as rounding,
    bool_and(is_settled) as is_settled,
    max(list_count([
        account, project, api_key, service, resource, resource_id, unit, run_id, call_id, quantity::varchar
    ])) as known_fields,
    sum(row_count) as row_count
from all_cells
where not is_marker
group by all;

create table rivalries as
with bills as (
    select bill_id, min(exported_at) as exported_at, min(bill_sha256) as sha256, flatten(list(paths)) as paths
    from bill_files
    group by bill_id
),

slice_days as (
    select slices.*, sha256, paths, unnest(days(first_day, last_day)) as day from slices join bills using (bill_id)
),

pairs as (
    select distinct
        a.slice_id as a_slice, b.slice_id as b_slice, a.bill_id as a_bill, b.bill_id as b_bill, a.provider, a.endpoint,
        least(a.first_day, b.first_day) as first_day,
        greatest(a.last_day, b.last_day) as last_day,
        case when a.kind <> 'charges' and a.account = b.account then a.account end as account,
        case when a.kind <> 'charges' and a.project = b.project then a.project end as project
    from slice_days as a
    join slice_days as b
        on a.provider = b.provider and a.day = b.day and a.kind = b.kind
        and a.endpoint is not distinct from b.endpoint and a.sha256 < b.sha256
    where case
        when a.kind = 'charges' then list_has_any(a.paths, b.paths)
        else fits(a.account, b.account) and fits(a.billing_period, b.billing_period)
            -- A project's name in one format could be any id in another.
            and (fits(a.project, b.project) or a.project_is_name <> b.project_is_name)
    end
),

-- Both sides must reach one verdict over all that hangs together, so periods that touch are joined up.
marked as (
    select *, coalesce(first_day > max(last_day) over (
        partition by a_bill, b_bill, provider, endpoint order by first_day, last_day, a_slice, b_slice
        rows between unbounded preceding and 1 preceding
    ), true) as starts_period
    from pairs
),

periods as (
    select *, max(first_day) filter (where starts_period) over (
        partition by a_bill, b_bill, provider, endpoint order by first_day
    ) as period
    from marked
),

accounts as (
    select * replace (
        case
            when bool_and(account is not null) over (
                partition by a_bill, b_bill, provider, endpoint, period
            ) then account
        end as account
    )
    from periods
),

projects as (
    select * replace (
        case
            when bool_and(project is not null) over (
                partition by a_bill, b_bill, provider, endpoint, period, account
            ) then project
        end as project
    )
    from accounts
),

edges as materialized (
    select
        a_slice, b_slice,
        dense_rank() over (order by a_bill, b_bill, provider, endpoint, period, account, project) as contest_id
    from projects
),

sides as materialized (
    select
        contest_id, bill_id, sha256, exported_at, kind,
        sum(size) as size, sum(rounding) as rounding, bool_and(is_settled) as is_settled,
        min(first_day) as first_day, max(last_day) as last_day,
        (max(known_fields), sum(row_count)) as detail
    from (select distinct contest_id, unnest([a_slice, b_slice]) as slice_id from edges)
    join slices using (slice_id)
    join bills using (bill_id)
    group by all
),

contests as (
    select
        contest_id,
        abs(a.size - b.size) <= a.rounding + b.rounding as totals_agree,
        case
            -- A typed file is a correction of itself, so the later one wins even if it says less.
            when totals_agree and a.is_settled and b.is_settled and a.kind <> 'charges' and a.detail <> b.detail
                then a.detail > b.detail
            -- A few days cannot restate a settled month: the other days' money would be lost.
            when a.kind <> 'charges' and a.is_settled and a.size > b.size
                and (a.first_day < b.first_day or a.last_day > b.last_day) then true
            when a.kind <> 'charges' and b.is_settled and b.size > a.size
                and (b.first_day < a.first_day or b.last_day > a.last_day) then false
            else (a.exported_at, a.size, a.is_settled, a.detail) >= (b.exported_at, b.size, b.is_settled, b.detail)
        end as a_wins
    from sides as a join sides as b using (contest_id)
    where a.sha256 < b.sha256
)

select
    contest_id,
    totals_agree,
    if(a_wins, a_slice, b_slice) as winner,
    if(a_wins, b_slice, a_slice) as loser
from edges join contests using (contest_id);

-- One row per slice that a rival holds too. The next step decides whether it counts.
insert into fates (slice_id) select distinct unnest([winner, loser]) from rivalries;

select count(*) as undecided from fates;
