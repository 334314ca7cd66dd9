-- One row per logged model that this version of the price list has not been asked about.
select distinct provider, model, is_decision from calls where model is not null
except
select provider, model, is_decision from list_prices where price_list = $price_list
