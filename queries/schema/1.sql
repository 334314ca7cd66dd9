-- Ledger format 1: evidence as it was read. Everything else is derived on demand from it and the policy.
-- Times are UTC and ends are exclusive. Null always means "not known". Providers are lower case, currencies upper.

create table ledger_format (version integer not null);
insert into ledger_format values (1);

-- One row per distinct content.
create table sources (
    source_id integer not null,
    sha256 varchar not null,
    reader varchar not null,
    kind varchar not null,  -- bill, charges (typed), provider_usage, log, receipt or rates
    run_id varchar,  -- --run, --account and --project. They fill what a row leaves null, when rows are matched.
    account varchar,
    project varchar,
    comes_in_parts boolean not null default false,  -- Numbered files of this format can be one delivery.
    is_cut_off boolean not null default false,  -- A log that lost its last line.
    -- What its rows come to, summed as they go in. A source's rows never change.
    row_count bigint not null default 0,
    call_count bigint not null default 0,
    first_at timestamp,  -- Both inclusive.
    last_at timestamp,
    totals map(varchar, decimal(38, 12))  -- Billed money, by currency.
);

-- One row per name and export time under which a source was imported.
create table sightings (
    source_id integer not null,
    sequence integer not null,  -- Rises with each import. Only receipts depend on it.
    path varchar not null,  -- Absolute. A member of an archive is ARCHIVE/MEMBER.
    size_bytes bigint not null,
    modified_ns bigint not null,
    exported_at timestamp not null,
    covers_from date,  -- Inclusive days, from --covers or a console's file name.
    covers_to date,
    imported_at timestamp not null
);

-- One row per row of a bill, replaced ones too.
create table bill_lines (
    source_id integer not null,
    line bigint not null,
    provider varchar not null,
    account varchar,
    project varchar,
    project_is_name boolean not null default false,  -- A display name, which another format gives as an id.
    api_key varchar,
    billing_period date,  -- Its first day, where the format has invoices.
    started_at timestamp not null,
    ended_at timestamp not null,
    currency varchar,
    amount decimal(38, 12),  -- Null only on a row that marks an empty day.
    list_amount decimal(38, 12),
    effective_amount decimal(38, 12),  -- With prepaid commitments spread over the usage that they cover.
    rounding decimal(18, 12) not null default 0,  -- How far the format's rounding can move amount, either way.
    is_estimate boolean not null default false,
    service varchar,  -- tokens, search, compute or overhead
    category varchar,  -- One of a run's four categories, only if the bill itself says so.
    resource varchar,  -- A model as the bill spells it, or a kind of resource that a meter log could name.
    resource_id varchar,  -- One pod, instance or app.
    -- For tokens: input (uncached), cache_read, cache_write, cache_write_long (1 or 12 hours) or output. For a model
    -- provider's searches: request, with a null resource. Else as written: matching converts units of time.
    unit varchar,
    tier varchar,  -- standard, flex, batch, priority, ...
    is_long_context boolean,
    quantity decimal(38, 12),
    run_id varchar,
    tags json,  -- An object of text values. The policy says which keys name a run.
    call_id varchar,
    description varchar
);

-- One row per bucket, group and unit of a provider's usage export. Never money.
create table provider_usage (
    source_id integer not null,
    line bigint not null,
    provider varchar not null,
    account varchar,
    project varchar,
    project_is_name boolean not null default false,
    api_key varchar,
    started_at timestamp not null,
    ended_at timestamp not null,
    endpoint varchar not null,  -- completions, decisions, searches, ...: each is exported apart.
    service varchar not null,  -- From here on, as in bill_lines.
    resource varchar,
    unit varchar not null,
    tier varchar,
    is_long_context boolean,
    quantity decimal(38, 12) not null
);

-- One row per model call in a log, or per part where its parts are priced apart. Other logs may repeat it.
-- A log's own repeats of one id and run are dropped on the way in, keeping the largest.
create table calls (
    source_id integer not null,
    line bigint not null,
    part smallint not null default 0,
    -- The response's id, else its request id. Ids are random, so compressing them costs much and saves little.
    call_id varchar using compression uncompressed,
    run_id varchar,
    conversation_id varchar,  -- An agent transcript's own id. It is the run unless --run says otherwise.
    -- A Codex fork's parent. Codex call ids are CONVERSATION_ID:KEY, and a replayed call has its parent's KEY.
    forked_from varchar,
    provider varchar not null,
    account varchar,
    project varchar,
    api_key varchar,
    logged_at timestamp not null,
    model varchar,
    tier varchar not null default 'standard',  -- default and auto are stored as standard.
    is_decision boolean not null default false,
    -- The counts do not overlap. All are null if the call has no usage, and none is null otherwise.
    input_tokens bigint,
    cache_read_tokens bigint,
    cache_write_tokens bigint,
    cache_write_long_tokens bigint,
    output_tokens bigint,
    searches bigint,
    reported_usd decimal(38, 12)  -- The log's own figure. Only ever an estimate.
);

-- One row per record of metered use: time on a machine, or calls to a search API. Other logs may repeat it.
create table meters (
    source_id integer not null,
    line bigint not null,
    record_id varchar,  -- With provider, resource and start, it identifies the record.
    run_id varchar,
    provider varchar not null,
    account varchar,
    project varchar,
    category varchar not null default 'compute_and_tools',
    resource varchar,
    resource_id varchar,
    started_at timestamp not null,
    ended_at timestamp,
    quantity decimal(38, 12),  -- Null means end minus start. With no end either, the record is incomplete.
    unit varchar,
    reported_usd decimal(38, 12)
);

-- One row per place where a log says that it misses something, as the recorder does after a fault.
create table log_gaps (
    source_id integer not null,
    line bigint not null,
    run_id varchar,
    provider varchar,
    logged_at timestamp,
    cause varchar not null
);

-- One row per version of a receipt. document is the Receipt model as JSON, unknown keys included.
create table receipts (
    source_id integer not null,
    run_id varchar not null,
    document json not null
);

-- One row per day and currency of the ECB's reference rates.
create table exchange_rates (
    source_id integer not null,
    line bigint not null,
    day date not null,
    currency varchar not null,
    per_eur decimal(38, 12) not null
);

-- One row per `auditor verify`. No import writes here, and nothing deletes from here.
create table verifications (
    sequence integer not null,
    run_id varchar not null,
    subject varchar not null,  -- Receipt.subject(): the hashes, claim and model that were verified.
    verified_at timestamp not null,
    passed boolean not null,
    correct integer,
    observed_images integer,
    isolation varchar,  -- 'none' under --no-isolation, and null if no model was run.
    cause varchar,  -- Why it failed.
    record json not null
);

-- genai-prices, flattened at import for the models in the ledger. One row per model, tier, period and prompt size.
create table list_prices (
    price_list varchar not null,  -- The version of genai-prices.
    provider varchar not null,
    model varchar not null,
    is_decision boolean not null,
    tier varchar,  -- Null, like all that follows, for a model that the list lacks.
    first_day date,
    last_day date,
    above_tokens bigint,  -- The prices hold for a whole call whose prompt is longer than this.
    input decimal(38, 12),  -- USD per million tokens.
    cache_read decimal(38, 12),
    cache_write decimal(38, 12),
    cache_write_long decimal(38, 12),
    output decimal(38, 12),
    search decimal(38, 12)  -- USD per thousand.
);
