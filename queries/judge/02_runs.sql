-- One row per run: its money, its estimate, its scope and its papers.
with money as (
    select run_id, category, usd, effective_usd, currency, is_unpriced from shares where taker = 'run'
    union all
    select run_id, category, list_usd, list_usd, 'USD', null
    from usage anti join absorbed using (usage_id) where is_rated
    union all
    -- Evidence of a category, though no money has come of it.
    select distinct unnest(coalesce(claimants, [run_id])), category, 0, 0, 'USD', null from usage
    union all
    select run_id, category, 0, 0, 'USD', null from run_logs where is_open
),

categories as (
    select run_id, list(found) as categories
    from (
        select run_id, {
            'category': category,
            'usd': unscaled(coalesce(sum(usd), 0)),
            'effective_usd': unscaled(whole_sum(effective_usd)),
            'lacks_fx': min(currency) filter (where usd is null),
            'is_unpriced': coalesce(bool_or(is_unpriced), false)
        } as found
        from money
        group by run_id, category
    )
    group by run_id
),

-- A log's own cost figure stands in where the list has no price. OpenRouter's is its price.
estimates as (
    select
        run_id, claimants,
        case
            when is_reported and (listed.usd is null or priced_as = 'openrouter') then scaled(reported_usd)
            when listed.group_id is null then 0
            else listed.usd
        end as usd,
        coalesce(usd_at_least, 0) as usd_at_least,
        has_usage
    from priced_calls
    left join (
        select group_id, whole_sum(list_usd) as usd, sum(list_usd) as usd_at_least from usage group by group_id
    ) as listed
        using (group_id)
    union all
    select run_id, claimants, coalesce(list_usd, reported_usd), 0, not is_open from meter_groups
),

estimated as (
    select
        run_id,
        unscaled(case when bool_and(has_usage) then whole_sum(usd) end) as estimate_usd,
        unscaled(sum(coalesce(usd, usd_at_least))) as estimate_at_least_usd
    from (select * replace (unnest(coalesce(claimants, [run_id])) as run_id) from estimates)
    group by run_id
),

logged as (
    select run_id, bool_or(is_call) as has_calls, bool_or(is_open) as has_open_records from run_logs group by run_id
),

details as (
    select
        run_id,
        min(
            {'provider': provider, 'priced_as': priced_as, 'resource': resource_name, 'unit': unit, 'tier': tier}
        ) as unpriced,
        list_sort(
            list(
                distinct {'provider': provider, 'resource': resource_name, 'unit': unit}
            ) filter (where group_id is null)
        ) as unrated,
        list_sort(list_distinct(list(resource_name) filter (where group_id is not null))) as unpriced_models
    from usage
    where list_usd is null
    group by run_id
),

contests as (
    select run_id, list_sort(list(contest)) as contests
    from (
        select distinct unnest(claimants) as run_id, {'claimants': claimants, 'category': category} as contest
        from usage
        where claimants is not null
    )
    group by run_id
),

scoped as (
    select run_id, list({'provider': provider, 'account': account, 'project': project, 'api_key': api_key}
        order by provider, account, project, api_key) as scopes
    from scopes
    group by run_id
),

papers as (select run_id, list(document::varchar order by sequence) as receipts from receipt_versions group by run_id),

verified as (
    select run_id, list({
        'subject': subject, 'passed': passed, 'correct': correct, 'observed_images': observed_images,
        'isolation': isolation, 'cause': cause, 'claimed_correct': try_cast(record->>'claimed_correct' as integer)
    } order by sequence) as verifications
    from verifications
    group by run_id
)

select
    *,
    -- Whether the search for faults is worth running.
    has_open_records or exists (from logs where is_cut_off) or exists (from run_gaps)
        or exists (from calls where forked_from is not null) as has_log_faults
from runs
left join categories using (run_id)
left join estimated using (run_id)
left join logged using (run_id)
left join details using (run_id)
left join contests using (run_id)
left join scoped using (run_id)
left join windows using (run_id)
left join papers using (run_id)
left join verified using (run_id)
order by run_id
