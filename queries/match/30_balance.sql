-- One row if the shares of some pool don't sum to its lines, which stops the program.
select provider, currency
from (select pool_id, currency, min(provider) as provider, sum(amount) as billed from pooled_cells group by all)
left join (select pool_id, currency, whole_sum(amount) as shared from shares group by all) using (pool_id, currency)
where billed is distinct from shared
limit 1;
