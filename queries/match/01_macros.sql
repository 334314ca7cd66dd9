-- Arithmetic and comparisons that the later steps share.
-- DuckDB divides decimals as floats, so matching counts money and quantities in whole 1e-12ths ("scaled").
create macro scaled(x) as (x::decimal(38, 12) * 1000000000000)::hugeint;
create macro unscaled(x) as x::decimal(38, 0) * 0.000000000001;

-- x * part // whole, exactly. x is split in two so that no product overflows.
create macro portion(x, part, whole) as
    (x // 1000000000000) * part // whole * 1000000000000
    + ((x // 1000000000000) * part % whole * 1000000000000 + x % 1000000000000 * part) // whole;

-- The piece of x for a weight that ends at `upto` in a running sum. Such pieces sum to x exactly.
create macro piece(x, weight, upto, whole) as
    case when weight = whole then x else portion(x, upto, whole) - portion(x, upto - weight, whole) end;

-- Evidence that doesn't know a field could be about anything. A rule that names a field needs it known.
create macro fits(a, b) as coalesce(a = b, true);
create macro wanted(by_rule, x) as by_rule is null or by_rule is not distinct from x;
create macro selects(r, x) as
    wanted(r.provider, x.provider) and wanted(r.account, x.account) and wanted(r.project, x.project)
    and wanted(r.api_key, x.api_key) and wanted(r.resource, x.resource)
    and r.first_day <= x.first_day and x.last_day <= r.last_day;

-- Aggregates: a sum that a null makes unknown, and the one value that all rows share.
create macro whole_sum(x) as case when count(x) = count(*) then sum(x) end;
create macro common(x) as case when count(x) = count(*) and min(x) = max(x) then min(x) end;

create macro days(first_day, last_day) as
    list_transform(range(last_day - first_day + 1), lambda n: first_day + n::integer);

-- One spelling for "Claude Haiku 4.5", claude-haiku-4-5-20251001 and anthropic/claude-4.5-haiku.
create macro resource_key(name) as regexp_replace(
    regexp_replace(
        regexp_replace(regexp_replace(lower(trim(name)), '^(openai|anthropic|google)/', ''), '[ ._]+', '-', 'g'),
        '-(20\d\d-?\d\d-?\d\d|latest)$', ''
    ),
    '^claude-(\d(?:-\d)?)-([a-z]+)', 'claude-\2-\1'
);

create macro unit_seconds(unit) as case
    when regexp_full_match(unit, '(?i)s|secs?|seconds?') then 1
    when regexp_full_match(unit, '(?i)mins?|minutes?') then 60
    when regexp_full_match(unit, '(?i)h|hrs?|hours?') then 3600
end;
create macro unit_key(unit) as case
    when unit_seconds(unit) is not null then 'second'
    when regexp_full_match(unit, '(?i)calls?|search(es)?') then 'request'
    else regexp_replace(lower(unit), 's$', '')
end;

create macro service_of(category) as
    case category when 'web_search' then 'search' when 'compute_and_tools' then 'compute' else 'tokens' end;
create macro sells_models(provider) as provider in ('openai', 'anthropic', 'openrouter');

-- Where a run's money goes when no log says more.
create macro plain_category(service, provider) as case
    when service = 'search' then 'web_search'
    when service = 'tokens' then 'responses_tokens'
    when service = 'compute' then 'compute_and_tools'
    when sells_models(provider) then 'responses_tokens'
    when provider in ('tavily', 'exa', 'brave') then 'web_search'
    else 'compute_and_tools'
end;

-- Splits a pool by a field, if every member of the pool knows that field.
create macro narrowed(pool, field) as
    pool || '/' || if(bool_and(field is not null) over (partition by pool), length(field) || ':' || field, '');

-- Equal for the copies of one call, and rarely for others: it only narrows the search for repeats.
create macro print_of(call_id, logged_at, tokens) as if(call_id is null, hash(logged_at, tokens), hash(call_id));
