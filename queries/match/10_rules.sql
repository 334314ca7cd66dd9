-- One row per rule of the policy. number counts the rules of one kind, from 1.
create table rules as
with given as (
    select unnest(from_json($rules, '[{
        "kind": "varchar", "number": "integer", "first_day": "date", "last_day": "date",
        "provider": "varchar", "account": "varchar", "project": "varchar", "api_key": "varchar",
        "model": "varchar", "resource": "varchar", "run": "varchar", "owner": "varchar", "category": "varchar",
        "only_unexplained": "boolean", "name": "varchar", "logs": ["varchar"],
        "unit": "varchar", "usd": "varchar", "unbilled": "boolean", "currency": "varchar", "per_usd": "varchar",
        "tier": "varchar", "above_tokens": "bigint", "input": "varchar", "cached_input": "varchar",
        "cache_write": "varchar", "cache_write_1h": "varchar", "output": "varchar", "search": "varchar"
    }]'), recursive := true)
)

select * replace (
    coalesce(first_day, date '0001-01-01') as first_day,
    coalesce(last_day, date '9999-12-31') as last_day,
    resource_key(coalesce(model, resource)) as resource
)
from given;
