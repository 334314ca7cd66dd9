-- Whether the calls being read are the first that need the price list.
select exists (from staged_calls where model is not null) and not exists (from list_prices)
