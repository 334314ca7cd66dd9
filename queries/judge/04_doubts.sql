-- One row per doubt: unattributed money, summed over the pools that touch the same runs for the same reason.
create table pool_doubts as
with money as (
    select pool_id, taker as code, claimants, whole_sum(usd) as usd
    from shares
    where taker not in ('run', 'owner') and (amount <> 0 or taker <> 'unexplained_charges')
    group by all
    union all
    -- Logs with no line at all. Their money may stand anywhere, so nothing bounds it.
    select pool_id, outcome, null, null from pools where not has_lines and outcome not in ('agree', 'shared')
),

places as (
    select
        pool_id,
        list_sort(
            list(distinct {'account': account, 'project': project, 'api_key': api_key, 'service': service})
        ) as places
    from pooled_cells semi join money using (pool_id)
    where amount <> 0
    group by pool_id
)

select
    money.*, provider, first_day, last_day,
    case when code = 'unexplained_charges' then places end as places,
    dense_rank() over (
        order by code, provider, first_day, last_day, if(code = 'unexplained_charges', places, null), claimants,
            if(code = 'unexplained_charges', 0, pool_id)
    ) as doubt_id
from money join pools using (pool_id) left join places using (pool_id);

-- One row per run and doubt that touches it.
create table run_doubts as
with unexplained as materialized (
    select doubt_id, provider, unnest(days(first_day, last_day)) as day, account, project, api_key, service
    from (
        select doubt_id, provider, first_day, last_day, unnest(places, recursive := true)
        from (
            select distinct doubt_id, provider, first_day, last_day, places
            from pool_doubts where code = 'unexplained_charges'
        )
    )
),

touched as (
    select run_id, doubt_id, case service
        when 'tokens' then ['responses_tokens', 'decision_calls']
        when 'search' then ['web_search']
        when 'compute' then ['compute_and_tools']
        else ['responses_tokens', 'decision_calls', 'web_search', 'compute_and_tools']
    end as categories, false as is_elsewhere
    from scopes join window_days using (run_id) join unexplained using (provider, day)
    where fits(scopes.account, unexplained.account) and fits(scopes.project, unexplained.project)
        and fits(scopes.api_key, unexplained.api_key)
    union all
    -- Searches at a provider that the run's logs never mention may still be the run's.
    select run_id, doubt_id, ['web_search'], true
    from window_days join unexplained using (day) anti join scopes using (run_id, provider)
    where plain_category(service, provider) = 'web_search'
    union all
    select unnest(coalesce(usage.claimants, [run_id])), doubt_id, [category], false
    from pool_doubts join members using (pool_id) join usage using (usage_id)
    where code <> 'contested_call' or pool_doubts.claimants = usage.claimants
)

select run_id, doubt_id, list_distinct(flatten(list(categories))) as categories, bool_and(is_elsewhere) as is_elsewhere
from touched
where run_id is not null
group by all;

with sides as (
    select
        doubt_id, true as is_line, pooled_cells.provider, account, project, resource_name, unit, tier, currency,
        service, null as priced_as, false as lacks_price
    from pool_doubts join pooled_cells using (pool_id)
    where amount <> 0 or code <> 'unexplained_charges'
    union
    select
        doubt_id, false, usage.provider, account, project, resource_name, unit, tier, null, service, priced_as,
        list_usd is null
    from pool_doubts join members using (pool_id) join usage using (usage_id)
),

described as (
    select
        doubt_id,
        -- What a rule for this money can select by: the lines' fields or, with no lines, the logs'.
        common(if(is_line or not has_lines, account, line_account)) as account,
        common(if(is_line or not has_lines, project, line_project)) as project,
        common(if(is_line or not has_lines, resource_name, line_resource)) as model,
        list_sort(list_distinct(list(project) filter (where is_line))) as projects,
        list_sort(list_distinct(list(resource_name) filter (where is_line))) as billed_resources,
        list_sort(list_distinct(list(resource_name) filter (where not is_line))) as logged_resources,
        list_sort(list_distinct(list(service) filter (where is_line))) as services,
        max(currency) filter (where currency <> 'USD') as currency,
        min(
            {'provider': provider, 'priced_as': priced_as, 'resource': resource_name, 'unit': unit, 'tier': tier}
        ) filter (where lacks_price) as unpriced
    from (
        select *, bool_or(is_line) over doubt as has_lines,
            min(account) filter (where is_line) over doubt as line_account,
            min(project) filter (where is_line) over doubt as line_project,
            min(resource_name) filter (where is_line) over doubt as line_resource
        from sides
        window doubt as (partition by doubt_id)
    )
    group by doubt_id
),

summed as (
    select
        doubt_id, code, claimants, pool_doubts.provider, pool_doubts.first_day, pool_doubts.last_day,
        unscaled(whole_sum(if(usd < 0, 0, usd))) as usd,
        unscaled(whole_sum(usd)) as net_usd,
        bool_or(has_lines) as has_lines,
        bool_or(share_rule is not null) as is_shared,
        pool_doubts.provider in (select name from rules where kind = 'plan') as is_plan,
        common(basis) as basis,
        common(unit) as unit,
        unscaled(sum(billed_measure)) as billed_measure,
        unscaled(sum(logged_measure)) as logged_measure
    from pool_doubts join pools using (pool_id)
    group by doubt_id, code, claimants, pool_doubts.provider, pool_doubts.first_day, pool_doubts.last_day
),

-- Money that a [[share]] could wrongly give to runs, or that may be the missing lines under another name.
other_money as (
    select distinct
        cell.provider, cell.account, cell.project, cell.resource, cell.first_day, cell.last_day,
        logged_quantity is not null as has_logs
    from pooled_cells as cell left join pools using (pool_id)
    where amount > 0 and (outcome = 'bill_larger' or (rung = 'assigned' and owner is not null))
),

touching as (
    select doubt_id, list({'run_id': run_id, 'categories': categories, 'is_elsewhere': is_elsewhere}) as runs
    from run_doubts
    group by doubt_id
)

select *, code in ('logs_exceed_bill', 'unpriced') and not is_shared and not exists (
    from other_money as other
    where other.provider = summed.provider and other.first_day <= summed.last_day and other.last_day >= summed.first_day
        and (not has_lines or (
            has_logs and fits(other.account, described.account) and fits(other.project, described.project)
            and fits(other.resource, resource_key(model))
        ))
) as can_share
from summed join described using (doubt_id) join touching using (doubt_id)
order by doubt_id;
