-- One row per part of a reply. Progress lines and tool results repeat usage, and are not read.
insert into staged_calls by name
with records as (
    select source_id, line, log_parse(text, '{
        "type": "varchar", "sessionId": "varchar", "requestId": "varchar", "timestamp": "varchar",
        "message": {"id": "varchar", "model": "varchar", "usage": "json"}
    }') as record
    from json_lines
),

lines as (
    select
        source_id,
        line,
        record is null as is_broken,
        record.type,
        record.sessionId as conversation_id,
        coalesce(record.message.id, record.requestId) as call_id,
        record.timestamp as written_time,
        record.message.model,
        record.message.usage,
        -- By output, then by detail, then the earliest.
        (least(coalesce(from_json(record.message.usage, '{"output_tokens": "uinteger"}').output_tokens, 0), 4000000)::bigint << 41)
            + (least(coalesce(strlen(record.message.usage), 0), 4000) << 29) - line as fullness
    from records
),

-- A reply is written once per content block, with its output growing. Dropping the repeats first halves the work.
replies as (
    select
        source_id,
        conversation_id,
        call_id,
        model,
        is_broken,
        arg_max(lines.line, fullness) as line,
        min(written_time) as written_time,
        from_json(arg_max(usage, fullness), '{' || log_anthropic_usage() || '}') as usage
    from lines
    group by
        source_id, conversation_id, call_id, model, is_broken, type,
        case when call_id is null and type = 'assistant' then line end
    -- Claude Code writes its own notices as replies of the model <synthetic>.
    -- As an aggregate, the filter stays here. Pushed down, it would parse each line again.
    having bool_or(is_broken or (type = 'assistant' and model is distinct from '<synthetic>'))
),

parts as (
    select *, greatest(len(usage.iterations), 1) as parts, unnest(range(parts)) as part from replies
),

steps as (
    select *, usage.iterations[part + 1] as step from parts
),

counts as (
    select
        * replace (coalesce(step.model, model) as model),
        log_time(written_time) as logged_at,
        log_count(if(step is null, usage.input_tokens, step.input_tokens)) as input,
        log_count(if(step is null, usage.output_tokens, step.output_tokens)) as output,
        log_count(if(step is null, usage.cache_read_input_tokens, step.cache_read_input_tokens)) as reads,
        log_count(if(step is null, usage.cache_creation_input_tokens, step.cache_creation_input_tokens)) as writes,
        log_count(if(step is null, usage.cache_creation, step.cache_creation).ephemeral_5m_input_tokens) as short,
        log_count(if(step is null, usage.cache_creation, step.cache_creation).ephemeral_1h_input_tokens) as long,
        log_count(if(part = 0, usage.server_tool_use.web_search_requests, null)) as searches
    from steps
)

select
    source_id,
    line,
    part,
    parts,
    call_id,
    conversation_id,
    -- The id shows when Claude Code was pointed at a cloud, whose bill then has the call.
    case
        when starts_with(call_id, 'msg_bdrk_') then 'aws'
        when starts_with(call_id, 'msg_vrtx_') then 'google'
        when starts_with(call_id, 'gen-') then 'openrouter'
        else 'anthropic'
    end as provider,
    logged_at,
    model,
    log_tier(usage.service_tier, usage.speed) as tier,
    input as input_tokens,
    reads as cache_read_tokens,
    log_short_writes(writes, short, long) as cache_write_tokens,
    long as cache_write_long_tokens,
    output as output_tokens,
    searches,
    case
        when is_broken then log_fault(null, null)
        when logged_at is null then log_time_fault('timestamp', written_time)
        when least(input, output, reads, writes, short, long, searches) < 0 then log_count_fault(usage)
    end as fault
from counts;
