-- One row per part of an assistant line. Progress lines and tool results repeat usage, and are not read.
insert into staged_calls by name
with records as (
    select source_id, line, log_parse(text, '{
        "type": "varchar", "sessionId": "varchar", "requestId": "varchar", "timestamp": "varchar",
        "message": {"id": "varchar", "model": "varchar", "usage": {' || log_anthropic_usage() || '}}
    }') as record
    from json_lines
),

replies as (
    select
        source_id,
        line,
        record is null as is_broken,
        record.sessionId as conversation_id,
        coalesce(record.message.id, record.requestId) as call_id,
        record.timestamp as written_time,
        record.message.model as model,
        record.message.usage as usage,
        greatest(len(record.message.usage.iterations), 1) as parts,
        unnest(range(parts)) as part
    from records
    -- Claude Code writes its own notices as replies of the model <synthetic>.
    where record is null or (record.type = 'assistant' and record.message.model is distinct from '<synthetic>')
),

steps as (
    select *, usage.iterations[part + 1] as step from replies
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
