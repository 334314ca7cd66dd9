-- One row per Codex fork whose parent has no calls in the ledger.
select distinct source_id, forked_from
from calls
where forked_from not in (select conversation_id from calls where conversation_id is not null)
