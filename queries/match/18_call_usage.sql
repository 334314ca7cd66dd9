-- One row per kind of call, logged or billed, with its prices in scaled USD per million tokens or searches.
create view billed_tokens as
select
    *, resource_name as model, coalesce(tier, 'standard') as price_tier, first_day as day,
    if(is_long_context, list_max(getvariable('thresholds')), 0) as band
from all_cells
where service = 'tokens' and quantity is not null and call_id is null;

create table prices as
with kinds as (
    select provider, model, tier, is_decision, day, band from call_groups
    union
    select provider, model, price_tier, false, day, band from billed_tokens
),

listed as (
    select kinds.*, list_prices.* exclude (price_list, provider, model, tier, is_decision)
    from kinds join list_prices using (provider, model, tier, is_decision)
    where day between first_day and last_day and above_tokens <= band
    qualify row_number() over (
        partition by provider, model, tier, is_decision, day, band order by above_tokens desc
    ) = 1
),

ruled as (
    select
        kinds.*, number,
        -- A rule for the standard tier also prices the two tiers that cost half of it.
        if(rules.tier = kinds.tier, 1, 2) as divisor,
        scaled(input) // divisor as input,
        scaled(cached_input) // divisor as cache_read,
        scaled(cache_write) // divisor as cache_write,
        scaled(cache_write_1h) // divisor as cache_write_long,
        scaled(output) // divisor as output,
        search::decimal(38, 12) as search
    from kinds
    join rules on kind = 'price' and rules.provider = kinds.provider and rules.resource = resource_key(kinds.model)
    where day between first_day and last_day and above_tokens <= band
        and (rules.tier = kinds.tier or (rules.tier = 'standard' and kinds.tier in ('flex', 'batch')))
    qualify row_number() over (
        partition by kinds.provider, kinds.model, kinds.tier, is_decision, day, band
        order by rules.model = kinds.model desc, divisor, first_day desc, above_tokens desc, number
    ) = 1
)

select
    kinds.*,
    ruled.number as price_rule,
    resource_key(model) as resource,
    case
        when band = 0 then false
        when provider = 'anthropic' then band >= 200000
        else listed.above_tokens > 0
    end as is_long_context,
    if(price_rule is null, scaled(listed.input), ruled.input) as input_price,
    if(price_rule is null, scaled(listed.cache_read), ruled.cache_read) as cache_read_price,
    if(price_rule is null, scaled(listed.cache_write), ruled.cache_write) as cache_write_price,
    if(price_rule is null, scaled(listed.cache_write_long), ruled.cache_write_long) as cache_write_long_price,
    if(price_rule is null, scaled(listed.output), ruled.output) as output_price,
    -- Both providers charge $10 per thousand searches, whatever the model.
    scaled(
        coalesce(ruled.search, listed.search, if(provider in ('openai', 'anthropic'), 10, null))
    ) * 1000 as search_price
from kinds
left join listed using (provider, model, tier, is_decision, day, band)
left join ruled using (provider, model, tier, is_decision, day, band);

-- One row per group of calls, with its prices, under the provider or the plan that pays for it.
create table priced_calls as
with priced as (
    select
        call_groups.*, call_groups.rowid as group_id, prices.* exclude (provider, model, tier, is_decision, day, band),
        call_groups.day as first_day, call_groups.day as last_day
    from call_groups
    join prices
        on (
            call_groups.provider, call_groups.model, call_groups.tier, call_groups.is_decision, call_groups.day,
            call_groups.band
        )
        is not distinct from (prices.provider, prices.model, prices.tier, prices.is_decision, prices.day, prices.band)
),

planned as (
    select group_id, arg_min(name, number) as plan
    from priced join rules on kind = 'plan'
    where selects(rules, priced) and list_contains(rules.logs, reader) and coalesce(run_id, '') glob rules.run
    group by group_id
)

select
    priced.* replace (
        coalesce(plan, provider) as provider,
        if(plan is null, account, null) as account,
        if(plan is null, project, null) as project,
        if(plan is null, api_key, null) as api_key
    ),
    provider as priced_as
from priced left join planned using (group_id);
