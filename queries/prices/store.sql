-- Adds rows to list_prices. Prices of another version of the list go, so that the ledger holds one.
delete from list_prices where price_list <> $price_list;

insert into list_prices by name
select $price_list as price_list, unnest(from_json($rows, '[{
    "provider": "varchar", "model": "varchar", "is_decision": "boolean", "tier": "varchar",
    "first_day": "date", "last_day": "date", "above_tokens": "bigint",
    "input": "varchar", "cache_read": "varchar", "cache_write": "varchar", "cache_write_long": "varchar",
    "output": "varchar", "search": "varchar"
}]'), recursive := true);
